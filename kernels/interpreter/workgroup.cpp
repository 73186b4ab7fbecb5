#include "kernels/interpreter/workgroup.hpp"

#include <fmt/core.h>

namespace vkdrift::interpreter {

Workgroup::Workgroup(const Program& program)
    : races(program, seen.defects), program_(program), shared_(program.shared_cells), table_(256) {
  const std::size_t count = ceil_div(program.invocations(), program.lanes);
  exchanges_.resize(count);
  subgroups_.reserve(count);
  for (std::size_t i = 0; i < count; ++i) subgroups_.emplace_back(*this, program, i);
}

std::uint32_t& Workgroup::place_in_table(const Buffer* buffer, std::size_t granule) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
  std::size_t place = (granule + reinterpret_cast<std::uintptr_t>(buffer)) * golden_ratio >> 32U;
  for (;; ++place) {
    std::uint32_t& entry = table_[place & (table_.size() - 1)];
    if (entry == 0) return entry;
    const Touched& found = touched_[entry - 1];
    if (found.index == granule && program_.regions[found.region].buffer == buffer) return entry;
  }
}

Cell& Workgroup::touch(const Region& region, std::size_t granule) {
  std::uint32_t& entry = place_in_table(region.buffer, granule);
  if (entry != 0) return touched_[entry - 1].cell;
  if (touched_.size() == most_touched)
    throw Uninterpretable(
        fmt::format("a workgroup touches more than {} elements that are written", most_touched));
  touched_.push_back({.cell = {region.buffer->load(granule * region.granule, region.granule)},
                      .region = static_cast<std::uint32_t>(&region - program_.regions.data()),
                      .index = static_cast<std::uint32_t>(granule)});
  entry = touched_.size();
  if (2 * touched_.size() > table_.size()) {
    table_.assign(2 * table_.size(), 0);
    std::uint32_t number = 0;
    for (const Touched& one : touched_)
      place_in_table(program_.regions[one.region].buffer, one.index) = ++number;
  }
  return touched_.back().cell;
}

void Workgroup::start() {
  seen = {};
  touched_.clear();
  lost_swaps.clear();
  for (std::vector<Value>& values : exchanges_) values.clear();
  std::ranges::fill(table_, 0);
  races.start(index_);
  for (const Region& region : program_.regions) {
    if (region.buffer != nullptr) continue;
    std::fill_n(shared_.data() + region.first_cell, ceil_div(region.size, region.granule),
                Cell{region.starts_as_zero ? Value{} : unset_value});
  }
  for (Subgroup& subgroup : subgroups_) subgroup.start();
}

void Workgroup::pass_barrier() {
  const Step* earliest = nullptr;
  for (const Subgroup& subgroup : subgroups_) {
    if (subgroup.state == Subgroup::State::at_barrier &&
        (earliest == nullptr || &subgroup.barrier() < earliest))
      earliest = &subgroup.barrier();
  }
  std::optional<std::uint16_t> absent;
  std::size_t arrived = 0;
  for (Subgroup& subgroup : subgroups_) {
    const bool is_here =
        subgroup.state == Subgroup::State::at_barrier && &subgroup.barrier() == earliest;
    std::size_t lane = 0;
    if (is_here) {
      subgroup.state = Subgroup::State::paused;
      arrived += subgroup.active().size();
      if (subgroup.active().size() == subgroup.size()) continue;
      while (subgroup.is_active(lane)) ++lane;
    }
    if (!absent) absent = subgroup.invocation(lane);
  }
  // With given[1], it is part of an instruction on matrices, and orders no memory.
  if (earliest == nullptr || earliest->given[1] == 0)
    races.workgroup_barrier(earliest == nullptr || earliest->given[0] != 0);
  if (earliest == nullptr || arrived == program_.invocations()) return;
  if (Defect* defect = seen.defects.add(Defect::Kind::divergent_barrier, earliest->site)) {
    defect->actor = {index_, absent.value_or(0)};
    defect->index = static_cast<std::int64_t>(arrived);
    defect->length = program_.invocations();
  }
}

Loop Workgroup::longest_loop() const {
  Loop longest;
  for (const Subgroup& subgroup : subgroups_) {
    const Loop own = subgroup.longest_loop();
    if (subgroup.state != Subgroup::State::done && own.iterations > longest.iterations)
      longest = own;
  }
  return longest;
}

Outcome Workgroup::run(std::uint32_t index, const ShouldStop& should_stop) {
  using enum Subgroup::State;
  constexpr std::uint64_t work_between_questions = 1U << 20U;
  const auto any_is = [this](Subgroup::State state) {
    return std::ranges::count(subgroups_, state, &Subgroup::state) > 0;
  };
  index_ = index;
  start();
  for (std::uint64_t asked_at = 0; any_is(paused);) {
    for (Subgroup& subgroup : subgroups_)
      seen.work += subgroup.state == paused ? subgroup.run() : 0;
    if (!any_is(paused) && any_is(at_barrier)) pass_barrier();
    if (seen.work < asked_at + work_between_questions) continue;
    asked_at = seen.work;
    if (any_is(paused) && should_stop(seen.work, longest_loop())) break;
  }

  for (const Subgroup& subgroup : subgroups_) {
    if (subgroup.all_iterations().iterations > seen.most_iterations.iterations)
      seen.most_iterations = subgroup.all_iterations();
  }
  for (Touched& one : touched_) {
    races.note_releases(one);
    // Down another branch, it might have stored again.
    const std::size_t writer = one.cell.write.invocation;
    if (one.cell.write.clock != 0 &&
        subgroups_[writer / program_.lanes].unstable[writer % program_.lanes])
      one.cell.value.marks.is_unstable = true;
  }
  seen.has_unstable_store = seen.has_unstable_store || !lost_swaps.empty();
  return {std::move(seen), std::move(touched_), !any_is(paused)};
}

}  // namespace vkdrift::interpreter
