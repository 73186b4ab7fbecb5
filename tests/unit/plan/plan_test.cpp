#include "kernels/plan/plan.hpp"

#include "kernels/ops/layout/kernels.hpp"
#include "kernels/plan/hazards.hpp"
#include "kernels/plan/submissions.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TensorType floats(std::size_t count) { return {DType::f32, {count}}; }

TEST_CASE("a plan must not write an input, read garbage or leave its output unwritten") {
  const auto fault = [](bool from_input, ViewId target) {
    PlanBuilder plan({});
    const ViewId input = plan.input("x", floats(4));
    const ViewId scratch = plan.scratch("scratch", floats(4));
    plan.output(floats(4));
    plan.add("copy", {reading(from_input ? input : scratch), writing(target)},
             copy_kernel(floats(4)));
    return message_of<std::logic_error>([&] { plan.finish(); });
  };
  CHECK_CONTAINS(fault(true, 0), "writes the input 'x'");
  CHECK_CONTAINS(fault(true, 1), "no pass writes the output");
  CHECK_CONTAINS(fault(false, 2), "reads 'scratch' before");
  CHECK(fault(true, 2).empty());
}

TEST_CASE("workgroups fold into two dimensions only past the limit") {
  const auto workgroups = [](std::size_t count) {
    PlanBuilder plan({.max_workgroups = 65535});
    plan.add("pass", {writing(plan.output(floats(1)))},
             {.vulkan = {.invocations = count, .workgroup_size = 1}});
    return std::get<Dispatch>(plan.finish().passes[0].work).workgroups;
  };
  CHECK(workgroups(65535) == std::array<std::size_t, 3>{65535, 1, 1});
  CHECK(workgroups(65537) == std::array<std::size_t, 3>{32769, 2, 1});
}

TEST_CASE("barriers go between dependent passes and nowhere else") {
  Plan plan;
  for (int i = 0; i < 5; ++i) plan.add({.type = floats(4)});
  const ViewId alias = plan.add({.type = floats(2)}, 2);
  HazardTracker hazards(plan);
  CHECK(!hazards.needs_barrier_before({.bindings = {reading(0), writing(1)}}));
  CHECK(!hazards.needs_barrier_before({.bindings = {reading(0), writing(2)}}));
  CHECK(hazards.needs_barrier_before({.bindings = {reading(1), writing(3)}}));
  CHECK(!hazards.needs_barrier_before({.bindings = {reading(2), writing(4)}}));
  CHECK(hazards.needs_barrier_before({.bindings = {writing(2)}}));
  CHECK(hazards.needs_barrier_before({.bindings = {updating(2)}}));
  CHECK(hazards.needs_barrier_before({.bindings = {reading(alias)}}));
}

TEST_CASE("half storage takes half the bytes, and packing pads odd extents") {
  Plan plan;
  CHECK(plan.allocation_of(plan.add({.type = {DType::f16, {8, 8}}})).padded_size() == 128);
  const ViewId packed =
      plan.add({.type = {DType::f32, {2, 3, 5}}, .layout = Layout::blocks_of_2x2()});
  CHECK(plan.allocation_of(packed).padded_size() == 2 * 2 * 3 * 16);
}

TEST_CASE("a batch is cut into submissions that no watchdog ends") {
  using Submissions = std::vector<std::vector<std::size_t>>;
  const Plan plan{.passes = {{.phase = Phase::pack}, {}, {}}};
  CHECK(submissions_of(plan, Phase::op, 2, {}) == Submissions{{1, 2, 1, 2}});
  CHECK(submissions_of(plan, Phase::op, 2, std::array{9.0, 0.1, 0.25}) ==
        Submissions{{1, 2, 1}, {2}});
  CHECK(submissions_of(plan, std::nullopt, 1, std::array{9.0, 0.1, 0.25}) ==
        Submissions{{0}, {1, 2}});
}

}  // namespace
}  // namespace vkdrift::test
