#include <cmath>

#include "kernels/ops/layout/kernels.hpp"
#include "kernels/plan/builder.hpp"
#include "kernels/tensor/packed_layout.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

using Values = std::vector<double>;

NamedTensors counting(const TensorType& type) {
  NamedTensors inputs;
  inputs.emplace("x", generate_tensor(type, [](std::size_t i) { return static_cast<double>(i); }));
  return inputs;
}

TEST_CASE("2x2 blocks are two packs, and lie where the kernels look for them") {
  for (const Shape& shape : {Shape{}, {5}, {1, 1}, {3, 4}, {2, 3, 5}, {2, 0, 3}}) {
    const Places places(shape, Layout::blocks_of_2x2());
    const PackedLayout blocks(shape);
    CHECK(places.end() == blocks.texel_count() * PackedLayout::lanes);
    for (std::size_t i = 0; i < element_count(shape); ++i)
      CHECK(places.of_element(i) == blocks.lane_of(i));
  }
}

TEST_CASE("packing an outer axis makes it the last") {
  const Places places({6, 3, 5}, {.packs = {{2, 4}}});
  CHECK(places.end() == 2 * 3 * 5 * 4);
  // The element [5, 1, 2] is at [1, 1, 2, 1] of [2, 3, 5, 4].
  CHECK(places.of_element(5 * 15 + 1 * 5 + 2) == 60 + 20 + 8 + 1);
}

TEST_CASE("an input is uploaded to its places, with poison in its gaps and spare lanes") {
  for (const BackendKind kind : all_backends) {
    const TensorType type{DType::f32, {3}};
    PlanBuilder builder(backend(kind).limits());
    const ViewId x = builder.view({"x", Role::input, type, {{{0, 2}}, {3, 1}, 1}});
    const TensorType whole{DType::f32, {6}};
    builder.add("copy", {reading(x), writing(builder.output(whole))}, convert_kernel(whole));
    const Plan plan = builder.finish();
    const auto execution = backend(kind).prepare(plan, counting(type));
    CHECK(values_of(execution->read(x)) == Values{0, 1, 2});

    execution->run();
    Values seen = values_of(execution->read(plan.output()));
    std::ranges::replace_if(seen, [](double value) { return std::isnan(value); }, -1);
    CHECK(seen == Values{-1, 0, 1, -1, 2, -1});
    CHECK(!execution->first_change(x));

    execution->reset({.zones = Poison::highest});
    CHECK(execution->read_memory(x).get(3) > 1e38);
  }
  CHECK(take_validation_messages() == "");
}

TEST_CASE("a write to an output's gap is stray, and one to its spare lane is not") {
  for (const BackendKind kind : all_backends) {
    const auto strays = [&](const Layout& layout, std::size_t written) {
      PlanBuilder builder(backend(kind).limits());
      const ViewId y = builder.view({"output", Role::output, {DType::f32, {3}}, layout});
      builder.add("fill", {reading(builder.constant("one", DType::f32, 1)), writing(y)},
                  tile_kernel({DType::f32, {written}}));
      const Plan plan = builder.finish();
      const auto execution = backend(kind).prepare(plan, {});
      CHECK(execution->read(y).is_poison(2));
      execution->run();
      CHECK(values_of(execution->read(y)) == Values{1, 1, 1});
      const StrayWrites found = execution->stray_writes(y);
      return std::pair(found.count, found.first);
    };
    CHECK(strays({.packs = {{0, 4}}}, 4).first == 0);
    CHECK(strays({.strides = {2}}, 5) == std::pair<std::size_t, std::int64_t>(2, 1));
    CHECK(strays({.offset = 1}, 5) == std::pair<std::size_t, std::int64_t>(2, 0));
  }
}

TEST_CASE("views that overlap see each other's writes, and a reset restores the input") {
  for (const BackendKind kind : all_backends) {
    const TensorType type{DType::f32, {4}};
    PlanBuilder builder(backend(kind).limits());
    const ViewId x = builder.view({"x", Role::input, type, {.offset = 2}});
    const ViewId y = builder.view({"output", Role::output, type}, x);
    builder.add("fill", {reading(builder.constant("nine", DType::f32, 9)), writing(y)},
                tile_kernel(type));
    const Plan plan = builder.finish();
    const auto execution = backend(kind).prepare(plan, counting(type));
    CHECK(backend(kind).live_allocations() == 2);

    execution->run();
    CHECK(values_of(execution->read(x)) == Values{9, 9, 2, 3});
    CHECK(execution->first_change(x) == 0);
    CHECK(execution->stray_writes(y).count == 0);
    execution->reset({});
    CHECK(!execution->first_change(x));
    CHECK(execution->read(y).is_poison(1));
  }
}

}  // namespace
}  // namespace vkdrift::test
