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

std::uint32_t zone_word(const Plan& plan, AllocationId id, Poison poison) {
  return guard_word(plan.allocations[id].dtype, plan.allocations[id].copied_to.value_or(id),
                    poison);
}

std::uint32_t gap_word(const Plan& plan, AllocationId id, Poison poison) {
  const Allocation& allocation = plan.allocations[id];
  if (!allocation.padding) return zone_word(plan, id, poison);
  const TensorType word{allocation.dtype, {word_size / size_of(allocation.dtype)}};
  return *Tensor::filled(word, *allocation.padding).data<std::uint32_t>();
}

/// Calls `visit(offset)` with the first byte of each element, and of each spare lane too if asked.
void for_each_place(const View& view, bool with_spare_lanes, const auto& visit) {
  const Places places(view.type.shape, view.layout);
  const std::size_t count = with_spare_lanes ? places.lanes() : view.type.count();
  for (std::size_t i = 0; i < count; ++i)
    visit((with_spare_lanes ? places.of_lane(i) : places.of_element(i)) * size_of(view.type.dtype));
}

}  // namespace

Tensor given_for(const View& view, const NamedTensors& inputs) {
  if (view.role == Role::constant) return Tensor::filled(view.type, view.constant);
  const auto found = inputs.find(view.name);
  if (found == inputs.end() || found->second.count() != view.type.count()) {
    throw std::logic_error(
        fmt::format("the plan needs an input '{}' of {}", view.name, format_type(view.type)));
  }
  const Tensor& values = found->second;
  return (values.dtype() == view.type.dtype ? values.share() : values.converted(view.type.dtype))
      .reshaped(view.type.shape);
}

bool is_plain(const Plan& plan, std::span<const ViewId> views) {
  const View& view = plan.views[views.front()];
  const bool fills_spare_lanes = view.is_given() || plan.allocation_of(views.front()).padding;
  return views.size() == 1 &&
         (fills_spare_lanes ? view.layout.is_dense() : view.layout.has_no_gaps()) &&
         view.memory_type().byte_size() == plan.allocation_of(views.front()).size;
}

std::vector<std::byte> starting_bytes(const Plan& plan, std::span<const ViewId> views,
                                      const std::map<ViewId, Tensor>& given, Poisons poisons) {
  const AllocationId id = plan.views[views.front()].allocation;
  const Allocation& allocation = plan.allocations[id];
  std::vector<std::byte> bytes(round_up(allocation.size, word_size));
  fill_zone(bytes, 0, zone_word(plan, id, poisons.zones));
  fill_zone(std::span(bytes).first(allocation.size), 0, gap_word(plan, id, poisons.zones));
  for (const ViewId within : views) {
    const View& view = plan.views[within];
    const std::uint32_t word = contents_word(view.type.dtype, poisons.contents);
    if (view.is_given()) continue;
    for_each_place(view, !allocation.padding, [&](std::size_t offset) {
      std::memcpy(&bytes[offset], &word, size_of(view.type.dtype));
    });
  }
  for (const ViewId view : views) {
    if (given.contains(view)) scatter(given.at(view), plan.views[view].layout, bytes);
  }
  return bytes;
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

bool Execution::is_plain(AllocationId id) const { return vkdrift::is_plain(plan_, views_in_[id]); }

std::uint32_t Execution::guard_of(AllocationId id) const {
  return zone_word(plan_, id, poisons_.zones);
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
      held_->write(id, 0, starting_bytes(plan_, views_in_[id], given_, poisons));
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
    first = (done + same) / size_of(view.type.dtype) * format_of(view.type.dtype).block_length;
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
    // With the gaps' word over the lanes, only what was written to gaps is left to differ. An input
    // has no spare lane to write.
    std::vector<std::byte> bytes = fetch(0, allocation.size);
    const std::uint32_t word = gap_word(plan_, around, poisons_.zones);
    for (const ViewId within : views_in_[around]) {
      const View& view = plan_.views[within];
      for_each_place(view, !view.is_given(), [&](std::size_t offset) {
        fill_zone(std::span(bytes).subspan(offset, size_of(view.type.dtype)),
                  static_cast<std::int64_t>(offset), word);
      });
    }
    strays.scan(bytes, 0, allocation.dtype, word);
  }
  const std::size_t end = round_up(bounds.writable, size_of(allocation.dtype));
  scan(static_cast<std::int64_t>(end), bounds.end - end);
  return strays;
}

}  // namespace vkdrift
