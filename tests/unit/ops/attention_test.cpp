#include <fmt/format.h>

#include <cmath>

#include "cmd/outcome.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string attention(const std::string& q, const std::string& k, const std::string& v,
                      std::string_view attrs = "", const std::string& mask = "") {
  return fmt::format(
      R"("op": "attention", "inputs": {{"q": {}, "k": {}, "v": {}{}}}, "attrs": {{{}}})", q, k, v,
      mask.empty() ? "" : R"(, "mask": )" + mask, attrs);
}

/// Three queries that weigh two keys alike, whose values are 2 and 4.
std::string evenly(std::string_view attrs, const std::string& mask = "") {
  return attention(tensor_json("f32", {1, 1, 3, 1}, R"("fill": 0)"), normal_json({1, 1, 2, 1}),
                   tensor_json("f32", {1, 1, 2, 1}, R"("data": [2, 4])"), attrs, mask);
}

/// Whether the exact answer to `computed` passes as that to `asked`.
bool passes_for(const std::string& computed, const std::string& asked,
                const Precision& precision = f32_precision) {
  const std::vector<Case> theirs = load_config(config_of(computed));
  const std::vector<Case> ours = load_config(config_of(asked));
  const Workload source({.source = theirs.data(), .precision = precision}, pool());
  const Workload judge({.source = ours.data(), .precision = precision}, pool());
  std::vector<Expectation> answers(source.stored(0).count());
  source.standard(0).reference.read(0, answers);
  const Tensor output =
      Tensor::from_values(judge.stored(0), transformed(answers, &Expectation::value));
  return !judge.check(output).is_wrong();
}

TEST_CASE("the diagonal meets either corner, and a query that sees no key gives zeros") {
  check_all_give(evenly(R"("causal": "top-left")"), {2, 3, 3});
  check_all_give(evenly(R"("causal": "bottom-right")"), {0, 2, 3});
  check_all_give(evenly("", tensor_json("bool", {3, 2}, R"("data": [0, 1, 0, 0, 1, 1])")),
                 {4, 0, 3});
  check_all_give(evenly("", tensor_json("f32", {3, 1}, R"("data": ["-inf", 5, "nan"])")),
                 {0, 3, NAN});
}

TEST_CASE("a row says so where a hidden NaN would excuse any other") {
  const std::string k = tensor_json("f32", {1, 1, 2, 1}, R"("data": [1, "nan"])");
  const std::string q = normal_json({1, 1, 2, 1});
  for (const Evaluation& one : evaluate_case(attention(q, k, q, R"("causal": "top-left")"))) {
    check_passes(one.row);
    CHECK(one.row.cannot_judge);
    CHECK_CONTAINS(one.row.warnings.at(0), "all NaN would pass");
  }
}

TEST_CASE("a softmax that trusts a fully masked row fails") {
  check_hazard(evenly(R"("causal": "bottom-right")"), "masked-row");
}

TEST_CASE("sinks, ties and sharp scores stay within the bound, over many tiles") {
  const Shape keys{1, 1, 2500, 8};
  const std::string q = normal_json({1, 2, 2, 8});
  const std::string v = tensor_json("f32", keys, R"("random": {"low": 0.5, "high": 1})");
  const std::string sink =
      tensor_json("f32", {2500}, R"("fill": 0, "overrides": [{"index": 0, "value": 17}])");
  const std::string rising = tensor_json("f32", {2500}, R"("ramp": {"start": -30, "stop": 0})");
  const std::string same = tensor_json("f32", keys, R"("fill": 0.1)");
  for (const std::string& members :
       {attention(q, normal_json(keys), v, "", sink),
        attention(q, normal_json(keys), v, "", rising), attention(q, same, same),
        attention(q, normal_json(keys), v, R"("scale": 40)")}) {
    INFO(members);
    check_all_pass(members, {.precisions = {"f32", "f16-storage"}});
  }
}

TEST_CASE("one lost key of thousands fails, in half storage too") {
  const auto with_last = [](int last) {
    const Shape keys{1, 1, 4096, 32};
    const std::string mask =
        fmt::format(R"("fill": 1, "overrides": [{{"index": -1, "value": {}}}])", last);
    return attention(normal_json({1, 1, 4, 32}), normal_json(keys), normal_json(keys), "",
                     tensor_json("bool", {4096}, mask));
  };
  for (const Precision& precision : {f32_precision, f16_storage_precision}) {
    CHECK(passes_for(with_last(0), with_last(0), precision));
    CHECK(!passes_for(with_last(0), with_last(1), precision));
  }
}

TEST_CASE("a query may be rounded to the half of its keys, and no further") {
  const auto with = [](std::string_view query, std::string_view key) {
    const char* values = R"("random": {"low": -1, "high": 1, "seed": 1})";
    return attention(tensor_json(query, {1, 1, 8, 64}, values),
                     tensor_json(key, {1, 1, 64, 64}, values), normal_json({1, 1, 64, 64}),
                     R"("scale": 0.25)");
  };
  CHECK(passes_for(with("f16", "f16"), with("f32", "f16")));
  CHECK(!passes_for(with("bf16", "f16"), with("f32", "f16")));
  CHECK(!passes_for(with("f16", "f32"), with("f32", "f32")));
}

