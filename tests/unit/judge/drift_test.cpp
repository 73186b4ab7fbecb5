#include "cmd/judge/drift.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

constexpr double inf = HUGE_VAL;

/// The drift of a made-up output of `op` on the operands `a` and `b`.
Drift drift_of(std::string_view op, std::string_view a, std::string_view b, const Tensor& output,
               std::string_view more = "", std::string_view dtype = "f32") {
  const auto tensor = [&](std::string_view data) {
    return tensor_json(dtype, output.shape(), fmt::format(R"("data": [{}])", data));
  };
  const auto cases = load_config(config_of(fmt::format(
      R"("op": "{}", "inputs": {{"a": {}, "b": {}}}{})", op, tensor(a), tensor(b), more)));
  const char* precision = output.dtype() == DType::f16 ? "f16-storage" : "f32";
  return Workload(expand_trials(cases, {.precisions = {precision}})[0], pool()).check(output);
}

Tensor output_of(const std::vector<double>& values, DType dtype = DType::f32) {
  return Tensor::from_values({dtype, {values.size()}}, values);
}

std::string expected(std::string_view value) {
  return R"(, "expected": )" + tensor_json("f32", {1}, fmt::format(R"("fill": {})", value));
}

TEST_CASE("each figure of the drift") {
  const Drift drift =
      drift_of("add", "1, 2, 4, 0", "0, 0, 0, 0", output_of({1 + 0x1p-23, 2, 4 - 0x1p-18, -0.0}));
  CHECK(drift.elements == 4);
  CHECK(drift.mismatches == 1);
  CHECK(drift.max_ulp == 8);
  CHECK(drift.bound_used == 8);
  CHECK(drift.max_abs == 0x1p-18);
  CHECK(drift.max_rel == 0x1p-20);
  CHECK(drift.bias == (0x1p-23 - 0x1p-18) / 4);
  CHECK(drift.rms == std::sqrt((0x1p-46 + 0x1p-36) / 4));
  CHECK(required(drift.worst).index == Shape{2});
  CHECK(required(drift.worst).want == 4);
}

TEST_CASE("NaN must meet NaN, and an infinity its like") {
  const char* a = R"("nan", "inf", "nan", 1, "inf", "inf", 1)";
  const Drift drift =
      drift_of("add", a, "0, 0, 0, 0, 0, 0, 0", output_of({NAN, inf, 1, NAN, -inf, 3e38, inf}),
               R"(, "tolerance": {"rel": 10})");
  CHECK(drift.mismatches == 5);
  CHECK(drift.nan_mismatches == 2);
  CHECK(drift.inf_mismatches == 3);
  CHECK(drift.max_ulp == inf);
  CHECK(required(drift.worst).index == Shape{2});
}

TEST_CASE("a result beyond the format must be infinite") {
  CHECK(drift_of("add", "60000", "60000", output_of({inf}, DType::f16)).mismatches == 0);
  CHECK(drift_of("add", "60000", "60000", output_of({65504}, DType::f16)).mismatches == 1);
  CHECK(drift_of("add", "30000", "30000", output_of({inf}, DType::f16)).mismatches == 1);
}

TEST_CASE("no bound or tolerance lets an infinity stand for a value that the format holds") {
  CHECK(drift_of("add", "65504", "0", output_of({inf}, DType::f16)).inf_mismatches == 1);
  CHECK(drift_of("add", "1", "0", output_of({inf}, DType::f16), R"(, "tolerance": {"abs": 1e6})")
            .inf_mismatches == 1);
}

TEST_CASE("an unwritten element fails, even where NaN is right") {
  for (const DType dtype : {DType::f32, DType::f16}) {
    Tensor output({dtype, {1}});
    const std::uint32_t word = format_of(dtype).poison.unwritten;
    std::memcpy(output.bytes().data(), &word, size_of(dtype));
    const Drift drift = drift_of("add", R"("nan")", "1", output);
    CHECK(drift.unwritten == 1);
    CHECK(drift.mismatches == 1);
  }
  CHECK(drift_of("add", "-1515870811", "0", output_of({-1515870811}, DType::i32), "", "i32")
            .mismatches == 0);
}

