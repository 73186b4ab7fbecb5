#include "kernels/ops/unary/formula.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string unary_case(std::string_view op, std::string_view x) {
  if (op == "gelu_tanh") return unary_case("gelu", x) + R"(, "attrs": {"approximate": "tanh"})";
  return fmt::format(R"("op": "{}", "inputs": {{"x": {}}})", op, x);
}

std::vector<UnaryFormula> all_forms() {
  std::vector<UnaryFormula> forms;
  for (const UnaryFormula& formula : unary_formulas()) {
    forms.push_back(formula);
    if (formula.tanh_form != nullptr) forms.push_back(*formula.tanh_form);
  }
  return forms;
}

TEST_CASE("every unary op is right on all halves, and on floats of every size and both signs") {
  for (const UnaryFormula& formula : all_forms()) {
    check_all_pass(unary_case(formula.name, R"({"halves": "all"})"),
                   {.precisions = {"f32", "f16-storage"}, .variants = {"vec4"}});
    for (const char* random :
         {R"("dist": "log-uniform", "low": 1e-44, "high": 3e38)", R"("low": -110, "high": 110)",
          R"("dist": "normal")", R"("low": -3e38, "high": 0)"})
      check_all_pass(
          unary_case(formula.name,
                     tensor_json("f32", {50000}, fmt::format(R"("random": {{{}}})", random))),
          {.variants = {"vec4"}});
  }
}

TEST_CASE("an invocation may take several vectors, of which the last lie past the end") {
  for (const std::size_t count : {1UL, 1021UL})
    check_all_pass(unary_case("gelu", normal_json({count})) + R"(, "variants": [
        {"name": "vec4", "params": {"vectors": 3, "workgroup_size": 20}}])");
}

TEST_CASE("the references of composite unary ops give their functions' values") {
  const auto check = [](std::string_view op, double x, double want) {
    const std::vector<UnaryFormula> forms = all_forms();
    const double got = std::ranges::find(forms, op, &UnaryFormula::name)->exact(x);
    CHECK_MESSAGE((got == want || std::abs(got / want - 1) < 1e-13), op, " of ", x);
  };
  // From the definitions, in decimal arithmetic of 200 digits.
  check("sigmoid", -10, 4.5397868702434395e-05);
  check("sigmoid", 1, 0.7310585786300049);
  check("softplus", -10, 4.539889921686465e-05);
  check("softplus", 1, 1.3132616875182228);
  check("gelu", -10, -7.619853024160526e-23);
  check("gelu", 1, 0.8413447460685429);
  check("gelu_tanh", -10, -1.204092348209806e-37);
  check("gelu_tanh", 1, 0.8411919906082767);
  check("silu", -10, -0.00045397868702434395);
  check("silu", 2, 1.7615941559557649);
  for (const char* op : {"sigmoid", "softplus", "gelu", "gelu_tanh", "silu"})
    check(op, -HUGE_VAL, 0);
  for (const char* op : {"softplus", "gelu", "gelu_tanh", "silu"}) check(op, 1000, 1000);
}

TEST_CASE("no unary op loses a small normal result where subnormal steps are flushed") {
  for (const UnaryFormula& formula : all_forms()) {
    for (const char* ramp :
         {R"({"start": 1.2e-38, "step": 1e-39})", R"({"start": -1.2e-38, "step": -1e-39})"})
      check_all_pass(
          unary_case(formula.name, tensor_json("f32", {1000}, fmt::format(R"("ramp": {})", ramp))),
          {.backends = {"vulkan"}, .variants = {"vec4"}, .emulate = {"flush-f32"}});
  }
}

TEST_CASE("sin and cos keep their digits at the floats nearest to multiples of pi/2") {
  for (const char* op : {"sin", "cos"})
    check_all_pass(unary_case(
        op,
        tensor_json(
            "f32", {5},
            R"("data": ["0x1.921fb6p+0", "0x1.921fb6p+1", "0x1.f9cbe2p+7", "0x1.47d0fep+34", "0x1.f37c8ap+95"])")));
}

