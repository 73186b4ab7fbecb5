#include "kernels/interpreter/instructions/accesses.hpp"
#include "kernels/interpreter/instructions/families.hpp"

// Barriers and atomics.

namespace vkdrift::interpreter {
namespace {

bool is_within_workgroup(std::uint64_t scope) {
  return scope >= spv::ScopeWorkgroup && scope <= spv::ScopeInvocation;
}

/// given[0] has the semantics, and given[1] the scope.
void run_fence(Subgroup& lanes, const Step& step) {
  const std::uint64_t buffers =
      spv::MemorySemanticsUniformMemoryMask | spv::MemorySemanticsImageMemoryMask;
  const Fence fence{.covers_shared = (step.given[0] & spv::MemorySemanticsWorkgroupMemoryMask) != 0,
                    .covers_buffers = (step.given[0] & buffers) != 0,
                    .reaches_other_workgroups = !is_within_workgroup(step.given[1])};
  for (const std::size_t lane : lanes.active())
    lanes.workgroup().races.fence(lanes.invocation(lane), fence);
}

/// With given[0], it orders shared memory.
void run_workgroup_barrier(Subgroup& lanes, const Step& /*step*/) {
  lanes.state = Subgroup::State::at_barrier;
}

void run_subgroup_barrier(Subgroup& lanes, const Step& /*step*/) {
  lanes.workgroup().races.tick();
  for (const std::size_t lane : lanes.active())
    lanes.workgroup().races.meet(lanes.invocation(lane));
}

/// From the word of the scope, which the semantics follow.
void add_fence(Lowering& code, std::size_t at) {
  const std::uint64_t releases = spv::MemorySemanticsReleaseMask |
                                 spv::MemorySemanticsAcquireReleaseMask |
                                 spv::MemorySemanticsSequentiallyConsistentMask;
  if ((code.number(at + 1) & releases) != 0)
    code.add({.run = run_fence,
              .given = {code.number(at + 1), code.number(at)},
              .role = Step::Role::effect});
}

void lower_barrier(Lowering& code) {
  add_fence(code, 2);
  const bool is_of_subgroup = code.number(1) == spv::ScopeSubgroup;
  if (is_of_subgroup) code.use_subgroups();
  // Old compilers gave barrier() no semantics.
  const bool covers_shared =
      code.number(3) == 0 || (code.number(3) & spv::MemorySemanticsWorkgroupMemoryMask) != 0;
  code.add({.run = is_of_subgroup ? run_subgroup_barrier : run_workgroup_barrier,
            .given = {covers_shared ? 1U : 0U},
            .role = Step::Role::effect});
  code.last_loads.clear();
}

const Operation* combination_of(spv::Op op) {
  using enum spv::Op;
  static const std::map<spv::Op, const Operation*> table{
      {OpAtomicIIncrement, operation_for(OpIAdd)},
      {OpAtomicIDecrement, operation_for(OpISub)},
      {OpAtomicIAdd, operation_for(OpIAdd)},
      {OpAtomicISub, operation_for(OpISub)},
      {OpAtomicSMin, operation_for(GLSLstd450SMin)},
      {OpAtomicUMin, operation_for(GLSLstd450UMin)},
      {OpAtomicSMax, operation_for(GLSLstd450SMax)},
      {OpAtomicUMax, operation_for(GLSLstd450UMax)},
      {OpAtomicAnd, operation_for(OpBitwiseAnd)},
      {OpAtomicOr, operation_for(OpBitwiseOr)},
      {OpAtomicXor, operation_for(OpBitwiseXor)},
      {OpAtomicFAddEXT, operation_for(OpFAdd)},
      {OpAtomicFMinEXT, operation_for(GLSLstd450NMin)},
      {OpAtomicFMaxEXT, operation_for(GLSLstd450NMax)}};
  return table.contains(op) ? table.at(op) : nullptr;
}

struct Atomic {
  AtomicKind kind;
  Terms values{1};
  Term comparator;
};

Atomic atomic_in(Lowering& code) {
  using enum spv::Op;
  const spv::Op op = code.op();
  if (op == OpAtomicLoad) return {AtomicKind::load};
  if (op == OpAtomicStore) return {AtomicKind::exchange, code.terms(4)};
  if (op == OpAtomicExchange) return {AtomicKind::exchange, code.terms(6)};
  if (op == OpAtomicCompareExchange)
    return {AtomicKind::compare_exchange, code.terms(7), code.term(8)};
  if (op == OpAtomicIIncrement || op == OpAtomicIDecrement)
    return {AtomicKind::combine, {code.constant(1)}};
  // This is how GLSL loads atomically without an extension.
  if (is_one_of(op, {OpAtomicIAdd, OpAtomicOr}) && code.known(code.term(6)) == 0)
    return {AtomicKind::load};
  return {AtomicKind::combine, code.terms(6)};
}

void lower_atomic(Lowering& code) {
  const std::size_t first = code.op() == spv::OpAtomicStore ? 1 : 3;
  const Pointer pointer = code.pointer(first);
  if (pointer.first != 0) refuse_malformed();
  const Atomic atomic = atomic_in(code);
  add_fence(code, first + 1);
  if (pointer.regions.count == 0 || code.program.regions[pointer.regions.first].buffer != nullptr)
    code.program.has_buffer_atomics = true;
  if (atomic.kind == AtomicKind::compare_exchange &&
      code.last_loads.contains(pointer.regions.first))
    code.program.steps.at(code.last_loads[pointer.regions.first]).given[1] =
        static_cast<std::uint64_t>(LoadKind::first_guess);

  const Operation* combine = combination_of(code.op());
  Terms results;
  for (const Scalar scalar : code.scalars_of(pointer.pointee)) {
    note_access(code, pointer.regions, scalar, atomic.kind != AtomicKind::load);
    const Step step{
        .run = is_within_workgroup(code.number(first + 1)) ? run_narrow_atomic : run_atomic,
        .apply = combine != nullptr ? combine->apply : nullptr,
        .given = {pointer.offset + results.size() * scalar.bytes(),
                  static_cast<std::uint64_t>(atomic.kind)},
        .role = Step::Role::effect,
        .is_unordered = true};
    // The step's own arithmetic takes its width from the first operand.
    results.push_back(code.compute(step, scalar, pointer.address.as(scalar),
                                   atomic.values.at(results.size()), atomic.comparator));
  }
  if (code.op() != spv::OpAtomicStore) code.define(results);
}

}  // namespace

bool lower_synchronisation(Lowering& code) {
  const spv::Op op = code.op();
  if (op == spv::OpControlBarrier) {
    lower_barrier(code);
  } else if (op == spv::OpMemoryBarrier) {
    add_fence(code, 1);
  } else if (combination_of(op) != nullptr ||
             (op >= spv::OpAtomicLoad && op <= spv::OpAtomicCompareExchange)) {
    lower_atomic(code);
  } else {
    return false;
  }
  return true;
}

}  // namespace vkdrift::interpreter
