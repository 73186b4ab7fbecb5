#include <fmt/format.h>

#include "kernels/ops/catalog.hpp"
#include "tests/support/test.hpp"
#include "tests/support/twins.hpp"

namespace vkdrift::test {

namespace {

constexpr std::string_view x_and_y =
    "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer Y { float y[]; };";

TEST_CASE_FIXTURE(Twins, "a row that only the standard vulkan accepts says so") {
  members = R"("op": "expm1", "inputs": {"x": {"dtype": "f32", "shape": [64], "random": {}}})";
  write_shader(x_and_y, "y[i] = exp(x[i]) - 1 + FAULT * 1e-5;");
  CHECK_CONTAINS(row("").reason, R"("standard": "vulkan" accepts)");
  CHECK(!contains(row("", 1).reason, "standard"));
  CHECK(evaluate_file(write_config(R"("defines": {"FAULT": 0})", members), {.standard = "vulkan"})
            .at(0)
            .row.standard == "vulkan");
  members += R"(, "standard": "vulkan")";
  check_twins("", "outside the bound");
}

TEST_CASE("the drivers' own functions meet the standard vulkan, and an overflow does not") {
  for (const Op& op : catalog()) {
    if (op.inputs[0].name != "x" || find_named(op.variants, "builtin") == nullptr) continue;
    check_all_pass(fmt::format(
        R"("op": "{}", "standard": "vulkan", "variants": ["builtin"], "backends": ["vulkan"],
        "inputs": {{"x": {{"dtype": "f32", "shape": [999], "random": {{"low": 0.001, "high": 3}}}}}})",
        op.name));
  }
  CHECK(evaluate_case(R"("op": "softplus", "standard": "vulkan", "variants": ["from-exp"],
      "inputs": {"x": {"dtype": "f32", "shape": [1], "fill": 100}})")
            .at(0)
            .row.status == Status::fail);
}

TEST_CASE_FIXTURE(Twins, "silu and gelu as engines write them meet the standard vulkan") {
  const auto check = [&](std::string_view op, std::string_view formula) {
    members =
        fmt::format(R"({}, "standard": "vulkan", "inputs": {{"x": {{"dtype": "f32", "shape": [64],
        "ramp": {{"start": -12, "step": 0.37}}, "overrides": [{{"index": 0, "value": -89.5}}, {{"index": 63, "value": 150}}]}}}})",
                    op);
    write_shader(x_and_y,
                 fmt::format("float a = x[i], v = 0.7978845608 * a * (1 + 0.044715 * a * a);"
                             "y[i] = {} * (1 + FAULT * 1e-4);",
                             formula));
    check_twins("", "outside the bound");
  };
  check(R"("op": "silu")", "a / (1 + exp(-a))");
  for (const char* formula : {"0.5 * a * (1 + tanh(clamp(v, -15, 15)))",
                              "0.5 * a * (2 - 2 / (exp(2 * v) + 1))", "a / (1 + exp(-2 * v))"})
    check(R"("op": "gelu", "attrs": {"approximate": "tanh"})", formula);
}

TEST_CASE_FIXTURE(Twins, "NMSE is in every row, and may be the tolerance") {
  members = R"("op": "sqrt", "inputs": {"x": {"dtype": "f32", "shape": [64], "fill": 4}})";
  write_shader(x_and_y,
               "y[i] = i > 0 ? 2.0 : FAULT == 0 ? 2.125 : FAULT == 1 ? 2.25 : "
               "uintBitsToFloat(0x7fc00000u);");
  CHECK(required(row("").drift).nmse == 0x1p-14);
  members += R"(, "tolerance": {"nmse": 1e-4})";
  check_twins("", "the whole 'output' is 2.44 times what is allowed");
  CHECK_CONTAINS(row("", 2).reason, "1 with NaN");
}

