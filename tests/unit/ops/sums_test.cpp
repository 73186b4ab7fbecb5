#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cmd/engine/workload.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {

namespace {

/// Sums each row of x on the host, in the precision's arithmetic.
struct RowSums {
  RowSums(const Shape& shape, std::string_view source, Precision chosen = f32_precision)
      : cases(load_config(
            config_of(fmt::format(R"("op": "sum", "attrs": {{"axis": 1}}, "inputs": {{"x": {}}})",
                                  tensor_json("f32", shape, source))))),
        precision(chosen),
        workload({.source = cases.data(), .precision = chosen}, pool()) {}

  /// In so many running sums, which take the terms in turn and are then added up.
  [[nodiscard]] Drift in_lanes(std::size_t lanes, double factor = 1) const {
    const Tensor& x = workload.inputs().at("x");
    const std::size_t length = x.shape()[1];
    const FloatFormat& format = spacing_of(precision.arithmetic);
    return workload.check(generate_tensor(workload.stored(0), [&](std::size_t row) {
      std::vector<double> totals(lanes);
      for (std::size_t i = 0; i < length; ++i)
        totals[i % lanes] = format.round(totals[i % lanes] + x.get(row * length + i));
      for (std::size_t lane = 1; lane < lanes; ++lane)
        totals[0] = format.round(totals[0] + totals[lane]);
      return totals[0] * factor;
    }));
  }

  std::vector<Case> cases;
  Precision precision;
  Workload workload;
};

TEST_CASE(
    "a running sum is careful in any number of lanes, on random, equal and alternating terms") {
  std::vector<double> alternating(4000);
  for (std::size_t i = 0; i < alternating.size(); ++i)
    alternating[i] = i % 2 == 0 ? 0.3 + std::sin(i) / 50 : -0.3;
  for (const std::string& source :
       {std::string(R"("random": {})"), std::string(R"("random": {"low": 0})"),
        std::string(R"("fill": 0.1)"), std::string(R"("ramp": {"start": -1, "stop": 1})"),
        fmt::format(R"("data": [{}])", fmt::join(alternating, ","))}) {
    for (const Precision& precision : {f32_precision, f16_precision}) {
      const RowSums sums({4, 1000}, source, precision);
      for (const std::size_t lanes : {1, 2, 4, 7, 32, 256})
        CHECK_MESSAGE(!sums.in_lanes(lanes).is_wrong(), source.substr(0, 40), " ", precision.name,
                      " ", lanes);
    }
  }
  for (const char* fill : {R"("fill": 0.1)", R"("fill": 0.7)", R"("fill": 1.01)"})
    CHECK(!RowSums({1, 65000}, fill).in_lanes(1).is_wrong());
}

TEST_CASE("a half matmul may start from its bias, and cannot lose terms unremarked") {
  for (const std::size_t terms : {64, 512}) {
    const std::vector<Case> cases = load_config(
        config_of(fmt::format(R"("op": "matmul", "inputs": {{"a": {}, "b": {}, "bias": {}}})",
                              tensor_json("f32", {1, terms}, R"("fill": 0.1)"),
                              tensor_json("f32", {terms, 1}, R"("fill": 0.1)"),
                              tensor_json("f32", {1}, R"("fill": 2)"))));
    const Workload workload({.source = cases.data(), .precision = f16_precision}, pool());
    const auto from_bias = [&](std::size_t count) {
      const FloatFormat& half = spacing_of(DType::f16);
      double total = 2;
      for (std::size_t i = 0; i < count; ++i)
        total = half.round(total + half.round(0.1) * half.round(0.1));
      return workload.check(
          generate_tensor(workload.stored(0), [&](std::size_t) { return total; }));
    };
    CHECK(!from_bias(terms).is_wrong());
    CHECK((from_bias(terms - terms / 16).is_wrong() || !workload.findings().empty()));
  }
}

TEST_CASE("losing 0.1% of a million positive terms fails, and so does a sum that stalls") {
  for (const char* source : {R"("random": {"low": 0})", R"("fill": 0.1)"}) {
    const RowSums sums({1, 1000000}, source);
    CHECK(!sums.in_lanes(1024).is_wrong());
    CHECK(sums.in_lanes(1024, 0.999).is_wrong());
  }
  CHECK(RowSums({1, 4096}, R"("fill": 1)", f16_precision).in_lanes(1).is_wrong());
}

TEST_CASE("an error that each element's bound admits fails if all have it") {
  const RowSums sums({200, 1024}, R"("random": {"low": 0})");
  const Drift drift = sums.in_lanes(32, 1 + 2.6e-6);
  CHECK(drift.mismatches == 0);
  CHECK(drift.total_used > 1);
  CHECK(drift.bound_used == drift.total_used);
}

}  // namespace

}  // namespace vkdrift::test
