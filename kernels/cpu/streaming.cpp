#include "kernels/cpu/blocks.hpp"

#include "kernels/platform/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/streaming.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void stream_lines(const std::uint8_t* source, std::size_t bytes, std::uint8_t* target) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  const auto* from = reinterpret_cast<const std::uint32_t*>(source);
  auto* to = reinterpret_cast<std::uint32_t*>(target);
  for (std::size_t i = 0; i < bytes / sizeof(*to); i += hn::Lanes(tag))
    hn::Stream(hn::LoadU(tag, from + i), tag, to + i);
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(stream_lines);

bool outgrows_cache(const Tensor& tensor) {
  static const std::size_t cache_size = last_level_cache_size();
  return tensor.bytes().size() >= cache_size;
}

void copy_into(const Tensor& tensor, const void* source, std::size_t bytes, void* target) {
  constexpr std::size_t shortest_run = 2048;
  if (bytes < shortest_run || !outgrows_cache(tensor)) {
    std::memcpy(target, source, bytes);
    return;
  }
  // Streaming part of a line is slower than storing it.
  constexpr std::size_t line = 64;
  const auto* from = static_cast<const std::uint8_t*>(source);
  auto* to = static_cast<std::uint8_t*>(target);
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(to) % line;
  const std::size_t end = head + (bytes - head) / line * line;
  std::memcpy(to, from, head);
  HWY_DYNAMIC_DISPATCH(stream_lines)(from + head, end - head, to + head);
  std::memcpy(to + end, from + end, bytes - end);
}

}  // namespace vkdrift
#endif
