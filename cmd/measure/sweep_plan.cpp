#include "cmd/measure/timing.hpp"

#include <array>
#include <cstdint>
#include <numeric>
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/plan/builder.hpp"

namespace vkdrift {

namespace {

constexpr std::size_t words_per_line = 8;
constexpr std::size_t lines_per_invocation = 4;
constexpr std::size_t invocations_per_task = 256;

/// Independent chains fill the core, so that a busy sibling thread slows them as it does a kernel.
inline void stir(std::array<std::uint32_t, 8>& states) {
#pragma GCC unroll 8
  for (std::uint32_t& state : states) {
    state = (state ^ state >> 15U) + 0x2c1b3c6dU;
    // Keeps every compiler to the same scalar instructions.
    asm volatile("" : "+r"(state));
  }
}

HostCall sweep_call(std::size_t lines, std::size_t steps) {
  return [=](Tensors tensors, ThreadPool& pool) {
    const auto* source = tensors[0]->data<std::uint32_t>();
    auto* result = tensors[1]->data<std::uint32_t>();
    pool.for_ranges(tensors[1]->count(), invocations_per_task,
                    [&](std::size_t begin, std::size_t end) {
                      std::array<std::uint32_t, 8> states{1, 2, 3, 4, 5, 6, 7, 8};
                      for (std::size_t line = begin * lines_per_invocation;
                           line < std::min(end * lines_per_invocation, lines); ++line) {
                        states[0] += source[line * words_per_line];
                        for (std::size_t i = 0; i < steps; i += 2) stir(states);
                      }
                      result[begin] = std::accumulate(states.begin(), states.end(), 0U);
                    });
  };
}

}  // namespace

Plan sweep_plan(std::size_t bytes, std::size_t steps, const Limits& limits) {
  const std::size_t lines = ceil_div(bytes, words_per_line * sizeof(std::uint32_t));
  const std::size_t invocations = ceil_div(lines, lines_per_invocation);
  PlanBuilder plan(limits);
  const ViewId source = plan.scratch("source", {DType::i32, {lines * words_per_line}});
  plan.enter(Phase::pack);
  plan.zero("zero", source);
  plan.enter(Phase::op);
  const Launch launch{
      .shader = "measure/sweep.comp",
      .arithmetic = DType::i32,
      .invocations = invocations,
      .workgroup_size = 128,
      .arguments = {{"lines", lines}, {"invocations", invocations}, {"steps", steps}}};
  plan.add("sweep", {reading(source), writing(plan.output({DType::i32, {invocations}}))},
           {.vulkan = launch, .cpu = sweep_call(lines, steps)});
  return plan.finish();
}

}  // namespace vkdrift