TEST_CASE("softmax and layer_norm are right for extreme, masked, constant and long lines") {
  const std::string extreme = tensor_json(
      "f32", {5, 3},
      R"("data": [3e38, -3e38, 1, 1e6, 1e6, 1e6, "-inf", 0, "-inf", 1e-30, 2e-30, 4e-30, "nan", 1, 2])");
  const std::string long_line =
      tensor_json("f32", {2, 100003}, R"("random": {"dist": "normal", "mean": 100})");
  for (const char* op : {"softmax", "log_softmax", "layer_norm"}) {
    check_all_pass(unary_case(op, extreme));
    check_all_pass(unary_case(op, long_line), {.variants = {"tree", "registers"}});
    check_all_pass(unary_case(op, tensor_json("f32", {3, 1500}, R"("random": {"high": 120})")),
                   {.variants = {"registers"}});
  }
  check_all_give(unary_case("layer_norm", tensor_json("f32", {7}, R"("fill": 1234567.1)")),
                 std::vector(7, 0.0));
  check_all_give(unary_case("layer_norm", tensor_json("f32", {2}, R"("data": [1, 3])")) +
                     R"(, "attrs": {"epsilon": 3})",
                 {-0.5, 0.5});
}

TEST_CASE("lines that are whole vectors take each element's own scale and bias") {
  const std::string variant =
      R"(, "variants": [{"name": "registers", "params": {"workgroup_size": 12}}])";
  const std::string x = normal_json({3, 100});
  const std::string one = tensor_json("f32", {1}, R"("fill": 3)");
  const std::string each = tensor_json("f32", {100}, R"("random": {"seed": 9})");
  for (const auto& [scale, bias] : {std::pair(each, each), {each, one}, {one, each}})
    check_all_pass(
        fmt::format(R"("op": "layer_norm", "inputs": {{"x": {}, "scale": {}, "bias": {}}}{})", x,
                    scale, bias, variant));
  check_all_pass(
      fmt::format(R"("op": "rms_norm", "inputs": {{"x": {}, "scale": {}}}{})", x, each, variant));
}

TEST_CASE("hazards run only when named, and fail where their mistake shows") {
  const auto status = [](std::string_view op, const char* hazard, std::string_view values) {
    const std::string members = unary_case(op, tensor_json("f32", {64}, values));
    for (const Evaluation& one : evaluate_case(members))
      CHECK((one.row.variant != hazard && one.row.status == Status::pass));
    for (const Evaluation& one : evaluate_case(members, {.variants = {hazard}}))
      CHECK_MESSAGE(one.row.status == (one.row.backend == "cpu" && one.row.variant == "builtin"
                                           ? Status::skipped
                                           : Status::fail),
                    one.row.id, op);
  };
  for (const char* op : {"tanh", "gelu", "gelu_tanh", "softplus"})
    status(op, "from-exp", R"("fill": 100)");
  status("sin", "builtin", R"("ramp": {"start": 1e9, "step": 1e7})");
  status("softmax", "no-maximum", R"("fill": 100)");
  status("layer_norm", "one-pass", R"("ramp": {"start": 3000, "step": 0.03})");
}

TEST_CASE("ramps, overrides and all halves give their values") {
  const auto copy = [](std::string_view x) {
    return unary_case("reshape", x) + R"(, "attrs": {"shape": [-1]})";
  };
  check_all_give(copy(tensor_json("i32", {3}, R"("ramp": {"start": 5, "step": -2})")), {5, 3, 1});
  check_all_give(copy(tensor_json("f32", {3}, R"("ramp": {"stop": 1})")), {0, 0.5, 1});
  check_all_give(
      copy(tensor_json(
          "f32", {2, 2},
          R"("fill": 1, "overrides": [{"index": [1, 0], "value": "inf"}, {"index": -1, "value": 7}])")),
      {1, 1, HUGE_VAL, 7});
  const std::vector<double> halves = values_of(
      evaluate_case(copy(R"({"halves": "all"})"), {.backends = {"cpu"}})[0].outputs.at(0));
  CHECK((halves.size() == 65536 && halves[1] == 0x1p-24 && halves[0xfbff] == -65504));
}

}  // namespace
}  // namespace vkdrift::test
