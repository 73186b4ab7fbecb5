#include "kernels/interpreter/instructions/accesses.hpp"

namespace vkdrift::interpreter {
namespace {

using Kind = Defect::Kind;

/// One lane's way to memory.
class Port {
 public:
  Port(Subgroup& lanes, const Step& step, std::size_t size, AccessKind kind)
      : lanes_(lanes),
        step_(step),
        workgroup_(lanes.workgroup()),
        regions_(workgroup_.program().regions),
        addresses_(lanes[step.operands[0]]),
        size_(size),
        kind_(kind) {}

  /// False where the access is a fault, which is then reported.
  bool aim(std::size_t lane) {
    lane_ = lane;
    is_dropped_ = false;
    const Value& address = addresses_[lane];
    const std::size_t number = region_at(address.bits);
    region_ = number < regions_.size() ? &regions_[number] : nullptr;
    offset_ = offset_at(address.bits) + step_.given[0];
    const bool fits = region_ != nullptr && region_->holds(offset_, size_) &&
                      (kind_ == AccessKind::read || region_->is_written);
    if (!(fits && address.is_plain()) && !aim_marked(address, fits)) return false;
    offset_ += region_->start;
    return true;
  }

  Value load(bool is_atomic, bool writes = false) {
    Value value = region_->is_written ? load_tracked(is_atomic, writes)
                                      : region_->buffer->load(offset_, size_);
    if (value.marks.unknown != 0) value.marks.use_at(step_.site);
    return addresses_[lane_].is_plain() ? value : through(addresses_[lane_], value);
  }

  void store(Value value, bool is_atomic) {
    if (lanes_.unstable[lane_]) value.marks.is_unstable = true;
    if (!addresses_[lane_].is_plain()) value = through(addresses_[lane_], value);
    // A later pass has other atomics.
    if (region_->buffer != nullptr) value.marks.is_from_atomic = false;
    if (value.marks.unknown != 0) {
      value.marks.use_at(step_.site);
      if (region_->buffer != nullptr && workgroup_.program().is_own)
        workgroup_.seen.undefined_stores[value.marks.origin] = step_.site;
    }
    store_granules(value, offset_, size_, is_atomic);
  }

  /// The first granule of a region that is written.
  [[nodiscard]] Cell* cell() const {
    return region_->is_written ? &workgroup_.cell(*region_, offset_ / region_->granule) : nullptr;
  }

  /// Without telling the race detector.
  [[nodiscard]] Value peek() const {
    if (!region_->is_written) return region_->buffer->load(offset_, size_);
    const std::size_t granule = region_->granule;
    return join_granules(offset_ / granule, size_ / granule, granule,
                         [&](std::size_t index) { return workgroup_.cell(*region_, index).value; });
  }

  /// What a load gives after aim() has failed.
  [[nodiscard]] Value nothing() const {
    Value value;
    if (is_dropped_) return through(addresses_[lane_], value);
    value.marks.undefine(may_read_outside() ? Cause::outside : Cause::reported, step_.site);
    return value;
  }

  /// An index passes on that it wrapped, or that it may be another.
  static Value through(const Value& address, Value value) {
    value.marks.raise(address.marks.event, address.marks.event_site);
    value.marks.is_unstable = value.marks.is_unstable || address.marks.is_unstable;
    value.marks.subgroup_site =
        std::max<Site>(+value.marks.subgroup_site, +address.marks.subgroup_site);
    return value;
  }

 private:
  [[nodiscard]] bool may_read_outside() const {
    return region_ != nullptr && (region_->image || region_->robustness != Robustness::none) &&
           kind_ == AccessKind::read;
  }

  Value load_tracked(bool is_atomic, bool writes) {
    const std::size_t granule = region_->granule;
    const auto one = [&](std::size_t index) -> const Value& {
      Cell& cell = workgroup_.cell(*region_, index);
      const RaceDetector::Location at{*region_, index * granule};
      if (is_atomic) {
        workgroup_.races.atomic(cell, lanes_.invocation(lane_), step_.site, at, writes);
      } else {
        workgroup_.races.read(cell, lanes_.invocation(lane_), step_.site, at);
      }
      return cell.value;
    };
    const int shift = std::countr_zero(granule);
    return size_ == granule ? one(offset_ >> shift)
                            : join_granules(offset_ >> shift, size_ >> shift, granule, one);
  }

  void store_granules(const Value& value, std::size_t offset, std::size_t size, bool is_atomic) {
    if (size > region_->granule) {
      store_granules(part_of(value, 0, 4 * size), offset, size / 2, is_atomic);
      return store_granules(part_of(value, 4 * size, 4 * size), offset + size / 2, size / 2,
                            is_atomic);
    }
    Cell& cell = workgroup_.cell(*region_, offset >> std::countr_zero(size));
    const RaceDetector::Location at{*region_, offset};
    if (is_atomic) {
      workgroup_.races.atomic(cell, lanes_.invocation(lane_), step_.site, at, true);
    } else {
      workgroup_.races.write(cell, lanes_.invocation(lane_), step_.site, at, value);
    }
    cell.value = value;
  }

