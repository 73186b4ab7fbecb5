#include "kernels/plan/execution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace vkdrift {
namespace {

Allocations::Reader copying_to(std::span<std::byte> target) {
  return [target](std::span<const std::byte> piece, std::size_t done) {
    std::copy_n(piece.data(), piece.size(), target.data() + done);
  };
}

}  // namespace

Tensor given_for(const View& view, const NamedTensors& inputs) {
  if (view.role == Role::constant) return Tensor::filled(view.type, view.constant);
  const auto found = inputs.find(view.name);
  if (found == inputs.end() || found->second.type() != view.type) {
    throw std::logic_error(
        fmt::format("the plan needs an input '{}' of {}", view.name, format_type(view.type)));
  }
  return found->second.share();
}

Execution::Execution(const Plan& plan, const NamedTensors& inputs,
                     std::shared_ptr<Allocations> held)
    : plan_(plan), held_(std::move(held)), views_in_(plan.allocations.size()) {
  for (ViewId id = 0; id < plan.views.size(); ++id) {
    views_in_[plan.views[id].allocation].push_back(id);
    if (plan.views[id].is_given()) given_.emplace(id, given_for(plan.views[id], inputs));
  }
  for (const auto& [id, values] : given_) {
    const AllocationId allocation = plan.views[id].allocation;
    if (is_plain(allocation)) held_->write(allocation, 0, values.bytes());
  }
  reset({});
}

bool Execution::is_plain(AllocationId id) const {
  const View& view = plan_.views[views_in_[id].front()];
  return views_in_[id].size() == 1 &&
         (view.is_given() ? view.layout.is_dense() : view.layout.has_no_gaps());
}

template <typename Visit>
void Execution::for_each_lane(AllocationId id, Visit visit) const {
  for (const ViewId within : views_in_[id]) {
    const View& view = plan_.views[within];
    const Places places(view.type.shape, view.layout);
    for (std::size_t lane = 0; lane < places.lanes(); ++lane)
      visit(view, places.of_lane(lane) * size_of(view.type.dtype));
  }
}

std::vector<std::byte> Execution::starting_bytes(AllocationId id) const {
  std::vector<std::byte> bytes(round_up(plan_.allocations[id].size, word_size));
  fill_zone(bytes, 0, guard_of(id));
  for_each_lane(id, [&](const View& view, std::size_t offset) {
    const std::uint32_t word = contents_word(view.type.dtype, poisons_.contents);
    if (!view.is_given()) std::memcpy(&bytes[offset], &word, size_of(view.type.dtype));
  });
  for (const ViewId view : views_in_[id]) {
    if (given_.contains(view)) scatter(given_.at(view), plan_.views[view].layout, bytes);
  }
  return bytes;
}

void Execution::reset(Poisons poisons) {
  poisons_ = poisons;
  std::vector<Allocations::Fill> fills;
  for (AllocationId id = 0; id < views_in_.size(); ++id) {
    const Allocations::Bounds bounds = held_->bounds(id);
    const std::size_t words = round_up(plan_.allocations[id].size, word_size);
    fills.push_back({id, -static_cast<std::int64_t>(bounds.front), bounds.front, guard_of(id)});
    fills.push_back({id, static_cast<std::int64_t>(words), bounds.end - words, guard_of(id)});
    if (is_plain(id) && !given_.contains(views_in_[id].front()))
      fills.push_back({id, 0, words, contents_word(plan_.allocations[id].dtype, poisons.contents)});
  }
  std::erase_if(fills, [](const Allocations::Fill& fill) { return fill.size == 0; });
  held_->fill(fills);

  for (AllocationId id = 0; id < views_in_.size(); ++id) {
    const std::size_t size = plan_.allocations[id].size;
    if (!is_plain(id)) {
      held_->write(id, 0, starting_bytes(id));
    } else if (size % word_size != 0) {
      std::vector<std::byte> rest_of_word(word_size - size % word_size);
      fill_zone(rest_of_word, static_cast<std::int64_t>(size), guard_of(id));
      held_->write(id, size, rest_of_word);
    }
  }
}

Tensor Execution::read_memory(ViewId id) {
  Tensor memory(plan_.views.at(id).memory_type());
  held_->read(plan_.views[id].allocation, 0, memory.bytes().size(), copying_to(memory.bytes()));
  return memory;
}

Tensor Execution::read(ViewId id) {
  const View& view = plan_.views.at(id);
  if (view.layout.is_dense()) return read_memory(id);
  return gather(read_memory(id).bytes(), view.type, view.layout);
}

std::optional<std::size_t> Execution::first_change(ViewId id) {
  const View& view = plan_.views.at(id);
  const std::span<const std::byte> given = given_.at(id).bytes();
  std::optional<std::size_t> first;
  const auto compare = [&](std::span<const std::byte> piece, std::size_t done) {
    const auto before = given.subspan(done, piece.size());
    if (first || same_bytes(piece, before)) return;
    const auto same = std::ranges::mismatch(piece, before).in1 - piece.begin();
    first = (done + same) / size_of(view.type.dtype);
  };
  if (view.layout.is_dense()) {
    held_->read(view.allocation, 0, given.size(), compare);
  } else {
    compare(read(id).bytes(), 0);
  }
  return first;
}

StrayWrites Execution::stray_writes(ViewId id) {
  const AllocationId around = plan_.views.at(id).allocation;
  const Allocation& allocation = plan_.allocations[around];
  const Allocations::Bounds bounds = held_->bounds(around);
  StrayWrites strays;
  const auto fetch = [&](std::int64_t offset, std::size_t size) {
    std::vector<std::byte> bytes(size);
    if (size > 0) held_->read(around, offset, size, copying_to(bytes));
    return bytes;
  };
  const auto scan = [&](std::int64_t offset, std::size_t size) {
    strays.scan(fetch(offset, size), offset, allocation.dtype, guard_of(around));
  };

  scan(-static_cast<std::int64_t>(bounds.front), bounds.front);
  if (!is_plain(around)) {
    // With guard words over the lanes, only what was written to gaps is left to differ.
    std::vector<std::byte> bytes = fetch(0, allocation.size);
    for_each_lane(around, [&](const View& view, std::size_t offset) {
      fill_zone(std::span(bytes).subspan(offset, size_of(view.type.dtype)),
                static_cast<std::int64_t>(offset), guard_of(around));
    });
    strays.scan(bytes, 0, allocation.dtype, guard_of(around));
  }
  const std::size_t end = round_up(bounds.writable, size_of(allocation.dtype));
  scan(static_cast<std::int64_t>(end), bounds.end - end);
  return strays;
}

}  // namespace vkdrift
