#pragma once

#include <deque>
#include <functional>

#include "kernels/interpreter/races.hpp"
#include "kernels/interpreter/subgroup.hpp"

namespace vkdrift::interpreter {

/// What a workgroup leaves behind. It changes no buffer itself, so that workgroups can run on any
/// threads and still give one answer.
struct Outcome {
  Observations seen;
  std::deque<Touched> touched;
  bool is_finished = false;
};

/// Runs the workgroups of one dispatch, one at a time. Its subgroups take turns at barriers.
class Workgroup {
 public:
  /// Asked now and then, with the work so far and the longest loop that is still running.
  using ShouldStop = std::function<bool(std::uint64_t work, const Loop& longest)>;

  explicit Workgroup(const Program& program);

  /// Throws Uninterpretable past a limit on memory.
  Outcome run(std::uint32_t index, const ShouldStop& should_stop);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] std::uint32_t index() const { return index_; }

  /// For a region that is written. `granule` counts from its start.
  Cell& cell(const Region& region, std::size_t granule) {
    return region.buffer == nullptr ? shared_[region.first_cell + granule] : touch(region, granule);
  }

  /// A subgroup's Exchange for cooperative matrices. The first serves those of the workgroup.
  std::vector<Value>& exchange(std::size_t subgroup) { return exchanges_[subgroup]; }

  Observations seen;
  RaceDetector races;
  /// By invocation and address, where a compare-and-swap has failed and not yet been retried. If it
  /// never is, the result depends on who came first.
  std::set<std::pair<std::uint16_t, std::uint64_t>> lost_swaps;

 private:
  Cell& touch(const Region& region, std::size_t granule);
  std::uint32_t& place_in_table(const Buffer* buffer, std::size_t granule);
  void start();
  void pass_barrier();
  [[nodiscard]] Loop longest_loop() const;

  const Program& program_;
  std::uint32_t index_ = 0;
  std::vector<Subgroup> subgroups_;
  std::vector<Cell> shared_;
  std::vector<std::vector<Value>> exchanges_;
  std::deque<Touched> touched_;
  /// Open addressing into `touched_`, from 1. A map of nodes would allocate at every store.
  std::vector<std::uint32_t> table_;
};

}  // namespace vkdrift::interpreter
