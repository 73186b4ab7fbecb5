#include "kernels/interpreter/memory.hpp"

#include "kernels/plan/execution.hpp"

namespace vkdrift::interpreter {

Memory::Memory(const Plan& plan, const LiveCount& live)
    : plan_(plan),
      tokens_(plan.allocations.size(), live.token()),
      buffers_(plan.allocations.size()) {
  for (AllocationId id = 0; id < buffers_.size(); ++id)
    reaching(id, plan.allocations[id].padded_size()).granule = size_of(plan.allocations[id].dtype);
}

Buffer& Memory::reaching(AllocationId id, std::size_t size) {
  std::vector<std::byte>& bytes = buffers_[id].bytes;
  bytes.resize(std::max(bytes.size(), round_up(size, buffer_padding) + buffer_slack));
  return buffers_[id];
}

Allocations::Bounds Memory::bounds(AllocationId id) const {
  const std::size_t end = buffers_[id].bytes.size() - buffer_slack;
  return {.writable = end, .end = end};
}

void Memory::mark_unset(AllocationId id, std::span<const ViewId> views) {
  const Allocation& allocation = plan_.allocations[id];
  std::vector<bool>& unset = buffers_[id].unset;
  if (is_plain(plan_, views)) {
    if (!plan_.views[views[0]].is_given()) unset.assign(allocation.size, true);
    return;
  }
  unset.assign(allocation.size, !allocation.padding);
  // A given view wins where two overlap.
  for (const bool is_given : {false, true}) {
    for (const ViewId within : views) {
      const View& view = plan_.views[within];
      const Places places(view.type.shape, view.layout);
      const std::size_t size = size_of(view.type.dtype);
      for (std::size_t i = 0; view.is_given() == is_given && i < view.type.count(); ++i)
        std::fill_n(unset.begin() + static_cast<std::ptrdiff_t>(places.of_element(i) * size), size,
                    !is_given);
    }
  }
}

void Memory::fill(std::span<const Fill> fills) {
  for (const Fill& fill : fills)
    fill_zone(std::span(buffers_[fill.allocation].bytes).subspan(fill.offset, fill.size),
              fill.offset, fill.word);
  std::vector<std::vector<ViewId>> views(buffers_.size());
  for (ViewId id = 0; id < plan_.views.size(); ++id)
    views[plan_.views[id].allocation].push_back(id);
  for (AllocationId id = 0; id < buffers_.size(); ++id) {
    buffers_[id].forget();
    mark_unset(id, views[id]);
  }
}

void Memory::write(AllocationId id, std::size_t offset, std::span<const std::byte> bytes) {
  std::ranges::copy(bytes, buffers_[id].bytes.data() + offset);
}

void Memory::read(AllocationId id, std::int64_t offset, std::size_t size, const Reader& take) {
  take(std::span(buffers_[id].bytes).subspan(offset, size), 0);
}

}  // namespace vkdrift::interpreter
