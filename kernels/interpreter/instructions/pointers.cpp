#include "kernels/interpreter/instructions/accesses.hpp"
#include "kernels/interpreter/instructions/families.hpp"

// Access chains, and loads and stores of whole values.

namespace vkdrift::interpreter {
namespace {

struct Stepped {
  std::uint64_t count;
  std::uint64_t bits;
  bool strays;
};

/// given[0] is the stride, and given[1] the length or 0.
Stepped stepped_on(const Step& step, const Value& index, const Value& address) {
  const bool is_signed = step.from.is_signed || step.from.width >= 32;
  const auto count = is_signed
                         ? static_cast<std::uint64_t>(sign_extended(index.bits, step.from.width))
                         : index.bits;
  const auto [stride, length] = step.given;
  const std::uint64_t bits = address.bits + count * stride;
  return {count, bits,
          length != 0
              ? count >= length
              : (count + (1ULL << 32U)) >> 33U != 0 || region_at(bits) != region_at(address.bits)};
}

bool step_plainly(const Step& step, const Value& index, const Value& address, const Value&,
                  Value& out) {
  const Stepped next = stepped_on(step, index, address);
  if (next.strays || (index.marks.word() | address.marks.word()) != 0) return false;
  out.set_plain(next.bits);
  return true;
}

Value step_on(const Step& step, const Value& index, const Value& address, const Value&) {
  const auto [count, bits, strays] = stepped_on(step, index, address);
  Marks marks = marks_from(step.site, index, address);
  marks.is_unstable = marks.is_unstable || ends_of(index) != Ends{index.bits, index.bits};
  if (address.marks.form != Form::stray && !strays) return {bits, marks};
  marks.form = Form::stray;
  return {address.bits, marks,
          address.marks.form == Form::stray ? address.twin
                                            : std::bit_cast<Twin>(Ends{count, step.given[1]})};
}

void run_array_length(Subgroup& lanes, const Step& step) {
  const std::vector<Region>& regions = lanes.workgroup().program().regions;
  for (const std::size_t lane : lanes.active()) {
    const std::size_t number = region_at(lanes[step.operands[0]][lane].bits);
    const std::size_t size = number < regions.size() ? regions[number].size : 0;
    lanes[step.result][lane] = {(size - std::min(size, step.given[0])) / step.given[1]};
  }
}

/// Memory without a layout of its own is packed.
std::size_t stride_in(Lowering& code, const Pointer& pointer, const Type& sequence) {
  const Type& element = code.type(sequence.member(0));
  if (pointer.first != 0) return element.count;
  if (sequence.op == spv::OpTypeMatrix && pointer.matrix_stride != 0)
    return pointer.is_row_major ? code.type(element.member(0)).packed_size : pointer.matrix_stride;
  if (sequence.op == spv::OpTypeVector && pointer.component_stride != 0)
    return pointer.component_stride;
  return code.module.decoration(sequence.id, spv::DecorationArrayStride)
      .value_or(element.packed_size);
}

Pointer member_of(Lowering& code, Pointer pointer, const Type& whole, std::size_t index) {
  const auto decoration = [&](spv::Decoration which) {
    return code.module.decoration(whole.id, which, index);
  };
  pointer.pointee = whole.member(index);
  if (pointer.first != 0) {
    pointer.offset += code.scalars_before(whole, index);
  } else if (const auto offset = decoration(spv::DecorationOffset)) {
    pointer.offset += *offset;
  } else {
    for (std::size_t i = 0; i < index; ++i)
      pointer.offset += code.type(whole.member(i)).packed_size;
  }
  pointer.matrix_stride = decoration(spv::DecorationMatrixStride).value_or(0);
  pointer.is_row_major = decoration(spv::DecorationRowMajor).has_value();
  return pointer;
}

Pointer element_of(Lowering& code, Pointer pointer, Term index) {
  const Type& whole = code.type(pointer.pointee);
  const std::optional<std::uint64_t> known = code.known(index);
  if (whole.is_scalar()) refuse_malformed();
  if (whole.op == spv::OpTypeStruct)
    return member_of(code, pointer, whole, known.value_or(SIZE_MAX));
  pointer.pointee = whole.member(0);
  if (std::exchange(pointer.picks_descriptor, false)) {
    pointer.address =
        indexed(code, pointer.address, index, address_of(1) - address_of(0), pointer.regions.count);
    if (known && *known < pointer.regions.count)
      pointer.regions = {pointer.regions.first + *known, 1};
    return pointer;
  }
  const std::size_t stride = stride_in(code, pointer, whole);
  if (whole.op == spv::OpTypeMatrix && pointer.is_row_major)
    pointer.component_stride = pointer.matrix_stride;
  if (known && *known < whole.length) {
    pointer.offset += *known * stride;
  } else {
    pointer.address = indexed(code, pointer.address, index, stride, whole.length);
  }
  return pointer;
}

Pointer chained(Lowering& code, bool steps_first) {
  Pointer pointer = code.pointer(3);
  if (steps_first) {
    if (pointer.first != 0) refuse_malformed();
    const auto stride = code.module.decoration(code.operand(3).type, spv::DecorationArrayStride);
    pointer.address = indexed(code, pointer.address, code.term(4),
                              stride.value_or(code.type(pointer.pointee).packed_size), 0);
  }
  for (std::size_t at = steps_first ? 5 : 4; at < code.statement().size(); ++at)
    pointer = element_of(code, pointer, code.term(at));
  return pointer;
}

void append_leaves(Lowering& code, const Pointer& pointer, std::vector<Pointer>& leaves) {
  const Type& whole = code.type(pointer.pointee);
  if (whole.is_scalar()) return leaves.push_back(pointer);
  for (std::size_t i = 0; whole.count > 0 && i < whole.length; ++i)
    append_leaves(code, element_of(code, pointer, code.constant(i)), leaves);
}

/// A pointer to each scalar.
std::vector<Pointer> leaves_of(Lowering& code, const Pointer& pointer) {
  std::vector<Pointer> leaves;
  leaves.reserve(code.scalars_of(pointer.pointee).size());
  append_leaves(code, pointer, leaves);
  return leaves;
}

Terms load(Lowering& code, const Pointer& pointer) {
  const std::vector<Pointer> leaves = leaves_of(code, pointer);
  return transformed(leaves, [&](const Pointer& leaf) {
    return load_scalar(code, leaf, code.type(leaf.pointee).scalar, leaves.size() > 1);
  });
}

void lower_load(Lowering& code) {
  const Pointer pointer = code.pointer(3);
  const bool is_handle = is_one_of(code.result_type().op,
                                   {spv::OpTypeImage, spv::OpTypeSampledImage, spv::OpTypeSampler});
  if (is_handle && pointer.first == 0) return code.define({pointer.address}, pointer.regions);
  code.define(load(code, pointer));
}

void lower_array_length(Lowering& code) {
  const Pointer array = element_of(code, code.pointer(3), code.constant(code.word(4)));
  const std::size_t stride = stride_in(code, array, code.type(array.pointee));
  if (stride == 0) refuse_malformed();
  code.define({code.compute({.run = run_array_length, .given = {array.offset, stride}}, uint32,
                            array.address)});
}

void restrict_loads_to_chosen(Lowering& code) {
  const Terms condition = code.terms(3);
  std::vector<Step>& steps = code.program.steps;
  for (const LoadKind kind : {LoadKind::if_true, LoadKind::if_false}) {
    const Term side = code.term(kind == LoadKind::if_true ? 4 : 5);
    for (Step& step : std::span(steps).last(std::min<std::size_t>(steps.size(), 2))) {
      if (step.run != run_load || step.result != side.slot || condition.size() != 1 ||
          condition[0].slot > side.slot || !code.known({step.operands[0]}))
        continue;
      step.operands[1] = condition[0].slot;
      step.given[1] = static_cast<std::uint64_t>(kind);
    }
  }
}

/// Whether a local variable's scalar is known now. If not, the variable is reached by index.
bool is_static(Lowering& code, const Pointer& pointer) {
  if (pointer.address.slot == 0 && pointer.offset < pointer.extent) return true;
  code.pin(pointer.first, pointer.extent);
  return false;
}

std::array<std::uint64_t, 2> local_place(const Pointer& pointer) {
  return {pointer.offset, pointer.name << 32U | pointer.extent};
}

/// Push constants and uniforms cannot change.
std::optional<Value> argument_at(const Lowering& code, const Pointer& pointer, std::size_t size) {
  const std::uint64_t address = code.known(pointer.address).value_or(0);
  if (region_at(address) >= code.program.regions.size()) return std::nullopt;
  const Region& region = code.program.regions[region_at(address)];
  const std::size_t offset = offset_at(address) + pointer.offset;
  if (!region.is_argument || offset >= region.size || offset + size > region.size)
    return std::nullopt;
  return region.buffer->load(offset, size);
}

}  // namespace

Term indexed(Lowering& code, Term address, Term index, std::uint64_t stride, std::uint64_t length) {
  return code.apply(lanewise<step_on, step_plainly>, uint64, index, address, {}, {stride, length});
}

void note_access(Lowering& code, Regions regions, Scalar scalar, bool writes) {
  const std::span all(code.program.regions);
  for (Region& region : regions.count > 0 ? all.subspan(regions.first, regions.count) : all) {
    if (regions.have_addresses && !region.has_address) continue;
    region.granule = std::min(region.granule, scalar.bytes());
    if (writes && !region.is_argument && (regions.count > 0 || region.is_meant_for_writing))
      region.is_written = true;
  }
}

Term load_scalar(Lowering& code, const Pointer& pointer, Scalar scalar, bool is_component) {
  const Step::Role role = is_component ? Step::Role::pure : Step::Role::effect;
  if (pointer.first != 0) {
    if (!is_static(code, pointer))
      return code
          .compute({.run = run_local_load, .given = local_place(pointer), .role = role},
                   {scalar.width}, pointer.address, {}, {pointer.first})
          .as(scalar);
    const Slot copy = code.new_slots(1);
    code.copy(copy, pointer.first + pointer.offset);
    return {copy, scalar};
  }
  if (const auto argument = argument_at(code, pointer, scalar.bytes()))
    return code.constant(*argument, scalar);
  note_access(code, pointer.regions, scalar, false);
  if (pointer.regions.count > 0) code.last_loads[pointer.regions.first] = code.program.steps.size();
  return code
      .compute({.run = run_load, .given = {pointer.offset}, .role = role}, {scalar.width},
               pointer.address)
      .as(scalar);
}

void store_scalar(Lowering& code, const Pointer& pointer, Term value) {
  Step step{.run = run_store,
            .operands = {pointer.address.slot, value.slot},
            .given = {pointer.offset},
            .to = value.scalar,
            .role = Step::Role::effect};
  if (pointer.first == 0) {
    note_access(code, pointer.regions, value.scalar, true);
  } else if (is_static(code, pointer)) {
    return code.copy(pointer.first + pointer.offset, value.slot);
  } else {
    step.run = run_local_store;
    step.result = pointer.first;
    step.given = local_place(pointer);
  }
  code.add(step);
}

void store(Lowering& code, const Pointer& pointer, const Terms& terms) {
  const std::vector<Pointer> leaves = leaves_of(code, pointer);
  for (std::size_t i = 0; i < leaves.size(); ++i)
    store_scalar(code, leaves[i], terms.at(i).as(code.type(leaves[i].pointee).scalar));
}

bool lower_memory(Lowering& code) {
  switch (code.op()) {
    case spv::OpVariable:
      code.define(lower_variable(code));
      break;
    case spv::OpLoad:
      lower_load(code);
      break;
    case spv::OpStore:
      store(code, code.pointer(1), code.terms(2));
      break;
    case spv::OpCopyMemory:
      store(code, code.pointer(1), load(code, code.pointer(2)));
      break;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
      code.define(chained(code, false));
      break;
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
      code.define(chained(code, true));
      break;
    case spv::OpArrayLength:
      lower_array_length(code);
      break;
    case spv::OpSelect:
      restrict_loads_to_chosen(code);
      return false;
    default:
      return false;
  }
  return true;
}

}  // namespace vkdrift::interpreter
