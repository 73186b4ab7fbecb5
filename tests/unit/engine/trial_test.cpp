#include "cmd/engine/trial.hpp"

#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

using Ids = std::vector<std::string>;

Ids ids_of(const Selection& selection) {
  const auto cases = load_config(config_of(R"("op": "add", "inputs": {
      "a": {"dtype": "f32", "shape": [], "fill": 1}, "b": {"dtype": "f32", "shape": [], "fill": 1}},
      "variants": ["packed", {"name": "vec4", "params": {"workgroup_size": [64, 256], "vectors": 2}}])"));
  Ids ids;
  for (const Trial& trial : expand_trials(cases, selection)) ids.push_back(trial.id);
  return ids;
}

TEST_CASE("a sweep extends the id, and is one row on the CPU") {
  CHECK(ids_of({}) == Ids{"suite/case/vulkan/packed/f32",
                          "suite/case/vulkan/vec4/f32/vectors=2,workgroup_size=64",
                          "suite/case/vulkan/vec4/f32/vectors=2,workgroup_size=256",
                          "suite/case/cpu/packed/f32", "suite/case/cpu/vec4/f32"});
}

TEST_CASE("flags replace a case's lists, and filters pick among the rows") {
  CHECK(ids_of({.backends = {"cpu"}, .precisions = {"f16"}, .variants = {"unpacked", "fused"}}) ==
        Ids{"suite/case/cpu/unpacked/f16"});
  CHECK(ids_of({.backends = {"vulkan"}, .variants = {"vec4"}}).size() == 2);
  CHECK(ids_of({.filters = {"*=64", "*/cpu/p*"}}).size() == 2);
}

TEST_CASE("a selection that is wrong or leaves nothing is bad usage") {
  const auto refusal = [](const Selection& selection) {
    return message_of<UsageError>([&] { ids_of(selection); });
  };
  CHECK_CONTAINS(refusal({.backends = {"cuda"}}), "unknown --backend 'cuda'");
  CHECK_CONTAINS(refusal({.precisions = {"f17"}}), "did you mean 'f16'?");
  CHECK(ids_of({.precisions = {"fp16"}}) == ids_of({.precisions = {"f16"}}));
  CHECK_CONTAINS(refusal({.variants = {"vec5"}}), "did you mean 'vec4'?");
  CHECK_CONTAINS(refusal({.variants = {"fused"}}), "no case's op");
  CHECK_CONTAINS(refusal({.filters = {"packed"}}), "suite/case/vulkan/packed/f32");
}

TEST_CASE("another seed makes other inputs, for which an expected tensor no longer holds") {
  const std::string members = R"("op": "mean", "expected": {"dtype": "f32", "shape": [], "fill": 9},
      "inputs": {"x": {"dtype": "f32", "shape": [4], "random": {}}})";
  CHECK(evaluate_case(members)[0].row.status == Status::fail);
  CHECK(evaluate_case(members, {.seed = 1})[0].row.status == Status::pass);
}

}  // namespace
}  // namespace vkdrift::test
