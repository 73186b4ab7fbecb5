#include <fmt/format.h>
#include <cmath>
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string matmul(const std::string& a, const std::string& b, std::string_view attrs = "",
                   const std::string& bias = "") {
  return fmt::format(R"("op": "matmul", "inputs": {{"a": {}, "b": {}{}}}, "attrs": {{{}}})", a, b,
                     bias.empty() ? "" : R"(, "bias": )" + bias, attrs);
}

std::string positive(const Shape& shape) {
  return tensor_json("f32", shape,
                     fmt::format(R"("random": {{"low": 0, "high": 1, "seed": {}}})", shape.back()));
}

TEST_CASE("transposes, bias and activation apply in that order") {
  const std::string a = tensor_json("f32", {2, 2}, R"("data": [1, 2, 3, 4])");
  const std::string b = tensor_json("f32", {2, 2}, R"("data": [1, -1, 0, 2])");
  const std::string bias = tensor_json("f32", {2}, R"("data": [-2, 2])");
  check_all_give(matmul(a, b), {1, 3, 3, 5}, every_precision);
  check_all_give(matmul(a, b, R"("transpose_a": true)"), {1, 5, 2, 6});
  check_all_give(matmul(a, b, R"("transpose_b": true)"), {-1, 4, -1, 8});
  check_all_give(matmul(a, b, R"("activation": "relu")", bias), {0, 5, 1, 7});
  check_all_give(matmul(a, b, R"("activation": "relu6")", bias), {0, 5, 1, 6}, every_precision);
}

TEST_CASE("a product of no terms is the bias") {
  check_all_give(
      matmul(positive({2, 0}), positive({0, 1}), "", tensor_json("f32", {}, R"("fill": 3)")),
      {3, 3});
  check_all_give(matmul(positive({0, 3}), positive({3, 2})), {});
}

TEST_CASE("NaN passes an activation, and stays in its own row") {
  const std::string a =
      tensor_json("f32", {3, 3}, R"("data": [1, 1, 1, "nan", 1, 1, 1, 1, "inf"])");
  check_all_give(matmul(a, tensor_json("f32", {3, 1}, R"("fill": 1)"), R"("activation": "relu6")"),
                 {3, NAN, 6}, every_precision);
}

TEST_CASE("a flushed input is counted, even where it turns infinity into NaN") {
  const std::string x = tensor_json("f32", {1, 2}, R"("data": [1e-40, "inf"])");
  for (const std::string& members : {matmul(x, tensor_json("f32", {2, 1}, R"("data": ["inf", 1])")),
                                     fmt::format(R"("op": "prod", "inputs": {{"x": {}}})", x)}) {
    const auto cases = load_config(config_of(members));
    const Workload workload(expand_trials(cases, {}).front(), pool());
    Tensor output(cases.front().problem.output());
    output.set(0, NAN);
    CHECK(workload.check(output).flushed == 1);
    CHECK(workload.check(output).mismatches == 0);
    output.set(0, 0);
    CHECK(workload.check(output).mismatches == 1);
  }
}

TEST_CASE("operands that do not fit are refused") {
  const auto refusal = [](const std::string& members) {
    return message_of<UsageError>([&] { load_config(config_of(members)); });
  };
  CHECK_CONTAINS(refusal(matmul(positive({3}), positive({3, 2}))), "inputs.a");
  CHECK_CONTAINS(refusal(matmul(positive({2, 3}), positive({4, 2}))), "inputs.b");
  CHECK_CONTAINS(refusal(matmul(positive({2, 2, 3}), positive({3, 3, 2}))), "inputs.b");
  CHECK_CONTAINS(refusal(matmul(positive({2, 3}), positive({3, 2}), "", positive({3}))),
                 "inputs.bias");
}

TEST_CASE("a long prime sum outlasts no loop budget") {
  check_all_pass(matmul(positive({2, 33003}), positive({33003, 3})));
}

TEST_CASE("the CPU's blocks meet at their edges") {
  check_all_pass(matmul(positive({2, 203, 521}), positive({521, 277})),
                 {.backends = {"cpu"}, .variants = {"tiled-vec4", "split-k"}});
}

