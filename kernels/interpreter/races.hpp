#pragma once

#include <bitset>
#include <unordered_map>
#include <vector>

#include "kernels/interpreter/buffer.hpp"
#include "kernels/interpreter/limits.hpp"
#include "kernels/interpreter/program.hpp"

// Order comes from barriers and atomics, never from the order in which lanes happened to run.

namespace vkdrift::interpreter {

struct Access {
  std::uint32_t clock = 0;  ///< 0 for none
  std::uint16_t invocation = 0;
  Site site = 0;
};

/// A granule of memory, as one workgroup sees it.
struct Cell {
  Value value;
  Access write;
  /// The last, and another that conflicts with whatever the last does not.
  std::array<Access, 2> reads;
  std::array<Access, 2> atomics;
  bool has_several_writers = false;  ///< of the same bits, with no barrier between
  bool is_changed_atomically = false;
  bool has_narrow_atomic = false;  ///< one whose scope is no more than its workgroup
  /// By AccessKind, whether one came before any atomic that could order it after other workgroups.
  std::array<bool, 3> is_early{};
  /// Whether a read saw what was there before the workgroup.
  bool is_exposed = false;
};

/// A Cell of a buffer.
struct Touched {
  Cell cell;
  std::uint32_t region = 0;
  std::uint32_t index = 0;  ///< of the granule
  std::array<bool, 3> is_released{};
};

/// The memory that a fence or a barrier covers, and for whom.
struct Fence {
  bool covers_shared = false;
  bool covers_buffers = false;
  bool reaches_other_workgroups = false;
};

/// Hears of the accesses and the barriers of one workgroup at a time.
class RaceDetector {
 public:
  struct Location {
    const Region& region;
    std::size_t offset;
  };

  RaceDetector(const Program& program, Defects& defects);

  void start(std::uint32_t workgroup);

  void read(Cell& cell, std::uint16_t invocation, Site site, Location at) {
    const Access now = begin(invocation, site, at);
    // Most reads are of shared memory that was written before the last barrier.
    if (at.region.buffer != nullptr || cell.write.clock >= barrier_ || cell.is_changed_atomically)
      check_read(cell, now, at);
    remember(cell.reads, now);
  }
  /// Before the cell gets its new value.
  void write(Cell& cell, std::uint16_t invocation, Site site, Location at, const Value& value);
  void atomic(Cell& cell, std::uint16_t invocation, Site site, Location at, bool writes);

  /// One that names memory, but not shared memory, orders that only beside a fence.
  void workgroup_barrier(bool covers_shared);
  /// For each invocation that is at a subgroup's barrier, after one tick().
  void meet(std::uint16_t invocation) { invocations_[invocation].met = clock_; }
  void tick() { ++clock_; }
  void fence(std::uint16_t invocation, Fence what);
  /// An atomic passes on what a fence came after.
  void release(std::uint16_t invocation);
  /// An invocation learns of that only once it steers by an atomic's result.
  void acquire(std::uint16_t invocation) { invocations_[invocation].acquired = ++clock_; }

  /// At the workgroup's end.
  void note_releases(Touched& touched) const;

 private:
  /// Each is a time on the clock.
  struct Invocation {
    std::uint32_t fence = 0;
    std::uint32_t buffer_fence = 0;
    std::uint32_t device_fence = 0;
    std::uint32_t met = 0;
    std::uint32_t fence_before_barrier = 0;
    std::uint32_t barrier_before_fence = 0;
    std::uint32_t released = 0;  ///< its accesses before this
    std::uint32_t released_at = 0;
    std::uint32_t released_to_device = 0;
    std::uint32_t acquired = 0;
  };

  Access begin(std::uint16_t invocation, Site site, Location at) {
    barrier_ = at.region.buffer != nullptr ? last_barrier_ : last_shared_barrier_;
    return {clock_, invocation, site};
  }
  [[nodiscard]] std::size_t subgroup_of(const Access& access) const {
    return access.invocation >> lane_bits_;
  }
  [[nodiscard]] bool is_ordered(const Access& earlier, const Access& now) const;
  [[nodiscard]] const Access* first_unordered(const std::array<Access, 2>& earlier,
                                              const Access& now) const;
  void remember(std::array<Access, 2>& two, const Access& now) const {
    if (two[0].invocation != now.invocation &&
        (two[1].clock < barrier_ || subgroup_of(two[1]) == subgroup_of(now) ||
         subgroup_of(two[0]) != subgroup_of(now)))
      two[1] = two[0];
    two[0] = now;
  }
  void check_read(Cell& cell, const Access& now, Location at);
  void note_buffer_access(Cell& cell, AccessKind kind, const Access& now, Location at);
  void report(Defect::Kind kind, const Access& earlier, AccessKind earlier_kind, const Access& now,
              AccessKind now_kind, Location at);

  Defects& defects_;
  std::size_t lane_bits_;
  std::uint32_t workgroup_ = 0;
  std::uint32_t clock_ = 1;
  std::uint32_t last_barrier_ = 1;
  std::uint32_t last_shared_barrier_ = 1;
  std::uint32_t barrier_ = 1;  ///< the one of those two that counts for the access at hand
  std::uint32_t buffer_barrier_ = 0;
  std::uint32_t acquired_ = 0;  ///< by any invocation, before the last barrier
  bool has_released_all_ = false;
  bool has_fences_ = false;
  bool has_shared_fence_ = false;  ///< since the last barrier

  std::vector<Invocation> invocations_;
  std::unordered_map<const Cell*, std::bitset<most_invocations>> writers_;
};

/// Checks a finished workgroup's accesses against the earlier ones', and stores what it wrote.
void commit(const Touched& touched, const Region& region, std::uint32_t workgroup,
            std::uint16_t pass, Defects& defects);

}  // namespace vkdrift::interpreter