TEST_CASE("flushed f32 subnormals are counted, and flushed halves fail") {
  const Drift drift =
      drift_of("mul", "1e-20, 1e-40, 1e-40", R"(1e-20, 1e30, "inf")", output_of({0, 0, NAN}));
  CHECK(drift.flushed == 3);
  CHECK(drift.mismatches == 0);
  CHECK(drift.max_ulp == 0);
  CHECK(drift_of("prelu", "-1e-40", "1e30", output_of({-1e-40})).flushed == 1);
  CHECK(drift_of("mul", "1e-15", "1e-15", output_of({0})).mismatches == 1);
  CHECK(drift_of("mul", "0", "1", output_of({1e-40})).mismatches == 1);
  CHECK(drift_of("mul", "0.001", "0.001", output_of({0}, DType::f16)).mismatches == 1);
}

TEST_CASE("where the quotients straddle an integer either answer passes, and only there") {
  CHECK(drift_of("floor_div", "0.5, 0.5", "0.1, 0.1", output_of({4, 5})).mismatches == 0);
  CHECK(drift_of("mod", "0.5, 0.5", "0.1, 0.1", output_of({0.099999994, 0})).mismatches == 0);
  CHECK(drift_of("mod", "0.5", "0.1", output_of({0.05})).mismatches == 1);
  CHECK(drift_of("floor_div", "6, 6.5", "3, 3", output_of({1, 3})).mismatches == 2);
  CHECK(drift_of("mod", "6", "3", output_of({3})).mismatches == 1);
}

TEST_CASE("an expected tensor replaces the reference, with 2 ULP more") {
  CHECK(drift_of("add", "1", "0", output_of({1}), expected(R"("0x1.000006p0")")).mismatches == 0);
  CHECK(drift_of("add", "1", "0", output_of({1}), expected(R"("0x1.000008p0")")).mismatches == 1);
  CHECK(drift_of("add", "1", "0", output_of({5}), expected("5")).mismatches == 0);
  CHECK(drift_of("mod", "0.5", "0.1", output_of({0.099999994}), expected("0")).mismatches == 0);
  CHECK(drift_of("mod", "0.5", "0.1", output_of({0}), expected("7")).mismatches == 1);
}

TEST_CASE("where storage changes an input, the reference is used in place of the expected") {
  CHECK(required(drift_of("add", "1", "0", output_of({1}, DType::f16), expected("5")).worst).want ==
        5);
  CHECK(required(drift_of("add", "2049", "0", output_of({1}, DType::f16), expected("5")).worst)
            .want == 2048);
}

TEST_CASE("an element passes within any one tolerance, which replaces the bound") {
  const auto misses = [](std::string_view tolerance) {
    return drift_of("add", "1024", "0", output_of({1024.125}),
                    fmt::format(R"(, "tolerance": {})", tolerance))
        .mismatches;
  };
  CHECK(misses(R"({"ulp": 1024})") == 0);
  CHECK(misses(R"({"ulp": 1023, "abs": 0.1, "rel": 1e-4})") == 1);
  CHECK(misses(R"({"ulp": 0, "abs": 0.125})") == 0);
  CHECK(misses(R"({"rel": 2e-4})") == 0);
  CHECK(misses(R"({"f32": {"abs": 1}})") == 0);
  CHECK(misses(R"({"f16": {"abs": 1}})") == 1);
  CHECK(drift_of("add", "1", "0", output_of({1 + 0x1p-23}), R"(, "tolerance": {"ulp": 0.5})")
            .mismatches == 1);
}

TEST_CASE("a ULP tolerance admits no wrong integer, and no tolerance a bool") {
  CHECK(drift_of("add", "1", "1", output_of({3}, DType::i32), R"(, "tolerance": {"ulp": 9})", "i32")
            .mismatches == 1);
  CHECK(drift_of("less", "1", "2", output_of({0}, DType::boolean), R"(, "tolerance": {"abs": 9})")
            .mismatches == 1);
}

TEST_CASE("one wrong element is found in any block") {
  const std::string ones = tensor_json("f32", {300, 400}, R"("fill": 1)");
  const auto cases =
      load_config(config_of(fmt::format(R"("op": "add", "inputs": {{"a": {0}, "b": {0}}})", ones)));
  Tensor output = Tensor::filled({DType::f32, {300, 400}}, 2);
  output.set(output.count() - 1, 2 + 0x1p-19);
  const Drift drift = Workload(expand_trials(cases, {})[0], pool()).check(output);
  CHECK(drift.mismatches == 1);
  CHECK(drift.elements == 120000);
  CHECK(required(drift.worst).index == Shape{299, 399});
}

}  // namespace
}  // namespace vkdrift::test
