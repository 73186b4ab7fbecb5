#include "kernels/interpreter/races.hpp"

#include <utility>

namespace vkdrift::interpreter {
namespace {

constexpr std::size_t place_of(AccessKind kind) { return static_cast<std::size_t>(kind); }

void locate(Defect& defect, const Region& region, std::size_t offset) {
  defect.object = region.name;
  defect.index = static_cast<std::int64_t>(offset / region.element_size);
}

const Access& last_of(const Cell& cell, AccessKind kind) {
  if (kind == AccessKind::write) return cell.write;
  return kind == AccessKind::read ? cell.reads[0] : cell.atomics[0];
}

/// A read of what the workgroup itself wrote adds nothing to the write's conflicts.
bool counts_between_workgroups(const Cell& cell, AccessKind kind) {
  return kind == AccessKind::read ? cell.is_exposed : last_of(cell, kind).clock != 0;
}

constexpr std::array access_kinds{AccessKind::read, AccessKind::write, AccessKind::atomic};

}  // namespace

RaceDetector::RaceDetector(const Program& program, Defects& defects)
    : defects_(defects),
      lane_bits_(std::countr_zero(program.lanes)),

      invocations_(program.invocations()) {}

void RaceDetector::start(std::uint32_t workgroup) {
  workgroup_ = workgroup;
  clock_ = last_barrier_ = last_shared_barrier_ = 1;
  buffer_barrier_ = acquired_ = 0;
  has_released_all_ = has_fences_ = has_shared_fence_ = false;

  std::ranges::fill(invocations_, Invocation{});
  writers_.clear();
}

bool RaceDetector::is_ordered(const Access& earlier, const Access& now) const {
  if (earlier.clock < barrier_ || earlier.invocation == now.invocation) return true;
  const Invocation& sender = invocations_[earlier.invocation];
  if (subgroup_of(earlier) == subgroup_of(now) &&
      earlier.clock < std::min(sender.met, invocations_[now.invocation].met))
    return true;
  return earlier.clock < sender.released &&
         sender.released_at < invocations_[now.invocation].acquired;
}

const Access* RaceDetector::first_unordered(const std::array<Access, 2>& earlier,
                                            const Access& now) const {
  for (const Access& one : earlier) {
    if (!is_ordered(one, now)) return &one;
  }
  return nullptr;
}

void RaceDetector::report(Defect::Kind kind, const Access& earlier, AccessKind earlier_kind,
                          const Access& now, AccessKind now_kind, Location at) {
  Defect* defect = defects_.add(kind, now.site, earlier.site);
  if (defect == nullptr) return;
  defect->actor = {workgroup_, now.invocation, now_kind};
  defect->earlier = {workgroup_, earlier.invocation, earlier_kind};
  locate(*defect, at.region, at.offset);
}

void RaceDetector::note_buffer_access(Cell& cell, AccessKind kind, const Access& now, Location at) {
  if (at.region.buffer == nullptr) return;
  if (acquired_ == 0 && invocations_[now.invocation].acquired == 0)
    cell.is_early[place_of(kind)] = true;
  const Access& write = cell.write;
  if (write.clock != 0 && write.clock < barrier_ && write.invocation != now.invocation &&
      invocations_[write.invocation].buffer_fence <= write.clock)
    report(Defect::Kind::unfenced, write, AccessKind::write, now, kind, at);
}

void RaceDetector::check_read(Cell& cell, const Access& now, Location at) {
  using enum AccessKind;
  note_buffer_access(cell, read, now, at);
  cell.is_exposed = cell.is_exposed || cell.write.clock == 0;
  if (!is_ordered(cell.write, now) &&
      !(cell.has_several_writers && writers_[&cell][now.invocation]))
    report(Defect::Kind::race, cell.write, write, now, read, at);
  if (const Access* other =
          cell.is_changed_atomically ? first_unordered(cell.atomics, now) : nullptr)
    report(Defect::Kind::race, *other, atomic, now, read, at);
}

void RaceDetector::write(Cell& cell, std::uint16_t invocation, Site site, Location at,
                         const Value& value) {
  const Access now = begin(invocation, site, at);
  note_buffer_access(cell, AccessKind::write, now, at);
  const bool is_unordered = !is_ordered(cell.write, now);
  const bool repeats = is_unordered && cell.value.bits == value.bits;
  if (is_unordered)
    report(repeats ? Defect::Kind::same_stores : Defect::Kind::race, cell.write, AccessKind::write,
           now, AccessKind::write, at);
  if (repeats) {
    // Whoever stored these bits itself may read them, whichever store lands last.
    auto& writers = writers_[&cell];
    if (!cell.has_several_writers) writers.reset();
    writers.set(cell.write.invocation).set(invocation);
  } else if (const Access* other = first_unordered(cell.reads, now)) {
    report(Defect::Kind::race, *other, AccessKind::read, now, AccessKind::write, at);
  }
  if (const Access* other = first_unordered(cell.atomics, now))
    report(Defect::Kind::race, *other, AccessKind::atomic, now, AccessKind::write, at);
  cell.has_several_writers = repeats;
  cell.write = now;
}

void RaceDetector::atomic(Cell& cell, std::uint16_t invocation, Site site, Location at,
                          bool writes) {
  const Access now = begin(invocation, site, at);
  note_buffer_access(cell, AccessKind::atomic, now, at);
  if (!is_ordered(cell.write, now))
    report(Defect::Kind::race, cell.write, AccessKind::write, now, AccessKind::atomic, at);
  if (const Access* other = writes ? first_unordered(cell.reads, now) : nullptr)
    report(Defect::Kind::race, *other, AccessKind::read, now, AccessKind::atomic, at);
  cell.is_changed_atomically = cell.is_changed_atomically || writes;
  remember(cell.atomics, now);
}

void RaceDetector::workgroup_barrier(bool covers_shared) {
  last_barrier_ = ++clock_;
  if (std::exchange(has_shared_fence_, false) || covers_shared) last_shared_barrier_ = clock_;
  has_released_all_ = false;
  for (Invocation& one : invocations_) {
    one.fence_before_barrier = one.device_fence;
    acquired_ = std::max(acquired_, one.acquired);
  }
}

void RaceDetector::fence(std::uint16_t invocation, Fence what) {
  Invocation& one = invocations_[invocation];
  one.fence = ++clock_;
  has_shared_fence_ = has_shared_fence_ || what.covers_shared;
  if (what.covers_buffers) one.buffer_fence = clock_;
  if (!what.covers_buffers || !what.reaches_other_workgroups) return;
  has_fences_ = true;
  one.device_fence = clock_;
  one.barrier_before_fence = last_barrier_;
}

void RaceDetector::release(std::uint16_t invocation) {
  const auto pass_on = [this](Invocation& one, std::uint32_t before) {
    if (before <= one.released) return;
    one.released = before;
    one.released_at = clock_;
  };
  Invocation& own = invocations_[invocation];
  pass_on(own, own.fence);
  own.released_to_device = own.device_fence;
  buffer_barrier_ = std::max(buffer_barrier_, own.barrier_before_fence);
  if (!has_fences_ || std::exchange(has_released_all_, true)) return;
  for (Invocation& one : invocations_) {
    pass_on(one, one.fence_before_barrier);
    one.released_to_device = std::max(one.released_to_device, one.fence_before_barrier);
  }
}

void RaceDetector::note_releases(Touched& touched) const {
  for (const AccessKind kind : access_kinds) {
    const Access& last = last_of(touched.cell, kind);
    const Invocation& one = invocations_[last.invocation];
    touched.is_released[place_of(kind)] =
        last.clock < std::max(buffer_barrier_, one.released_to_device);
  }
}

void commit(const Touched& touched, const Region& region, std::uint32_t workgroup,
            std::uint16_t pass, Defects& defects) {
  const Cell& cell = touched.cell;
  Buffer::Entry& entry = region.buffer->entry(touched.index);
  const History before =
      entry.history.pass == pass ? entry.history : History{entry.history.visits, {}, {}, pass};
  const auto check = [&](AccessKind now, AccessKind earlier) {
    const std::size_t place = place_of(earlier);
    const bool conflicts = now != earlier || now == AccessKind::write ||
                           (now == AccessKind::atomic && cell.has_narrow_atomic);
    if (!conflicts || !before.has[place] ||
        (before.is_released[place] && !cell.is_early[place_of(now)]))
      return;
    const bool repeats =
        now == earlier && now == AccessKind::write && entry.value.bits == cell.value.bits;
    const Visit& visit = before.visits[place];
    Defect* defect = defects.add(repeats ? Defect::Kind::same_stores : Defect::Kind::workgroup_race,
                                 last_of(cell, now).site, visit.site);
    if (defect == nullptr) return;
    defect->actor = {workgroup, last_of(cell, now).invocation, now};
    defect->earlier = {visit.workgroup, visit.invocation, earlier};
    locate(*defect, region, touched.index * region.granule);
  };

  entry.history = before;
  for (const AccessKind kind : access_kinds) {
    if (!counts_between_workgroups(cell, kind)) continue;
    for (const AccessKind earlier : access_kinds) check(kind, earlier);
    const std::size_t place = place_of(kind);
    // Of two reads or atomics, the one that was not passed on can still race.
    if (kind != AccessKind::write && before.has[place] && !before.is_released[place]) continue;
    entry.history.visits[place] = {workgroup, last_of(cell, kind).invocation,
                                   last_of(cell, kind).site};
    entry.history.has[place] = true;
    entry.history.is_released[place] = touched.is_released[place];
  }
  if (cell.write.clock != 0 || cell.is_changed_atomically)
    region.buffer->store(touched.index, cell.value);
}

}  // namespace vkdrift::interpreter
