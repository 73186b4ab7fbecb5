#include "kernels/interpreter/dispatcher.hpp"

#include <fmt/core.h>

#include <numeric>

#include "kernels/interpreter/workgroup.hpp"
#include "kernels/lists.hpp"

namespace vkdrift::interpreter {
namespace {

/// The first and the last along each axis and their neighbours, and then all others in a scattered
/// order.
class SampleOrder {
 public:
  SampleOrder(const std::array<std::size_t, 3>& extents, std::size_t total)
      : total_(total), stride_(total * 618 / 1000) {
    while (std::gcd(stride_, total) != 1) ++stride_;
    const auto places = [&](std::size_t axis) {
      const std::size_t last = extents[axis] - 1;
      return std::array{std::size_t{0}, last, std::min<std::size_t>(1, last),
                        last - std::min<std::size_t>(1, last)};
    };
    edges_ = {0, total - 1};
    for (const std::size_t z : places(2)) {
      for (const std::size_t y : places(1)) {
        for (const std::size_t x : places(0)) {
          const std::size_t index = (z * extents[1] + y) * extents[0] + x;
          if (!contains(edges_, index)) edges_.push_back(index);
        }
      }
    }
  }

  /// For each turn after the first, once.
  std::size_t next(std::size_t turn) {
    if (turn < edges_.size()) return edges_[turn];
    do {
      scattered_ = (scattered_ + stride_) % total_;
    } while (contains(edges_, scattered_));
    return scattered_;
  }

 private:
  std::size_t total_;
  std::size_t stride_;
  std::size_t scattered_ = 0;
  std::vector<std::size_t> edges_;
};

class Dispatcher {
 public:
  Dispatcher(const Program& program, std::uint16_t pass, const Sample& sample, ThreadPool& pool,
             Observations& seen)
      : program_(program), pass_(pass), sample_(sample), pool_(pool), seen_(seen) {
    coverage_.total = program.workgroup_count();
  }

  Coverage run() {
    if (coverage_.total == 0 || !run_batch({sample_.only.value_or(0)}) || sample_.only)
      return coverage_;
    const std::uint64_t budget = sample_.budget.value_or(UINT64_MAX);
    if (budget / work_ < coverage_.total) order_.emplace(program_.workgroups, coverage_.total);
    // The last workgroup has the ragged edge, so it runs on any budget.
    while (!coverage_.is_whole() &&
           (work_ / (order_ ? 1 : 2) < budget || coverage_.workgroups < 2)) {
      std::vector<std::size_t> batch(batch_size(budget));
      std::size_t turn = coverage_.workgroups;
      for (std::size_t& index : batch) index = order_ ? order_->next(turn++) : turn++;
      if (!run_batch(batch)) break;
    }
    return coverage_;
  }

 private:
  struct Turn {
    Outcome outcome;
    Loop longest;
    std::string obstacle;
  };

  /// It depends on nothing but the work so far, since a batch's workgroups all see the buffers as
  /// they were before it.
  [[nodiscard]] std::size_t batch_size(std::uint64_t budget) const {
    if (program_.has_buffer_atomics) return 1;
    const std::size_t done = coverage_.workgroups;
    const std::size_t affordable = (budget - std::min(budget, work_)) / (work_ / done);
    const std::size_t fitting = (std::size_t{1} << 18U) / (touched_ / done + 1);
    return std::min(
        coverage_.total - done,
        std::max<std::size_t>(std::min({16 * done, std::size_t{1024}, affordable, fitting}), 2));
  }

  [[nodiscard]] bool is_out_of_work(std::uint64_t work, const Loop& longest) const {
    const bool may_be_endless =
        sample_.suspects_loops && 4 * longest.iterations >= endless_iterations;
    return work > (sample_.budget && !may_be_endless ? most_work / 4 : most_work);
  }

  std::unique_ptr<Workgroup> idle_machine() {
    std::unique_lock lock(mutex_);
    if (machines_.empty()) return lock.unlock(), std::make_unique<Workgroup>(program_);
    std::unique_ptr<Workgroup> machine = std::move(machines_.back());
    machines_.pop_back();
    return machine;
  }

  /// Nothing counts after a turn that did not finish, so those are given up.
  void take_turn(Workgroup& machine, std::size_t place, std::size_t index, Turn& turn) {
    if (place > first_unfinished_) return;
    try {
      turn.outcome = machine.run(index, [&](std::uint64_t work, const Loop& longest) {
        turn.longest = longest;
        return place > first_unfinished_ || is_out_of_work(work, longest);
      });
    } catch (const Uninterpretable& error) {
      turn.obstacle = error.what();
    }
    const std::scoped_lock lock(mutex_);
    if (!turn.outcome.is_finished)
      first_unfinished_ = std::min<std::size_t>(first_unfinished_, place);
  }

  /// False if the dispatch cannot go on.
  bool run_batch(const std::vector<std::size_t>& batch) {
    std::vector<Turn> turns(batch.size());
    pool_.for_ranges(batch.size(), ceil_div(batch.size(), 8 * pool_.size()),
                     [&](std::size_t begin, std::size_t end) {
                       std::unique_ptr<Workgroup> machine = idle_machine();
                       for (std::size_t i = begin; i < end; ++i)
                         take_turn(*machine, i, batch[i], turns[i]);
                       const std::scoped_lock lock(mutex_);
                       machines_.push_back(std::move(machine));
                     });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (!finish(batch[i], turns[i])) return false;
    }
    return true;
  }

  bool finish(std::uint32_t index, Turn& turn) {
    Outcome& outcome = turn.outcome;
    constexpr std::uint64_t cost_of_start = 256;
    constexpr std::uint64_t cost_of_touch = 32;
    outcome.seen.work +=
        cost_of_start + program_.shared_cells + cost_of_touch * outcome.touched.size();
    work_ += outcome.seen.work;
    touched_ += outcome.touched.size();
    seen_.merge(outcome.seen);
    if (!outcome.is_finished) {
      give_up(index, turn);
      return false;
    }
    for (const Touched& one : outcome.touched)
      commit(one, program_.regions[one.region], index, pass_, seen_.defects);
    ++coverage_.workgroups;
    return true;
  }

  void give_up(std::uint32_t index, const Turn& turn) {
    coverage_.obstacle = turn.obstacle;
    if (!turn.obstacle.empty()) return;
    coverage_.obstacle = fmt::format("a workgroup has not ended after {} million steps",
                                     turn.outcome.seen.work / 1'000'000);
    // In a sample, it may be waiting for a workgroup that was left out.
    if (!sample_.suspects_loops || turn.longest.iterations < endless_iterations ||
        (order_ && program_.has_buffer_atomics))
      return;
    if (Defect* defect = seen_.defects.add(Defect::Kind::endless_loop, turn.longest.site)) {
      defect->actor.workgroup = index;
      defect->length = turn.longest.iterations;
    }
  }

  const Program& program_;
  std::uint16_t pass_;
  const Sample& sample_;
  ThreadPool& pool_;
  Observations& seen_;
  Coverage coverage_;
  std::optional<SampleOrder> order_;
  std::uint64_t work_ = 0;
  std::size_t touched_ = 0;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workgroup>> machines_;
  std::atomic<std::size_t> first_unfinished_ = SIZE_MAX;
};

}  // namespace

Coverage run_dispatch(const Program& program, std::uint16_t pass, const Sample& sample,
                      ThreadPool& pool, Observations& seen) {
  return Dispatcher(program, pass, sample, pool, seen).run();
}

}  // namespace vkdrift::interpreter
