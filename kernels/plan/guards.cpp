#include "kernels/plan/guards.hpp"
#include <array>
#include <cstring>

namespace vkdrift {

namespace {

std::byte byte_of(std::uint32_t word, std::int64_t offset) {
  return static_cast<std::byte>(word >> (static_cast<std::uint64_t>(offset) % 4 * 8));
}

/// An element's bits, repeated.
std::uint32_t word_of(std::uint32_t bits, DType dtype) {
  for (std::size_t size = size_of(dtype); size < 4; size *= 2) bits |= bits << 8 * size;
  return bits;
}

}  // namespace

std::uint32_t guard_word(DType dtype, AllocationId allocation, Poison poison) {
  const PoisonBits& bits = format_of(dtype).poison;
  const std::uint32_t first = bits.guards[static_cast<std::size_t>(poison)];
  return word_of(first == 0 ? 0 : first + allocation % bits.variety, dtype);
}

std::uint32_t contents_word(DType dtype, Poison poison) {
  return poison == Poison::nan ? word_of(format_of(dtype).poison.unwritten, dtype)
                               : guard_word(dtype, 0, poison);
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
