#include "kernels/plan/guards.hpp"
#include <array>
#include <cstring>
#include "kernels/tensor/poison.hpp"

namespace vkdrift {

namespace {

std::byte byte_of(std::uint32_t word, std::int64_t offset) {
  return static_cast<std::byte>(word >> (static_cast<std::uint64_t>(offset) % 4 * 8));
}

}  // namespace

std::uint32_t guard_word(DType dtype, BufferId buffer, Poison poison) {
  const auto mark = static_cast<std::uint32_t>(buffer % 64);
  const auto pick = [&](std::uint32_t nan, std::uint32_t highest, std::uint32_t lowest) {
    if (poison == Poison::nan) return nan + mark;
    return (poison == Poison::highest ? highest : lowest) + mark;
  };
  switch (dtype) {
    case DType::f32:
      return pick(0x7fd5'5a00, 0x7f55'5a00, 0xff55'5a00);
    case DType::f16:
      return pick(0x7f00, 0x7b00, 0xfb00) * 0x1'0001U;
    case DType::i32:
      return pick(0x5a5a'5a00, 0x7f55'5a00, 0x8055'5a00);
    case DType::boolean:
      break;
  }
  return poison == Poison::lowest ? 0 : (0x40 + mark) * 0x101'0101U;
}

std::uint32_t contents_word(DType dtype, Poison poison) {
  return poison == Poison::nan ? poison_word(dtype) : guard_word(dtype, 0, poison);
}

void StrayWrites::scan(std::span<const std::byte> zone, std::int64_t offset, DType dtype,
                       std::uint32_t word) {
  const auto size = static_cast<std::int64_t>(size_of(dtype));
  const auto end = static_cast<std::int64_t>(zone.size());
  std::array<std::byte, 4> start{};
  fill_zone(start, offset, word);
  // The quick test of a whole zone: it starts right, and equals itself one word on.
  if (end >= 4 && std::memcmp(zone.data(), start.data(), 4) == 0 &&
      std::memcmp(zone.data(), zone.data() + 4, end - 4) == 0)
    return;
  for (std::int64_t at = 0; at + size <= end; at += size) {
    bool changed = false;
    for (std::int64_t i = at; i < at + size; ++i)
      changed = changed || zone[i] != byte_of(word, offset + i);
    if (changed && count++ == 0) first = (offset + at) / size;
  }
}

void fill_zone(std::span<std::byte> zone, std::int64_t offset, std::uint32_t word) {
  for (std::byte& byte : zone) byte = byte_of(word, offset++);
}

}  // namespace vkdrift
