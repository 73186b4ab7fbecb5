#pragma once

#include "kernels/interpreter/buffer.hpp"
#include "kernels/plan/allocations.hpp"

namespace vkdrift::interpreter {

/// A Buffer for each of a Plan's allocations. They need no guard zones, since every access is
/// checked.
class Memory final : public Allocations {
 public:
  Memory(const Plan& plan, const LiveCount& live);

  /// Makes room for a binding that reaches past its tensor to a whole element.
  Buffer& reaching(AllocationId id, std::size_t size);
  Buffer& operator[](AllocationId id) { return buffers_[id]; }
  const Buffer& operator[](AllocationId id) const { return buffers_[id]; }

  [[nodiscard]] Bounds bounds(AllocationId id) const override;
  /// A reset starts with this, so all that was not given is unset again.
  void fill(std::span<const Fill> fills) override;
  void write(AllocationId id, std::size_t offset, std::span<const std::byte> bytes) override;
  void read(AllocationId id, std::int64_t offset, std::size_t size, const Reader& take) override;

 private:
  void mark_unset(AllocationId id, std::span<const ViewId> views);

  const Plan& plan_;
  std::vector<LiveCount::Token> tokens_;
  std::vector<Buffer> buffers_;
};

}  // namespace vkdrift::interpreter