  bool aim_marked(Value address, bool fits) {
    if (address.marks.is_unstable && kind_ != AccessKind::read)
      workgroup_.seen.has_unstable_store = true;
    address.marks.is_unstable = false;
    lanes_.check_steering(Kind::undefined_index, step_, lane_, address);
    if (address.marks.unknown != 0) {
      region_ = nullptr;
      return false;
    }
    if (fits && address.marks.form != Form::stray) return true;
    is_dropped_ = region_ != nullptr && region_->robustness == Robustness::zeros &&
                  (region_->image || is_outside_buffer(address));
    workgroup_.seen.has_dropped_access |= is_dropped_;
    if (is_dropped_) return false;
    if (Defect* defect = lanes_.report(kind_of_miss(address), step_, lane_))
      describe(*defect, address);
    return false;
  }

  /// And not only outside an array of fixed size within it.
  [[nodiscard]] bool is_outside_buffer(const Value& address) const {
    if (address.marks.form == Form::stray) return address.ends()[1] == 0;
    return offset_ >= region_->size || offset_ + size_ > region_->size;
  }

  [[nodiscard]] Kind kind_of_miss(const Value& address) const {
    if (region_ == nullptr) return Kind::wild_address;
    if (may_read_outside()) return Kind::read_outside;
    if (region_->image) return Kind::outside_image;
    if (is_outside_buffer(address)) return Kind::outside_buffer;
    if (address.marks.form == Form::stray) return Kind::outside_array;
    return ((offset_ | size_) & (region_->granule - 1)) != 0 ? Kind::misaligned : Kind::read_only;
  }

  void describe(Defect& defect, const Value& address) const {
    defect.actor.access = kind_;
    if (region_ == nullptr) return;
    const auto size = static_cast<std::int64_t>(region_->element_size);
    defect.object = region_->name;
    defect.index = static_cast<std::int64_t>(offset_) / size;
    defect.length = region_->size / region_->element_size;
    if (address.marks.form != Form::stray) return;
    defect.index = static_cast<std::int64_t>(address.ends()[0]);
    if (address.ends()[1] != 0) defect.length = address.ends()[1];
  }

