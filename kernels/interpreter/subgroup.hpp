#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "kernels/interpreter/limits.hpp"
#include "kernels/interpreter/observations.hpp"
#include "kernels/interpreter/program.hpp"

namespace vkdrift::interpreter {

class Workgroup;

using Mask = std::bitset<largest_subgroup>;

/// Runs each step over its active lanes.
class Subgroup {
 public:
  enum class State : std::uint8_t { running, paused, at_barrier, done };

  Subgroup(Workgroup& owner, const Program& program, std::size_t index);

  void start();
  /// Until a barrier, the end, or the end of its turn. Returns the work that it did.
  std::uint64_t run();

  Value* operator[](Slot slot) { return &registers_[slot * size_]; }
  [[nodiscard]] std::span<const std::uint8_t> active() const { return {active_.data(), count_}; }
  [[nodiscard]] bool is_active(std::uint64_t lane) const { return lane < size_ && mask_[lane]; }
  [[nodiscard]] const Mask& mask() const { return mask_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] std::uint16_t invocation(std::size_t lane) const { return index_ * size_ + lane; }
  [[nodiscard]] Workgroup& workgroup() const { return owner_; }

  /// The lanes of `taken` go to one block, and the other active ones to another.
  void branch(const Mask& taken, std::size_t target, std::size_t other_target);
  void jump(std::size_t target);
  void finish_lanes() { resume_earliest(); }

  void count_iteration(std::size_t loop);
  void leave_loop(std::size_t loop) { iterations_[loop] = 0; }
  /// Of the loops that it is in.
  [[nodiscard]] Loop longest_loop() const;
  [[nodiscard]] Loop all_iterations() const { return {all_iterations_, busiest_.site}; }

  /// The step that it is held at.
  [[nodiscard]] const Step& barrier() const { return *(next_ - 1); }

  /// Null unless it is the first of its kind at these lines.
  Defect* report(Defect::Kind kind, const Step& step, std::size_t lane, Site other = 0);
  /// For a value that steers: an undefined one is a fault, and an unstable one spreads to all that
  /// the lane stores from now on.
  void check_steering(Defect::Kind kind, const Step& step, std::size_t lane, const Value& value);

  State state = State::done;
  Mask unstable;

 private:
  struct Waiting {
    std::size_t block;
    Mask lanes;
  };

  void wait_at(std::size_t block, const Mask& lanes);
  void resume_earliest();

  Workgroup& owner_;
  const Program& program_;
  std::size_t index_;
  std::size_t size_;
  std::vector<Value> registers_;
  const Step* next_ = nullptr;
  Mask mask_;
  std::array<std::uint8_t, largest_subgroup> active_{};
  std::size_t count_ = 0;
  std::vector<Waiting> waiting_;  ///< the earliest last
  std::vector<std::uint64_t> iterations_;
  std::uint64_t all_iterations_ = 0;
  Loop busiest_;
};

/// The common case of an Apply, or false. It writes in place, which is twice as fast as returning a
/// Value that was put together on the stack. The result may be an operand.
using Shortcut = bool (*)(const Step& step, const Value& a, const Value& b, const Value& c,
                          Value& result);

inline bool no_shortcut(const Step&, const Value&, const Value&, const Value&, Value&) {
  return false;
}

template <Shortcut Quick>
[[gnu::flatten]] void for_each_lane(Subgroup& lanes, const Step& given) {
  // In a local, which no store can change.
  const Step step = given;
  Value* const result = lanes[step.result];
  const Value* const a = lanes[step.operands[0]];
  const Value* const b = lanes[step.operands[1]];
  const Value* const c = lanes[step.operands[2]];
  for (const std::size_t lane : lanes.active()) {
    if (!Quick(step, a[lane], b[lane], c[lane], result[lane]))
      result[lane] = given.apply(given, a[lane], b[lane], c[lane]);
  }
}

/// A step that has no effect but its result, for a subgroup and for one lane.
struct Operation {
  Run run;
  Apply apply;
};

template <Apply Function, Shortcut Quick = no_shortcut>
constexpr Operation lanewise{for_each_lane<Quick>, Function};

}  // namespace vkdrift::interpreter
