#include <fmt/format.h>
#include <cmath>
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string reduce(std::string_view op, const std::string& x, std::string_view attrs = "") {
  return fmt::format(R"("op": "{}", "inputs": {{"x": {}}}, "attrs": {{{}}})", op, x, attrs);
}

std::string vector_of(std::string_view dtype, const std::vector<std::string>& values) {
  return tensor_json(dtype, {values.size()},
                     fmt::format(R"("data": [{}])", fmt::join(values, ",")));
}

TEST_CASE("an empty reduction gives the identity, and a scalar itself") {
  const std::string none = tensor_json("f32", {0}, R"("data": [])");
  check_all_give(reduce("sum", none), {0}, every_precision);
  check_all_give(reduce("prod", none), {1}, every_precision);
  check_all_give(reduce("min", none), {HUGE_VAL}, every_precision);
  check_all_give(reduce("max", vector_of("i32", {})), {INT32_MIN});
  check_all_give(reduce("all", vector_of("bool", {})), {1});
  check_all_give(reduce("any", vector_of("bool", {})), {0});
  CHECK_CONTAINS(message_of<UsageError>([&] { load_config(config_of(reduce("arg_max", none))); }),
                 "empty");
  for (const char* op : {"sum", "prod", "min", "max"}) {
    check_all_give(reduce(op, tensor_json("f32", {}, R"("fill": -2.5)")), {-2.5}, every_precision);
  }
}

TEST_CASE("the lowest index wins a tie, within a workgroup and between stages") {
  for (const auto& [length, first, second] :
       {std::array<std::size_t, 3>{64, 1, 2}, {65537, 16383, 16384}, {65537, 130, 65536}}) {
    std::vector<std::string> values(length, "0");
    values[first] = values[second] = "7";
    check_all_give(reduce("arg_max", vector_of("f32", values)), {static_cast<double>(first)},
                   every_precision);
    check_all_give(reduce("arg_min", vector_of("i32", values)), {0});
  }
  check_all_give(reduce("arg_min", vector_of("f32", {"1", "0", "-0.0"})), {1});
}

TEST_CASE("NaN wins min and max, and loses arg_min and arg_max") {
  std::vector<std::string> values(20011, R"("nan")");
  check_all_give(reduce("arg_max", vector_of("f32", values)), {0});
  values[17000] = R"("-inf")";
  for (const char* op : {"min", "max"})
    check_all_give(reduce(op, vector_of("f32", values)), {NAN}, every_precision);
  for (const char* op : {"arg_min", "arg_max"})
    check_all_give(reduce(op, vector_of("f32", values)), {17000}, every_precision);
}

TEST_CASE("integer reductions are exact beyond 2^24, and wrap") {
  check_all_give(reduce("sum", vector_of("i32", {"16777217", "16777217", "1"})), {33554435});
  check_all_give(reduce("sum", vector_of("i32", {"2147483647", "1"})), {INT32_MIN});
  check_all_give(reduce("prod", vector_of("i32", {"65537", "65537"})), {131073});
  check_all_give(reduce("arg_max", vector_of("i32", {"16777216", "16777217"})), {1});
}

TEST_CASE("the compensated sum keeps terms that every plain order loses") {
  std::vector<std::string> values(40000, "1");
  for (std::size_t i = 0; i < values.size(); i += 2)
    values[i] = i < values.size() / 2 ? "1073741824" : "-1073741824";
  for (const Evaluation& one : evaluate_case(reduce("sum", vector_of("f32", values)))) {
    if (one.row.variant == "compensated")
      CHECK_MESSAGE(one.outputs.at(0).get(0) == 20000, one.row.id);
    if (one.row.variant == "staged") CHECK(one.outputs.at(0).get(0) != 20000);
  }
  check_all_give(reduce("sum", vector_of("f32", {"1", R"("inf")", "1"})), {HUGE_VAL});
}

TEST_CASE("every reduction is right at a long prime length") {
  const std::string x = tensor_json("f32", {1000003}, R"("random": {"low": 0.999, "high": 1.001})");
  for (const char* op : {"sum", "prod", "min", "max", "all", "any", "arg_min", "arg_max"})
    check_all_pass(reduce(op, x));
}

TEST_CASE("reductions run past 65535 workgroups") {
  const std::string x = tensor_json("f32", {65599, 65}, R"("random": {"dist": "normal"})");
  const std::string small_groups = R"(, "backends": ["vulkan"], "variants": [
      {"name": "staged", "params": {"workgroup_size": 1}}, {"name": "tree", "params": {"workgroup_size": 4}},
      {"name": "subgroup", "params": {"workgroup_size": 4}}])";
  for (const char* op : {"sum", "arg_max"})
    check_all_pass(reduce(op, x, R"("axis": 1)") + small_groups);
}

// Workgroups of 12, 20 and 100 end in a subgroup that is not full.
TEST_CASE("the tuned variants hold for any workgroup size, row alignment and column count") {
  const std::string params =
      R"("params": {"workgroup_size": [1, 12, 20, 100], "vectors": [1, 256]})";
  const std::string sweep = fmt::format(
      R"(, "variants": [{{"name": "subgroup", {0}}}, {{"name": "tree", {0}}}])", params);
  for (const Shape& shape : {Shape{5, 20011, 1}, Shape{2, 4099, 3}, Shape{1, 131, 517}}) {
    const std::string x = tensor_json("f32", shape, R"("random": {"low": 1, "high": 2})");
    for (const char* op : {"mean", "arg_min"})
      check_all_pass(reduce(op, x, R"("axis": 1)") + sweep);
  }
}

}  // namespace
}  // namespace vkdrift::test
