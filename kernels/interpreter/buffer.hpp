#pragma once

#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/interpreter/observations.hpp"

namespace vkdrift::interpreter {

/// The last access of one kind by a workgroup that has finished.
struct Visit {
  std::uint32_t workgroup = 0;
  std::uint16_t invocation = 0;
  Site site = 0;
};

struct History {
  std::array<Visit, 3> visits;  ///< by AccessKind
  std::array<bool, 3> has{};
  std::array<bool, 3> is_released{};
  std::uint16_t pass = 0;  ///< that those flags are for

  /// Of this pass or an earlier one.
  [[nodiscard]] std::optional<Visit> last_store() const {
    for (const AccessKind kind : {AccessKind::atomic, AccessKind::write}) {
      if (visits[std::size_t(kind)].site != 0) return visits[std::size_t(kind)];
    }
    return std::nullopt;
  }
};

/// An allocation's bytes. What a pass has touched has a Value too, for each granule.
class Buffer {
 public:
  struct Entry {
    Value value;
    History history;
  };

  std::vector<std::byte> bytes;
  std::vector<bool> unset;  ///< by byte; those past its end are set
  std::size_t granule = 8;  ///< the bytes of the narrowest access in any pass
  /// Whether some bytes came from a device, so that they have no twins.
  bool is_adopted = false;

  /// `size` is whole granules.
  [[nodiscard]] Value load(std::size_t offset, std::size_t size) const {
    return is_plain() ? Value{bits_at(offset, size)} : load_marked(offset, size);
  }
  /// Whether it has nothing but its bytes.
  [[nodiscard]] bool is_plain() const { return pages_.empty() && unset.empty() && !is_adopted; }
  [[nodiscard]] std::uint64_t bits_at(std::size_t offset, std::size_t size) const {
    // A copy of a fixed size is one instruction, and the bytes have room behind them.
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[offset], sizeof(bits));
    return bits & mask_of(8 * size);
  }

  /// Null for a granule in a page that no pass has touched.
  [[nodiscard]] const Entry* find(std::size_t index) const;
  Entry& entry(std::size_t index);
  void store(std::size_t index, const Value& value);

  /// Keeps only the bytes.
  void forget();
  void copy(const Buffer& from);
  /// After a pass that ran in part, keeps what it stored and takes the rest from a device.
  void adopt(std::span<const std::byte> device, std::optional<std::uint16_t> kept_pass);

 private:
  static constexpr std::size_t page_size = 64;
  using Page = std::array<Entry, page_size>;

  [[nodiscard]] Value bare(std::size_t index) const;
  [[nodiscard]] Value load_marked(std::size_t offset, std::size_t size) const;

  std::vector<std::unique_ptr<Page>> pages_;
};

/// What a Buffer's bytes need behind the last that a shader may read.
constexpr std::size_t buffer_slack = 8;

/// Joins `count` granules of `size` bytes, which `granule(i)` gives. Halves pair up first, so that
/// they keep their twins.
Value join_granules(std::size_t first, std::size_t count, std::size_t size, const auto& granule) {
  if (count <= 1) return granule(first);
  const std::size_t half = count / 2;
  const Value low = join_granules(first, half, size, granule);
  return joined(low, join_granules(first + half, half, size, granule), 8 * size * half);
}

}  // namespace vkdrift::interpreter
