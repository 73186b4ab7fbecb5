#include <algorithm>
#include "cmd/outcome.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string squared_twos(std::string_view add, std::string_view matmul = "packed") {
  return fmt::format(
      R"("inputs": {{"x": {{"dtype": "f32", "shape": [3, 3], "fill": 1}}, "one": {{"dtype": "f32", "shape": [], "fill": 1}}}}, "steps": [
      {{"name": "twos", "op": "add", "inputs": {{"a": "x", "b": "one"}}, "variant": "{}"}},
      {{"name": "product", "op": "matmul", "inputs": {{"a": "twos", "b": "twos"}}, "variant": "{}"}}])",
      add, matmul);
}

TEST_CASE("a matmul that trusts its padding gives 13 for 12 after an add that dirties it") {
  for (const Evaluation& one : evaluate_case(squared_twos("dirty-padding"), every_precision)) {
    CHECK(one.row.status == Status::fail);
    CHECK(values_of(one.outputs.at(0)) == std::vector(9, 13.0));
  }
  for (const std::string& sound :
       {squared_twos("packed"), squared_twos("vec4"), squared_twos("dirty-padding", "naive")})
    check_all_give(sound, std::vector(9, 12.0));
}

TEST_CASE("tensors stay packed between packed steps") {
  const auto cases = load_config(config_of(squared_twos("packed")));
  std::vector<std::string> timed;
  const Plan plan = plan_of(expand_trials(cases, {}).front(), {});
  for (const Pass& pass : plan.passes) {
    if (pass.phase == Phase::op) timed.push_back(pass.label);
  }
  CHECK(timed == std::vector<std::string>{"twos: add", "product: multiply"});
  CHECK(plan.passes.size() == 5);
}

std::string block_with(std::string_view norm) {
  return fmt::format(R"("inputs": {{"x": {}, "w": {}}}, "steps": [
      {{"name": "normed", "op": "layer_norm", "inputs": {{"x": "x"}}, "variant": "{}"}},
      {{"name": "mixed", "op": "matmul", "inputs": {{"a": "normed", "b": "w"}}}},
      {{"name": "active", "op": "gelu", "inputs": {{"x": "mixed"}}}},
      {{"name": "residual", "op": "add", "inputs": {{"a": "active", "b": "normed"}}, "variant": "packed"}},
      {{"name": "shares", "op": "softmax", "inputs": {{"x": "residual"}}}}])",
                     tensor_json("f32", {17, 33}, R"("random": {"dist": "normal", "mean": 1000})"),
                     tensor_json("f32", {33, 33}, R"("random": {"dist": "normal", "std": 0.2})"),
                     norm);
}

TEST_CASE("a chain's bound carries each step's error on, and still catches a faulty first step") {
  for (std::int64_t seed = 0; seed < 5; ++seed)
    check_all_pass(block_with("tree"), {.precisions = {"f32", "f16-storage"}, .seed = seed});
  for (const Evaluation& one : evaluate_case(block_with("one-pass")))
    CHECK(one.row.status == Status::fail);
}

TEST_CASE("a chain's mistakes are named") {
  const auto mistake = [](std::string_view from, std::string_view to) {
    std::string members = squared_twos("packed");
    members.replace(members.find(from), from.size(), to);
    return message_of<UsageError>([&] { load_config(config_of(members)); });
  };
  CHECK_CONTAINS(mistake(R"("a": "x")", R"("a": "product")"),
                 "steps[0].inputs.a: unknown tensor or earlier step 'product'");
  CHECK_CONTAINS(mistake(R"("name": "twos")", R"("name": "x")"), "has this name");
  CHECK_CONTAINS(mistake(R"("b": "one")", R"("b": "x")"), "inputs.one: no step reads it");
  CHECK_CONTAINS(mistake("[3, 3]", "[3, 4]"), "steps[1].inputs");
  CHECK_CONTAINS(mistake(R"("steps")", R"("op": "add", "steps")"), R"(does not go with "steps")");
}

}  // namespace
}  // namespace vkdrift::test