TEST_CASE("matmuls run past 65535 workgroups") {
  check_all_pass(matmul(positive({65537, 1, 3}), positive({3, 2})) +
                 R"(, "backends": ["vulkan"], "variants": [
      {"name": "naive", "params": {"workgroup_size": 1}}, {"name": "reduce", "params": {"workgroup_size": 2}},
      {"name": "vector-matrix", "params": {"workgroup_size": 2}},
      {"name": "tiled", "params": {"tile_m": 4, "tile_n": 4, "tile_k": 4}},
      {"name": "split-k", "params": {"tile_m": 4, "tile_n": 4, "tile_k": 4}}])");
}

TEST_CASE("a half accumulator stalls at 2048, and the verdict says so") {
  const std::string members =
      matmul(tensor_json("f32", {1, 32768}, R"("fill": 1)"),
             tensor_json("f32", {32768, 1}, R"("fill": 1)")) +
      R"(, "variants": [{"name": "naive", "params": {"accumulator": ["f32", "f16"]}}])";
  for (const Evaluation& one : evaluate_case(members, every_precision)) {
    INFO(one.row.id);
    const bool is_half = one.row.id.ends_with("accumulator=f16");
    // A driver may split the sum into a few totals, each of which stalls.
    const double got = one.outputs.at(0).get(0);
    CHECK((is_half ? got <= 4 * 2048 : got == 32768));
    CHECK(one.row.status == (is_half ? Status::fail : Status::pass));
  }
}

TEST_CASE("prefetched tiles meet at their edges, with vector loads and without") {
  for (const std::size_t odd : {0, 1}) {
    check_all_pass(matmul(positive({2, 133, 36 + odd}), positive({36 + odd, 140 + odd})),
                   {.backends = {"vulkan"}, .variants = {"prefetch"}});
  }
}

TEST_CASE("cooperative matrices multiply any shape") {
  const std::string small_tiles = R"(, "variants": [{"name": "cooperative", "params": {
      "tile_m": 32, "tile_n": 48, "tile_k": 16, "matrices_m": 2, "matrices_n": 1}}])";
  const std::string spoiled = tensor_json("f32", {2, 3}, R"("data": [1, 2, 3, 4, 5, "inf"])");
  const std::vector<std::string> cases{
      matmul(positive({130, 40}), positive({40, 136})) + R"(, "variants": ["cooperative"])",
      matmul(positive({2, 35, 19}), positive({19, 53}), R"("activation": "relu6")",
             positive({53})) +
          small_tiles,
      matmul(positive({24, 33}), positive({3, 56, 24}),
             R"("transpose_a": true, "transpose_b": true)") +
          small_tiles,
      matmul(positive({2, 0}), positive({0, 8}), "", positive({8})) + small_tiles,
      matmul(positive({2, 100003}), positive({100003, 3})) + small_tiles,
      matmul(spoiled, positive({3, 2})) + small_tiles};
  for (const std::string& members : cases) check_matrices_pass(members);
}

TEST_CASE("cooperative matrices run only when named, and say what they need") {
  const std::string members = matmul(positive({4, 4}), positive({4, 4}));
  const auto cases = load_config(config_of(members));
  for (const Trial& trial : expand_trials(cases, every_precision))
    CHECK(trial.variant->name != "cooperative");
  const auto rows = evaluate_case(members, {.variants = {"cooperative"}});
  REQUIRE(rows.size() == 2);
  CHECK_CONTAINS(rows[0].row.reason, "f16-storage");
  CHECK_CONTAINS(rows[1].row.reason, "no matrix unit");
}

TEST_CASE("tiles that do not fit together are skipped with the rule") {
  const auto rows = evaluate_case(matmul(positive({4, 4}), positive({4, 4})) +
                                  R"(, "variants": [{"name": "tiled", "params": {"tile_m": 6}}])");
  CHECK(rows.front().row.status == Status::skipped);
  CHECK_CONTAINS(rows.front().row.reason, "multiples of 4");
}

}  // namespace
}  // namespace vkdrift::test