TEST_CASE_FIXTURE(OwnShader, "a rounded query passes where keys are alike, and bound as halves") {
  // The keys lie along one line, and their values follow them.
  const std::string keys =
      tensor_json("f32", {1, 1, 2048, 1}, R"("ramp": {"start": -1, "stop": 1})");
  const auto row_with = [&](std::string_view query) {
    write_shader(R"(#extension GL_EXT_shader_16bit_storage : require
        layout(binding = 0) buffer Q { float q[]; };
        layout(binding = 1) buffer K { float16_t k[]; };
        layout(binding = 2) buffer V { float16_t v[]; };
        layout(binding = 3) buffer Y { float y[]; };
        float half_of(float x) { return unpackHalf2x16(packHalf2x16(vec2(x))).x; })",
                 fmt::format(R"(float total = 0, sum = 0;
        for (int j = 0; j < 2048; ++j) {{
          float weight = exp({} * float(k[j]));
          total += weight;
          sum += weight * float(v[j]);
        }}
        y[i] = sum / total;)",
                             query));
    return evaluate_file(
               write_config(
                   R"("bindings": ["q", {"tensor": "k", "dtype": "f16"}, {"tensor": "v", "dtype": "f16"}, "output"])",
                   attention(normal_json({1, 1, 64, 1}), keys, keys, R"("scale": 0.7)")))
        .at(0)
        .row;
  };
  for (const char* query : {"half_of(q[i] * 0.7)", "half_of(q[i]) * 0.7"})
    check_passes(row_with(query));
  CHECK(row_with("q[i] * 0.705").status == Status::fail);
}

TEST_CASE_FIXTURE(OwnShader, "a maximum may rise by the same step at every key") {
  const auto row_with = [&](std::string_view key, int step, std::string_view factor) {
    write_shader(R"(layout(binding = 0) buffer V { float v[]; };
        layout(binding = 1) buffer M { float mask[]; };
        layout(binding = 2) buffer Y { float y[]; };)",
                 fmt::format(R"(if (i >= 4) return;
        float highest = -1e30, total = 0, sum = 0;
        for (int j = 0; j < 2001; ++j) {{
          int key = {};
          float higher = max(highest, mask[key]);
          float factor = exp(highest - higher) * {}, weight = exp(mask[key] - higher);
          total = total * factor + weight;
          sum = sum * factor + weight * v[4 * key + i];
          highest = higher;
        }}
        y[i] = sum / total;)",
                             key, factor));
    const std::string mask =
        tensor_json("f32", {2001}, fmt::format(R"("ramp": {{"start": 0, "stop": {}}})", 2 * step));
    return evaluate_file(write_config(R"("bindings": ["v", "mask", "output"])",
                                      attention(tensor_json("f32", {1, 1, 1, 1}, R"("fill": 0)"),
                                                normal_json({1, 1, 2001, 1}),
                                                normal_json({1, 1, 2001, 4}), "", mask)))
        .at(0)
        .row;
  };
  // Each factor is one ULP low, as any exponential may be.
  check_passes(row_with("j", 1, "0.99999994"));
  check_passes(row_with("2000 - j", -1, "0.99999994"));
  CHECK(row_with("j", 1, "0.999998").status == Status::fail);
}

TEST_CASE("a row says so where the scores of some queries are too large for half to judge") {
  const auto warnings_with = [](int bias) {
    const std::string x = normal_json({1, 1, 2, 16});
    const std::string k = normal_json({1, 1, 8, 16});
    const std::string mask = tensor_json("f32", {2, 1}, fmt::format(R"("data": [0, {}])", bias));
    return evaluate_case(attention(x, k, k, "", mask),
                         {.backends = {"cpu"}, .precisions = {"f16-storage"}})
        .at(0)
        .row.warnings;
  };
  CHECK(warnings_with(1).empty());
  CHECK_CONTAINS(warnings_with(2000).at(0), "about 50% of 'output' is hardly checked");
}

TEST_CASE("cooperative attention rescales, masks and splits its keys") {
  const std::string variant =
      R"(, "variants": [{"name": "cooperative", "params": {"subgroups": 2, "matrices_n": 1, "workgroups": 4}}])";
  const std::string k = normal_json({1, 1, 150, 8});
  check_matrices_pass(attention(normal_json({1, 2, 9, 8}), k, normal_json({1, 1, 150, 5}),
                                R"("causal": "bottom-right", "scale": 2)") +
                      variant);
  check_matrices_pass(evenly("", tensor_json("bool", {3, 2}, R"("data": [0, 1, 0, 0, 1, 1])")) +
                      variant);
}

TEST_CASE("an attention that does not fit together is refused with the cause") {
  const std::string q = normal_json({1, 3, 2, 4});
  const std::string k = normal_json({1, 1, 5, 4});
  CHECK_CONTAINS(refusal_of(attention(q, normal_json({1, 2, 5, 4}), k)), "must divide q's 3");
  CHECK_CONTAINS(refusal_of(attention(q, normal_json({1, 1, 5, 3}), k)), "[1, kv_heads, keys, 4]");
  CHECK_CONTAINS(refusal_of(attention(q, k, normal_json({1, 1, 4, 4}))), "[1, 1, 5, v_dim]");
  CHECK_CONTAINS(refusal_of(attention(q, k, k, "", normal_json({5, 2}))), "does not broadcast");
  CHECK_CONTAINS(refusal_of(attention(q, k, k, "", tensor_json("i32", {5}, R"("fill": 1)"))),
                 "make it bool");
}

}  // namespace
}  // namespace vkdrift::test