TEST_CASE_FIXTURE(Twins, "a known failure covers only its kinds, and drift only up to its cap") {
  write_shader(x_and_y,
               "y[i] = FAULT == 1 && i == 1 ? uintBitsToFloat(0x7fc00000u) : 2.00001; if (FAULT == "
               "2) y[64] = 0;");
  const auto status_under = [&](const char* keys, int fault) {
    members = fmt::format(
        R"("op": "sqrt", "inputs": {{"x": {{"dtype": "f32", "shape": [64], "fill": 4}}}},
                             "known_failures": [{{"why": "it is off", {}}}])",
        keys);
    return row("", fault).status;
  };
  CHECK(status_under(R"("kinds": ["drift"])", 0) == Status::known_failure);
  CHECK(status_under(R"("kinds": ["drift"])", 1) == Status::fail);
  CHECK_CONTAINS(row("", 1).reason, "no known failure covers the kind 'nan'");
  CHECK(status_under(R"("kinds": ["drift", "nan"], "max_ulp": 50)", 1) == Status::known_failure);
  CHECK(status_under(R"("kinds": ["drift", "nan"], "max_ulp": 40)", 1) == Status::fail);
  CHECK(status_under(R"("max_ulp": 50)", 0) == Status::known_failure);
  CHECK(status_under(R"("max_ulp": 50)", 2) == Status::fail);
  CHECK(status_under(R"("kinds": ["drift"]}, {"why": "it strays", "kinds": "guard")", 2) ==
        Status::known_failure);
}

TEST_CASE("a wrong step fails a chain whose output hides it") {
  const Row row = evaluate_case(R"("backends": ["cpu"], "inputs": {
      "x": {"dtype": "f32", "shape": [2, 256], "random": {}}, "w": {"dtype": "f32", "shape": [256, 4], "random": {}},
      "large": {"dtype": "f32", "shape": [], "fill": 1e7}},
      "steps": [{"name": "product", "op": "matmul", "inputs": {"a": "x", "b": "w"}, "variant": {"name": "tiled", "params": {"accumulator": "f16"}}},
                {"name": "shifted", "op": "add", "inputs": {"a": "product", "b": "large"}}])")
                      .at(0)
                      .row;
  CHECK(required(row.drift).mismatches == 0);
  CHECK_CONTAINS(row.reason, "step 'product' is wrong for the inputs that it got");
}

TEST_CASE("a long chain holds only its live tensors") {
  const auto chain_of = [](std::size_t elements) {
    std::string steps = R"({"name": "s0", "op": "add", "inputs": {"a": "x", "b": "x"}})";
    for (int i = 1; i < 200; ++i)
      steps +=
          fmt::format(R"(, {{"name": "s{}", "op": "add", "inputs": {{"a": "s{}", "b": "s{}"}}}})",
                      i, i - 1, i < 150 ? 0 : 100);
    return load_config(
        config_of(fmt::format(R"("inputs": {{"x": {}}}, "steps": [{}])",
                              tensor_json("f32", {elements}, R"("fill": 1)"), steps)));
  };
  const std::vector<Case> cases = chain_of(std::size_t{1} << 24U);
  const Plan plan = plan_of(expand_trials(cases, {}).at(0), {});
  CHECK(std::ranges::count_if(plan.allocations,
                              [](const Allocation& one) { return one.size > 0; }) <= 6);
  // Each pass must still find what the steps that it names wrote.
  std::map<ViewId, std::size_t> writers;
  for (std::size_t i = 0; i < plan.passes.size(); ++i) {
    const std::vector<Binding>& uses = plan.passes[i].bindings;
    if (i > 0)
      CHECK(std::pair(writers.at(uses[0].view), writers.at(uses[1].view)) ==
            std::pair<std::size_t, std::size_t>(i - 1, i < 150 ? 0 : 100));
    writers[uses[2].view] = i;
    CHECK(plan.checkpoints[i].view == uses[2].view);
  }
}

}  // namespace

}  // namespace vkdrift::test
