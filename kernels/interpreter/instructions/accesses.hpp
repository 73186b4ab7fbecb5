#pragma once

#include "kernels/interpreter/workgroup.hpp"

namespace vkdrift::interpreter {

// The steps that reach memory. The first operand is an address, and given[0] is added to it.

enum class LoadKind : std::uint8_t {
  plain,
  first_guess,  ///< of a compare-and-swap loop, which counts as atomic
  // glslang loads both sides of `c ? a : b` where they are variables. The second operand is `c`,
  // and only the side that it picks can race.
  if_true,
  if_false
};
/// given[1] is its LoadKind.
void run_load(Subgroup& lanes, const Step& step);
void run_store(Subgroup& lanes, const Step& step);

enum class AtomicKind : std::uint8_t { load, exchange, compare_exchange, combine };
/// given[1] is its AtomicKind. The other operands are the value and the comparator.
void run_atomic(Subgroup& lanes, const Step& step);
/// One whose scope is no more than its workgroup.
void run_narrow_atomic(Subgroup& lanes, const Step& step);

// Likewise for a local variable, where addresses count slots. The third operand, or the result of
// a store, is its first slot. given[1] has its extent, with its name above that.

void run_local_load(Subgroup& lanes, const Step& step);
/// The third operand is the condition of a branch that has chosen it.
void run_local_store(Subgroup& lanes, const Step& step);

}  // namespace vkdrift::interpreter