  Subgroup& lanes_;
  const Step& step_;
  Workgroup& workgroup_;
  std::span<const Region> regions_;
  const Value* addresses_;
  std::size_t size_;
  AccessKind kind_;
  std::size_t lane_ = 0;
  const Region* region_ = nullptr;
  std::size_t offset_ = 0;
  bool is_dropped_ = false;  ///< by robust access
};

/// Nothing where the access is a fault, which is then reported.
std::optional<Slot> local_slot(Subgroup& lanes, const Step& step, std::size_t lane,
                               AccessKind kind) {
  Value address = lanes[step.operands[0]][lane];
  const std::size_t place = address.bits + step.given[0];
  const std::size_t extent = step.given[1] & UINT32_MAX;
  if (address.is_plain() && place < extent) return place;
  if (kind == AccessKind::read) address.marks.is_unstable = false;
  lanes.check_steering(Kind::undefined_index, step, lane, address);
  if (address.marks.unknown != 0) return std::nullopt;
  if (address.marks.form != Form::stray && place < extent) return place;
  if (Defect* defect = lanes.report(Kind::outside_array, step, lane)) {
    defect->actor.access = kind;
    defect->object = lanes.workgroup().program().arrays[step.given[1] >> 32U];
    defect->index = static_cast<std::int64_t>(address.ends()[0]);
    defect->length = address.ends()[1];
  }
  return std::nullopt;
}

/// The two commonest loads, for a lane whose address is plain and fits: of an input, and of one
/// granule of shared memory. False for any other.
inline bool load_plainly(Subgroup& lanes, const Step& step, std::size_t lane, const Region& region,
                         std::size_t offset, Value& out) {
  const std::size_t size = step.to.bytes();
  if (region.buffer != nullptr) {
    if (region.is_written || !region.buffer->is_plain()) return false;
    out.set_plain(region.buffer->bits_at(region.start + offset, size));
    return true;
  }
  if (size != region.granule) return false;
  Cell& cell = lanes.workgroup().cell(region, offset >> std::countr_zero(size));
  if (cell.value.marks.unknown != 0) return false;
  lanes.workgroup().races.read(cell, lanes.invocation(lane), step.site, {region, offset});
  out = cell.value;
  return true;
}

/// What an atomic leaves, unless it leaves what was there.
std::optional<Value> replacement(const Step& step, const Value& old, Value value,
                                 const Value& comparator) {
  const auto kind = static_cast<AtomicKind>(step.given[1]);
  if (kind == AtomicKind::combine) return step.apply(step, old, value, {});
  if (kind == AtomicKind::exchange) return value;
  if (kind == AtomicKind::load || old.bits != comparator.bits) return std::nullopt;
  // A term too small to change the bits has changed the twin, and is lost now.
  if (old.marks.form != comparator.marks.form ||
      (old.may_differ() && old.ends() != comparator.ends()))
    value.marks.is_restarted = true;
  return value;
}

/// Returns what it found.
Value change_atomically(Subgroup& lanes, const Step& step, std::size_t lane, Port& port) {
  const auto kind = static_cast<AtomicKind>(step.given[1]);
  Workgroup& workgroup = lanes.workgroup();
  Value old = port.load(true);
  std::optional<Value> value =
      replacement(step, old, lanes[step.operands[1]][lane], lanes[step.operands[2]][lane]);
  if (kind == AtomicKind::compare_exchange) {
    const std::pair swap(lanes.invocation(lane),
                         lanes[step.operands[0]][lane].bits + step.given[0]);
    if (value) workgroup.lost_swaps.erase(swap);
    if (!value) workgroup.lost_swaps.insert(swap);
  }
  if (value) {
    if (kind == AtomicKind::exchange && port.cell()->is_changed_atomically &&
        old.bits != value->bits)
      value->marks.is_unstable = true;

    port.store(*value, true);
    workgroup.races.release(lanes.invocation(lane));
  }
  // What it finds depends on the order of invocations. A compare-and-swap loop undoes that.
  if (kind == AtomicKind::exchange || kind == AtomicKind::combine) old.marks.is_unstable = true;
  old.marks.is_from_atomic = true;
  return old;
}

void run_atomics(Subgroup& lanes, const Step& step, bool is_narrow) {
  const bool only_loads = static_cast<AtomicKind>(step.given[1]) == AtomicKind::load;
  Port port(lanes, step, step.to.bytes(), only_loads ? AccessKind::read : AccessKind::atomic);
  for (const std::size_t lane : lanes.active()) {
    const bool fits = port.aim(lane);
    if (fits && is_narrow && !only_loads) port.cell()->has_narrow_atomic = true;
    lanes[step.result][lane] = fits ? change_atomically(lanes, step, lane, port) : port.nothing();
  }
}

}  // namespace

void run_load(Subgroup& lanes, const Step& step) {
  Port port(lanes, step, step.to.bytes(), AccessKind::read);
  Value* const results = lanes[step.result];
  const auto kind = static_cast<LoadKind>(step.given[1]);
  const Value* const addresses = lanes[step.operands[0]];
  const std::span<const Region> regions = lanes.workgroup().program().regions;
  const std::size_t size = step.to.bytes();
  for (const std::size_t lane : lanes.active()) {
    const std::size_t number = region_at(addresses[lane].bits);
    const std::size_t offset = offset_at(addresses[lane].bits) + step.given[0];
    if (kind == LoadKind::plain && addresses[lane].is_plain() && number < regions.size() &&
        regions[number].holds(offset, size) &&
        load_plainly(lanes, step, lane, regions[number], offset, results[lane]))
      continue;
    if (!port.aim(lane)) {
      results[lane] = port.nothing();
    } else if (kind >= LoadKind::if_true &&
               (lanes[step.operands[1]][lane].bits != 0) != (kind == LoadKind::if_true)) {
      results[lane] = port.peek();
    } else {
      results[lane] = port.load(kind == LoadKind::first_guess);
      if (kind == LoadKind::first_guess) results[lane].marks.is_from_atomic = true;
    }
  }
}

void run_store(Subgroup& lanes, const Step& step) {
  Port port(lanes, step, step.to.bytes(), AccessKind::write);
  for (const std::size_t lane : lanes.active()) {
    if (port.aim(lane)) port.store(lanes[step.operands[1]][lane], false);
  }
}

void run_atomic(Subgroup& lanes, const Step& step) { run_atomics(lanes, step, false); }
void run_narrow_atomic(Subgroup& lanes, const Step& step) { run_atomics(lanes, step, true); }

void run_local_load(Subgroup& lanes, const Step& step) {
  for (const std::size_t lane : lanes.active()) {
    const std::optional<Slot> place = local_slot(lanes, step, lane, AccessKind::read);
    Value value = place ? lanes[step.operands[2] + *place][lane] : Value{};
    if (!place) value.marks.undefine(Cause::reported, step.site);
    const Value& address = lanes[step.operands[0]][lane];
    lanes[step.result][lane] = address.is_plain() ? value : Port::through(address, value);
  }
}

void run_local_store(Subgroup& lanes, const Step& step) {
  for (const std::size_t lane : lanes.active()) {
    if (const std::optional<Slot> place = local_slot(lanes, step, lane, AccessKind::write))
      lanes[step.result + *place][lane] =
          chosen_by(lanes[step.operands[2]][lane], lanes[step.operands[1]][lane], step.site);
  }
}

}  // namespace vkdrift::interpreter
