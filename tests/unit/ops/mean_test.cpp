#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "kernels/ops/reduce/geometry.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string mean_of(const std::string& x, std::string_view attrs = "") {
  return fmt::format(R"("op": "mean", "inputs": {{"x": {}}}, "attrs": {{{}}})", x, attrs);
}

std::string mean_of_ones(std::size_t length) {
  return mean_of(tensor_json("f32", {length}, R"("fill": 1)"));
}

TEST_CASE("stages take the smallest divisor from the square root on") {
  CHECK(staged_window(30) == 30);
  CHECK(staged_window(70000) == 280);
  CHECK(staged_window(250) == 25);
  CHECK(staged_window(1000000) == 1000);
  CHECK(staged_window(1000003) == 1001);
}

TEST_CASE("half storage turns unfused's large divisor into infinity, and spares fused") {
  for (const std::size_t length : {70000, 1000000}) {
    for (const Evaluation& one :
         evaluate_case(mean_of_ones(length), {.precisions = {"f32", "f16-storage"}})) {
      INFO(one.row.id, " of ", length);
      const double got = one.outputs.at(0).get(0);
      if (one.row.variant == "unfused" && one.row.precision == "f16-storage") {
        CHECK(got == 0);
        CHECK(one.row.status == Status::fail);
      } else {
        CHECK(std::abs(got - 1) < (one.row.precision == "f32" ? 1e-5 : 0.015));
        check_passes(one.row);
      }
    }
  }
}

TEST_CASE("the staged means of ones are those of TensorFlow.js") {
  const std::vector<std::string> staged{"unfused", "fused"};
  check_all_give(mean_of_ones(70000), {1.0000004F}, {.variants = staged});
  check_all_give(mean_of_ones(1000000), {0.9999968F}, {.variants = staged});
  check_all_give(mean_of_ones(65504), {0.99951171875},
                 {.precisions = {"f16-storage"}, .variants = {"unfused"}});
}

TEST_CASE("a long prime length is right, with equal terms and with random ones") {
  for (const char* values : {R"("fill": 0.1)", R"("random": {"low": 0, "high": 1})"}) {
    for (const std::size_t length : {65537, 1000003, 2 * 500009}) {
      check_all_pass(mean_of(tensor_json("f32", {length}, values)));
    }
  }
}

TEST_CASE("any axes reduce") {
  const std::string x = tensor_json("i32", {2, 2, 2}, R"("data": [1, 2, 3, 4, 5, 6, 7, 8])");
  check_all_give(mean_of(x), {4.5});
  check_all_give(mean_of(x, R"("axis": 0)"), {3, 4, 5, 6});
  check_all_give(mean_of(x, R"("axis": -2)"), {2, 3, 6, 7});
  check_all_give(mean_of(x, R"("axis": [2, 0])"), {3.5, 5.5});
  check_all_give(mean_of(x, R"("axis": [])"), {1, 2, 3, 4, 5, 6, 7, 8});
  const auto kept = load_config(config_of(mean_of(x, R"("axis": [0, 2], "keep_dims": true)")));
  CHECK(kept[0].problem.output() == TensorType{DType::f32, {1, 2, 1}});
}

TEST_CASE("the mean of nothing is NaN, and that of huge values is finite") {
  check_all_give(mean_of(tensor_json("f32", {2, 0}, R"("data": [])"), R"("axis": 1)"), {NAN, NAN});
  check_all_give(mean_of(tensor_json("f32", {256}, R"("fill": "0x1p127")")), {0x1p127});
  check_all_give(mean_of(tensor_json("f32", {256}, R"("fill": 32768)")), {32768},
                 {.precisions = {"f16-storage", "f16"}});
}

TEST_CASE("integers beyond half overflow half stages, but not the tuned variants' f32 totals") {
  const std::string x =
      tensor_json("i32", {2, 25},
                  R"("data": [)" + fmt::format("{},{}]", fmt::join(std::vector(25, 1 << 30), ","),
                                               fmt::join(std::vector(25, -(1 << 30)), ",")));
  for (const Evaluation& one : evaluate_case(mean_of(x), {.precisions = {"f16-storage"}})) {
    CHECK(one.row.status == (one.row.variant.ends_with("fused") ? Status::fail : Status::pass));
  }
  check_all_give(mean_of(tensor_json("i32", {4}, R"("fill": 2147483647)")), {0x1p31});
}

TEST_CASE("the bound admits half underflow, but not a mean that it swallows") {
  check_all_pass(
      mean_of(tensor_json("f32", {70000}, R"("random": {"dist": "normal", "mean": 0.09})")),
      {.precisions = {"f16"}, .variants = {"fused", "subgroup"}});
  const std::string tiny = mean_of(tensor_json("f32", {1000000}, R"("fill": 5e-5)"));
  for (const Evaluation& one : evaluate_case(tiny, {.precisions = {"f16-storage"}})) {
    // The quotients are all 0, and the first stage's sums round from 0.84 subnormals to 1.
    CHECK_MESSAGE((one.row.status == Status::fail) == one.row.variant.ends_with("fused"),
                  one.row.id);
  }
}

TEST_CASE("the bound catches a loss of 0.1% of a million terms") {
  const std::string terms = tensor_json("f32", {1000000}, R"("random": {"low": 0, "high": 1})");
  const std::string scatter = fmt::format(
      R"("op": "scatter_nd", "attrs": {{"shape": [1]}}, "inputs": {{"updates": {}, "indices": {}}})",
      terms, tensor_json("i32", {1000000}, R"("fill": 0)"));
  for (const std::string& members : {mean_of(terms), scatter}) {
    const Evaluation sound = std::move(evaluate_case(members, {.backends = {"cpu"}}).back());
    check_passes(sound.row);
    Tensor lossy = sound.outputs.at(0).clone();
    lossy.set(0, lossy.get(0) * 0.999);
    const auto cases = load_config(config_of(members));
    CHECK(Workload(expand_trials(cases, {})[0], pool()).check(lossy).mismatches == 1);
  }
}

}  // namespace
}  // namespace vkdrift::test
