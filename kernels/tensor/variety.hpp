#pragma once

#include <bit>
#include <bitset>
#include <cstdint>

namespace vkdrift {

/// Counts unlike values roughly, up to `most`. Those that differ by a power of two count as one,
/// since they round alike.
class Variety {
 public:
  static constexpr std::size_t most = 256;

  void add(double value) {
    seen_[(std::bit_cast<std::uint64_t>(value) << 12U) % 1000003 % most] = true;
  }
  void merge(const Variety& other) { seen_ |= other.seen_; }
  [[nodiscard]] std::size_t count() const { return seen_.count(); }

 private:
  std::bitset<most> seen_;
};

}  // namespace vkdrift
