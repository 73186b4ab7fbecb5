#include "kernels/shader/reflection.hpp"

#include "kernels/shader/instructions.hpp"

namespace vkdrift {

namespace {

void tally(spv::Op op, SpirvStatistics& statistics) {
  const auto count = [op](std::size_t& total, std::initializer_list<spv::Op> ops) {
    total += std::ranges::count(ops, op);
  };
  const auto count_range = [op](std::size_t& total, spv::Op first, spv::Op last) {
    if (op >= first && op <= last) ++total;
  };
  ++statistics.instructions;
  count(statistics.arithmetic, {spv::OpExtInst});
  count_range(statistics.arithmetic, spv::OpConvertFToU, spv::OpBitCount);
  count_range(statistics.divisions, spv::OpUDiv, spv::OpFMod);
  count(statistics.loads, {spv::OpLoad, spv::OpImageFetch, spv::OpImageRead});
  count(statistics.stores, {spv::OpStore, spv::OpImageWrite});
  count(statistics.atomics, {spv::OpAtomicFAddEXT});
  count_range(statistics.atomics, spv::OpAtomicLoad, spv::OpAtomicXor);
  count(statistics.branches, {spv::OpBranchConditional, spv::OpSwitch});
  count(statistics.loops, {spv::OpLoopMerge});
  count(statistics.barriers, {spv::OpControlBarrier});
}

}  // namespace

SpirvStatistics statistics_of(const Spirv& spirv) {
  SpirvStatistics statistics;
  bool in_functions = false;
  for_each_instruction(spirv, [&](spv::Op op, Instruction /*words*/) {
    in_functions = in_functions || op == spv::OpFunction;
    if (in_functions) tally(op, statistics);
  });
  return statistics;
}

}  // namespace vkdrift
