#include <fmt/core.h>

#include <cmath>

#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string scatter_nd(const std::string& indices, const std::string& updates, const Shape& shape) {
  return fmt::format(
      R"("op": "scatter_nd", "inputs": {{"indices": {}, "updates": {}}}, "attrs": {{"shape": {}}})",
      indices, updates, format_shape(shape));
}

std::string sparse_to_dense(const std::string& indices, const std::string& values,
                            std::string_view fallback, const Shape& shape) {
  return fmt::format(R"("op": "sparse_to_dense", "attrs": {{"shape": {}}},
                        "inputs": {{"indices": {}, "values": {}, "default": {}}})",
                     format_shape(shape), indices, values,
                     tensor_json("f32", {}, fmt::format(R"("fill": {})", fallback)));
}

std::vector<std::string> pass_labels(const std::string& members, const std::string& precision) {
  const auto cases = load_config(config_of(members));
  const auto trials = expand_trials(cases, {.precisions = {precision}, .variants = {"cas"}});
  std::vector<std::string> labels;
  for (const Pass& pass : plan_of(trials[0], {}).passes) labels.push_back(pass.label);
  return labels;
}

TEST_CASE("scatter_nd adds duplicate slices") {
  check_all_give(scatter_nd(tensor_json("i32", {3, 1}, R"("data": [2, 0, 2])"),
                            tensor_json("f32", {3, 2}, R"("data": [1, 2, 3, 4, 5, 6])"), {3, 2}),
                 {3, 4, 0, 0, 6, 8}, every_precision);
}

TEST_CASE("the integer add and the CAS loop both wrap") {
  const std::string members =
      scatter_nd(tensor_json("i32", {3}, R"("data": [1, 1, 0])"),
                 tensor_json("i32", {3}, R"("data": [2147483647, 2, 16777217])"), {2});
  check_all_give(members, {16777217, -2147483647}, {.variants = {"atomic-i32", "cas", "gather"}});
}

TEST_CASE("the default is never part of a sum, even when it is infinite") {
  const std::string members =
      sparse_to_dense(tensor_json("i32", {3}, R"("data": [3, 0, 3])"),
                      tensor_json("f32", {}, R"("fill": 2.5)"), R"("-inf")", {4});
  check_all_give(members, {2.5, -HUGE_VAL, -HUGE_VAL, 5}, every_precision);
  CHECK(pass_labels(members, "f32") ==
        std::vector<std::string>{"tile default", "clear default", "cas add"});
  CHECK(pass_labels(members, "f16-storage").back() == "narrow");
}

TEST_CASE("a single update is stored, with nothing to clear or add") {
  const std::string members = sparse_to_dense(tensor_json("i32", {}, R"("fill": 1)"),
                                              tensor_json("f32", {}, R"("fill": 7)"), "-1", {3, 2});
  check_all_give(members, {-1, -1, 7, 7, -1, -1}, every_precision);
  CHECK(pass_labels(members, "f16-storage") == std::vector<std::string>{"tile default", "store"});
}

TEST_CASE("no update is lost among many on one slot, past lavapipe's loop budget too") {
  check_all_give(scatter_nd(tensor_json("i32", {70001, 2}, R"("fill": 1)"),
                            tensor_json("f32", {70001}, R"("fill": 1)"), {2, 2}),
                 {0, 0, 0, 70001});
}

TEST_CASE("private copies are summed in stages, and decline a target beyond shared memory") {
  constexpr std::size_t updates = 16384 * 33 + 5;
  const auto members = [](std::size_t slots) {
    return scatter_nd(tensor_json("i32", {updates}, R"("fill": 2)"),
                      tensor_json("f32", {updates}, R"("fill": 1)"), {slots});
  };
  check_all_give(members(3), {0, 0, updates}, {.variants = {"private"}});
  const auto cases = load_config(config_of(members(4097)));
  for (const Trial& trial : expand_trials(cases, {.variants = {"private"}})) {
    CHECK(std::holds_alternative<Declined>(plan_for(trial, {.backend = trial.backend})) ==
          (trial.backend == BackendKind::vulkan));
  }
}

TEST_CASE("half storage keeps its totals in f32, and half arithmetic does not") {
  const std::string members = scatter_nd(tensor_json("i32", {3000}, R"("fill": 1)"),
                                         tensor_json("f32", {3000}, R"("fill": 1)"), {2});
  check_all_give(members, {0, 3000}, {.precisions = {"f16-storage"}});
  for (const Evaluation& one :
       evaluate_case(members, {.precisions = {"f16"}, .variants = {"cas"}})) {
    CHECK(values_of(one.outputs.at(0)) == std::vector<double>{0, 2048});
    CHECK(one.row.status == Status::fail);
  }
}

TEST_CASE("gather gives the same bits on both back ends") {
  const auto rows =
      evaluate_case(scatter_nd(tensor_json("i32", {20000}, R"("random": {"low": 0, "high": 9})"),
                               tensor_json("f32", {20000}, R"("random": {})"), {9}),
                    {.variants = {"gather"}});
  REQUIRE(rows.size() == 2);
  CHECK(values_of(rows[0].outputs.at(0)) == values_of(rows[1].outputs.at(0)));
}

TEST_CASE("gather declines what would take minutes") {
  const std::string members = scatter_nd(tensor_json("i32", {1 << 20}, R"("fill": 0)"),
                                         tensor_json("f32", {1 << 20}, R"("fill": 1)"), {1 << 22});
  for (const Evaluation& one : evaluate_case(members, {.variants = {"gather"}})) {
    CHECK(one.row.status == Status::skipped);
    CHECK_CONTAINS(one.row.reason, "too slow");
  }
}

TEST_CASE("an atomic of the other dtype is left out, or skipped if it is named") {
  const std::string members = scatter_nd(tensor_json("i32", {2}, R"("fill": 0)"),
                                         tensor_json("f32", {2}, R"("fill": 1)"), {1});
  for (const Evaluation& one : evaluate_case(members)) CHECK(one.row.variant != "atomic-i32");
  const Row named = evaluate_case(members, {.variants = {"atomic-i32"}})[0].row;
  CHECK(named.status == Status::skipped);
  CHECK_CONTAINS(named.reason, "only to i32");
}

}  // namespace
}  // namespace vkdrift::test
