#include <fmt/core.h>

#include <cmath>

#include "kernels/ops/binary/formula.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

constexpr double inf = HUGE_VAL;
constexpr double nan = NAN;
constexpr double i32_min = -2147483648.0;

std::string binary_case(std::string_view op, const std::string& a, const std::string& b) {
  return fmt::format(R"("op": "{}", "inputs": {{"a": {}, "b": {}}})", op, a, b);
}

void check_op(std::string_view op, std::string_view dtype, std::string_view a, std::string_view b,
              const std::vector<double>& want, const Selection& selection = {}) {
  const auto tensor = [&](std::string_view data) {
    return tensor_json(dtype, {want.size()}, fmt::format(R"("data": [{}])", data));
  };
  check_all_give(binary_case(op, tensor(a), tensor(b)), want, selection);
}

TEST_CASE("i32 is exact over the whole range, and wraps") {
  check_op("add", "i32", "2147483647, 16777217", "1, 2", {i32_min, 16777219});
  check_op("sub", "i32", "-2147483648, 0", "1, -2147483648", {2147483647, i32_min});
  check_op("mul", "i32", "2147483647, 46341", "2147483647, 46341", {1, -2147479015});
  check_op("squared_difference", "i32", "2147483647, 5", "-2147483648, -2", {1, 49});
  check_op("maximum", "i32", "16777217, -2147483647", "16777216, -2147483648",
           {16777217, -2147483647});
  check_op("less", "i32", "16777216, 5", "16777217, 5", {1, 0});
}

TEST_CASE("i32 division rounds down, and its undefined corners are settled") {
  const char* a = "7, -7, 7, -7, 5, -2147483648, -2147483648, -6";
  const char* b = "3, 3, -3, -3, 0, -1, 2147483647, 3";
  check_op("floor_div", "i32", a, b, {2, -3, -3, 2, 0, i32_min, -2, -2});
  check_op("mod", "i32", a, b, {1, 2, -2, -1, 0, 0, 2147483646, 0});
  check_op("pow", "i32", "2, -2, 0, 2, 1, -1, -1, 0, 3",
           "10, 31, 0, -1, -5, -5, -2147483648, -1, 21",
           {1024, i32_min, 1, 0, 1, -1, 1, 0, 1870418611});
}

TEST_CASE("float mod takes the divisor's sign and floor_div rounds down") {
  const char* a = R"(5.5, -5.5, 5.5, 6, 1, "inf", -1, 1)";
  const char* b = R"(2, 2, -2, 3, 0, 2, "inf", "inf")";
  check_op("mod", "f32", a, b, {1.5, 0.5, -0.5, 0, nan, nan, inf, 1}, every_precision);
  check_op("floor_div", "f32", a, b, {2, -3, -3, 2, inf, inf, -1, 0}, every_precision);
  check_op("mod", "f32", R"("0x1p127", "0x1p100")", R"(3, "0x1.8p-100")", {2, 0x1p-100});
}

TEST_CASE("pow follows C99") {
  check_op("pow", "f32", R"(-2, -2, -2, 0, -0.0, "nan", 1, -1, 0.5, "-inf", "-inf", 2)",
           R"(3, -2, 0.5, 0, -3, 0, "nan", "inf", "-inf", 3, -0.5, 200)",
           {-8, 0.25, nan, 1, -inf, 1, 1, 1, inf, -inf, 0, inf}, every_precision);
}

TEST_CASE("atan2 knows the signs of zero and the infinities") {
  const double pi = 3.1415927410125732;
  check_op("atan2", "f32", R"(0, 0, -0.0, 3, 1, "nan")", R"(0, -0.0, -5, 0, "inf", 1)",
           {0, pi, -pi, pi / 2, 0, nan});
}

TEST_CASE("NaN propagates, compares as unordered, and stays in its own lane") {
  const char* a = R"("nan", 2, 4, "nan", -1)";
  const char* b = R"(1, "nan", 3, "nan", "inf")";
  check_op("minimum", "f32", a, b, {nan, nan, 3, nan, -1}, every_precision);
  check_op("maximum", "f32", a, b, {nan, nan, 4, nan, inf}, every_precision);
  check_op("not_equal", "f32", a, b, {1, 1, 1, 1, 1}, every_precision);
  check_op("greater_equal", "f32", a, b, {0, 0, 1, 0, 0}, every_precision);
  check_op("prelu", "f32", R"("inf", "nan", -2, 3)", R"(0, 1, 0.5, "nan")", {inf, nan, -1, 3},
           every_precision);
  check_op("elu_grad", "f32", R"(2, 2, "inf")", R"(-0.5, "nan", 1)", {1, nan, inf},
           every_precision);
  check_op("div", "f32", "0, 3", "0, 0", {nan, inf}, every_precision);
}

