#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// A back end's bytes for the allocations of a Plan. It knows nothing of views or poison. Offsets
/// count from an allocation's start, and are negative in its front guard zone.
class Allocations {
 public:
  struct Bounds {
    std::size_t front = 0;     ///< the size of that zone
    std::size_t writable = 0;  ///< where the last element ends, as a kernel declares it
    std::size_t end = 0;       ///< of the back zone
  };

  /// Repeats a word. The offset and the size are multiples of 4.
  struct Fill {
    AllocationId allocation;
    std::int64_t offset;
    std::size_t size;
    std::uint32_t word;
  };

  /// Gets consecutive pieces, each with the number of bytes before it.
  using Reader = std::function<void(std::span<const std::byte> piece, std::size_t done)>;

  virtual ~Allocations() = default;

  [[nodiscard]] virtual Bounds bounds(AllocationId id) const = 0;
  virtual void fill(std::span<const Fill> fills) = 0;
  virtual void write(AllocationId id, std::size_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read(AllocationId id, std::int64_t offset, std::size_t size, const Reader& take) = 0;
};

/// Counts the resources alive. Each holds a Token, which lowers the count when it dies.
class LiveCount {
 public:
  using Token = std::shared_ptr<const void>;

  [[nodiscard]] Token token() const { return anchor_; }
  [[nodiscard]] std::size_t value() const {
    return static_cast<std::size_t>(anchor_.use_count()) - 1;
  }

 private:
  Token anchor_ = std::make_shared<char>();
};

}  // namespace vkdrift
