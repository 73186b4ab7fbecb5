#include <fmt/format.h>
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string reshape(const Shape& from, const Shape& to) {
  return fmt::format(R"("op": "reshape", "inputs": {{"x": {}}}, "attrs": {{"shape": {}}},
      "variants": [{{"name": "packed", "params": {{"storage": ["buffer", "image"]}}}}])",
                     tensor_json("f32", from, R"("random": {"dist": "special"})"),
                     format_shape(to));
}

Plan image_plan(const std::string& members, const Limits& limits) {
  const auto cases = load_config(config_of(members));
  return plan_of(expand_trials(cases, {.filters = {"*/vulkan/*storage=image"}}).front(), limits);
}

TEST_CASE("a packed reshape is free exactly where the texels stay in place") {
  const auto is_free = [](const Shape& from, const Shape& to) {
    check_all_pass(reshape(from, to), every_precision);
    return !image_plan(reshape(from, to), {}).has(Phase::op);
  };
  CHECK(is_free({6, 3, 5}, {2, 3, 3, 5}));
  CHECK(is_free({2, 4, 5}, {8, 5}));
  CHECK(is_free({7}, {1, 7}));
  CHECK(is_free({}, {1, 1}));
  CHECK(!is_free({2, 3, 5}, {6, 5}));
  CHECK(!is_free({4, 6}, {6, 4}));
  CHECK(!is_free({4, 6}, {24}));
}

TEST_CASE("an image folds to the device's limit") {
  const std::size_t length = 2 * backend(BackendKind::vulkan).limits().max_image_size + 3;
  check_all_pass(reshape({length}, {length, 1}), every_precision);
  const Plan plan = image_plan(reshape({1001}, {1001, 1}), {.max_image_size = 32});
  std::size_t images = 0;
  for (const Allocation& buffer : plan.allocations) {
    if (!buffer.image) continue;
    ++images;
    CHECK(std::max(buffer.image->width, buffer.image->height) <= 32);
    CHECK(buffer.image->width * buffer.image->height >= 501);
  }
  CHECK(images == 2);
}

TEST_CASE("a half image rounds to nearest and overflows, whatever the driver's stores do") {
  const std::string members =
      fmt::format(R"("op": "mul", "inputs": {{"a": {}, "b": {}}},
      "variants": [{{"name": "packed", "params": {{"storage": "image"}}}}])",
                  tensor_json("f32", {3}, R"("data": [1025, 60000, "0x1p-14"])"),
                  tensor_json("f32", {3}, R"("data": [3, 2, "0x1.8p-10"])"));
  check_all_give(members, {3076, HUGE_VAL, 0x1p-23}, {.precisions = {"f16-storage"}});
}

}  // namespace
}  // namespace vkdrift::test