TEST_CASE("mixed operands upcast, and each op has its result type") {
  const auto result = [](const char* op, const char* a, const char* b) {
    const std::string members =
        binary_case(op, tensor_json(a, {}, R"("fill": 1)"), tensor_json(b, {}, R"("fill": 1)"));
    return load_config(config_of(members))[0].problem.output().dtype;
  };
  CHECK(result("add", "bool", "bool") == DType::i32);
  CHECK(result("mul", "bool", "i32") == DType::i32);
  CHECK(result("floor_div", "i32", "f32") == DType::f32);
  CHECK(result("div", "i32", "i32") == DType::f32);
  CHECK(result("prelu", "bool", "i32") == DType::f32);
  CHECK(result("logical_or", "f32", "i32") == DType::boolean);
  // An i32 goes to f32 and not to half, which could not hold it.
  check_all_give(binary_case("mul", tensor_json("i32", {}, R"("fill": 1048576)"),
                             tensor_json("f32", {}, R"("fill": 0.03125)")),
                 {32768}, every_precision);
}

TEST_CASE("half storage rounds once, and half arithmetic at each step") {
  // The difference, 128.0625, is no half: it rounds to 128.
  const char* a = "128";
  const char* b = "-0.0625";
  check_op("squared_difference", "f32", a, b, {16400.00390625}, {.precisions = {"f32"}});
  check_op("squared_difference", "f32", a, b, {16400}, {.precisions = {"f16-storage"}});
  check_op("squared_difference", "f32", a, b, {16384}, {.precisions = {"f16"}});
  check_op("add", "f32", "65504, 70000", "16, -70000", {inf, nan}, {.precisions = {"f16-storage"}});
}

TEST_CASE("operands broadcast against each other") {
  check_all_give(
      binary_case("sub", tensor_json("f32", {2, 3, 1}, R"("data": [10, 20, 30, 40, 50, 60])"),
                  tensor_json("f32", {2, 1, 3}, R"("data": [1, 2, 3, 4, 5, 6])")),
      {9, 8, 7, 19, 18, 17, 29, 28, 27, 36, 35, 34, 46, 45, 44, 56, 55, 54});
}

TEST_CASE("every op holds its bound on all pairs of edge values, and over the range of f32") {
  for (const BinaryFormula& formula : binary_formulas) {
    const auto check_on = [&](const char* dtype, const char* random, Selection selection) {
      const std::string tensor = tensor_json(dtype, {191, 193}, random);
      selection.variants = {"vec4"};
      for (const Evaluation& one :
           evaluate_case(binary_case(formula.name, tensor, tensor), selection)) {
        INFO(formula.name, " on ", random);
        check_passes(one.row);
      }
    };
    check_on("f32", R"("random": {"dist": "special"})", every_precision);
    check_on("i32", R"("random": {"dist": "special"})", {});
    check_on("f32", R"("random": {"dist": "log-uniform", "low": 1e-45, "high": 3e38})", {});
    check_on("f32", R"("random": {"low": -1e-37, "high": 1e-37})", {});
    check_on("f32", R"("random": {"low": -3e38, "high": 3e38})", {});
  }
}

TEST_CASE("pow holds its bound where the exponent magnifies the logarithm's error") {
  const std::string members =
      binary_case("pow", tensor_json("f32", {100000}, R"("random": {"low": 0.7, "high": 1.42})"),
                  tensor_json("f32", {100000}, R"("random": {"low": -256, "high": 256})"));
  for (const Evaluation& one : evaluate_case(members)) check_passes(one.row);
}

TEST_CASE("packed buffers hold 2x2 blocks, with zeros in the padding before and after the op") {
  const auto cases = load_config(config_of(
      binary_case("div", tensor_json("f32", {3, 3}, R"("data": [1, 2, 3, 4, 5, 6, 7, 8, 9])"),
                  tensor_json("f32", {3, 3}, R"("fill": 0.5)"))));
  for (const Trial& trial : expand_trials(cases, {.variants = {"packed"}})) {
    Backend& device = backend(trial.backend);
    const Plan plan = plan_of(trial, device.limits());
    const Workload workload(trial, pool());
    const auto execution = device.prepare(plan, workload.inputs());
    execution->run();
    const auto contents = [&](std::string_view name) {
      return values_of(execution->read_memory(find_named(plan.views, name) - plan.views.data()));
    };
    CHECK(contents("packed a") ==
          std::vector<double>{1, 2, 4, 5, 3, 0, 6, 0, 7, 8, 0, 0, 9, 0, 0, 0});
    CHECK(contents("packed output") ==
          std::vector<double>{2, 4, 8, 10, 6, 0, 12, 0, 14, 16, 0, 0, 18, 0, 0, 0});
  }
}

TEST_CASE("more than 65535 workgroups are all run") {
  const std::string tensor = tensor_json("i32", {541, 547}, R"("random": {})");
  const std::string variants = R"(, "variants": [
      {"name": "unpacked", "params": {"workgroup_size": 1}},
      {"name": "packed", "params": {"workgroup_size": 1}},
      {"name": "vec4", "params": {"workgroup_size": 1, "vectors": [1, 3]}}])";
  for (const Evaluation& one : evaluate_case(binary_case("add", tensor, tensor) + variants)) {
    check_passes(one.row);
  }
}

}  // namespace
}  // namespace vkdrift::test
