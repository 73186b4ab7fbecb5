#include "kernels/interpreter/subgroup.hpp"

#include "kernels/interpreter/workgroup.hpp"

namespace vkdrift::interpreter {

Subgroup::Subgroup(Workgroup& owner, const Program& program, std::size_t index)
    : owner_(owner),
      program_(program),
      index_(index),
      size_(program.lanes),
      registers_(program.slots * size_),
      iterations_(program.loops.size()) {
  for (const auto& [slot, value] : program.constants) std::fill_n((*this)[slot], size_, value);
}

void Subgroup::start() {
  const std::size_t lanes = std::min(size_, program_.invocations() - index_ * size_);
  waiting_ = {{0, Mask().set() >> (largest_subgroup - lanes)}};
  std::ranges::fill(iterations_, 0);
  all_iterations_ = 0;
  busiest_ = {};
  unstable.reset();
  state = State::paused;
  resume_earliest();
}

std::uint64_t Subgroup::run() {
  constexpr std::size_t cost_of_dispatch = 2;
  std::uint64_t work = 0;
  for (state = State::running; state == State::running;) {
    const Step& step = *next_++;
    work += count_ + cost_of_dispatch;
    step.run(*this, step);
  }
  return work;
}

void Subgroup::wait_at(std::size_t block, const Mask& lanes) {
  auto place = waiting_.end();
  while (place != waiting_.begin() && (place - 1)->block < block) --place;
  if (place != waiting_.begin() && (place - 1)->block == block) {
    (place - 1)->lanes |= lanes;
  } else {
    waiting_.insert(place, {block, lanes});
  }
}

void Subgroup::resume_earliest() {
  if (waiting_.empty()) {
    state = State::done;
    return;
  }
  next_ = &program_.steps[waiting_.back().block];
  mask_ = waiting_.back().lanes;
  waiting_.pop_back();
  count_ = 0;
  for (std::size_t lane = 0; lane < size_; ++lane) {
    active_[count_] = lane;
    count_ += mask_[lane] ? 1 : 0;
  }
}

void Subgroup::jump(std::size_t target) {
  if (waiting_.empty() || target < waiting_.back().block) {
    next_ = &program_.steps[target];
    return;
  }
  wait_at(target, mask_);
  resume_earliest();
}

void Subgroup::branch(const Mask& taken, std::size_t target, std::size_t other_target) {
  if (taken == mask_) return jump(target);
  if (taken.none()) return jump(other_target);
  wait_at(target, taken);
  wait_at(other_target, mask_ & ~taken);
  resume_earliest();
}

void Subgroup::count_iteration(std::size_t loop) {
  if (++iterations_[loop] > busiest_.iterations)
    busiest_ = {iterations_[loop], program_.loops[loop]};
  // It may be waiting for another subgroup, and the workgroup's work must be looked at.
  constexpr std::uint64_t iterations_in_turn = 256;
  if (++all_iterations_ % iterations_in_turn == 0) state = State::paused;
}

Loop Subgroup::longest_loop() const {
  const auto longest = std::ranges::max_element(iterations_);
  if (longest == iterations_.end()) return {};
  return {*longest, program_.loops[longest - iterations_.begin()]};
}

Defect* Subgroup::report(Defect::Kind kind, const Step& step, std::size_t lane, Site other) {
  Defect* defect = owner_.seen.defects.add(kind, step.site, other);
  if (defect != nullptr) defect->actor = {owner_.index(), invocation(lane)};
  return defect;
}

void Subgroup::check_steering(Defect::Kind kind, const Step& step, std::size_t lane,
                              const Value& value) {
  Marks marks = value.marks;
  marks.use_at(step.site);
  if (marks.unknown != 0 && marks.cause != Cause::reported) {
    if (Defect* defect = report(kind, step, lane, marks.origin)) defect->cause = marks.cause;
  }
  if (marks.is_from_atomic) owner_.races.acquire(invocation(lane));
  if (!marks.is_unstable) return;
  unstable.set(lane);
  owner_.seen.has_unstable_branch = true;
}

}  // namespace vkdrift::interpreter
