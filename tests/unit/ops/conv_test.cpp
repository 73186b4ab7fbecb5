#include <fmt/format.h>

#include <cmath>

#include "cmd/outcome.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string conv(const std::string& x, const std::string& w, std::string_view attrs) {
  return fmt::format(R"("op": "conv2d", "inputs": {{"x": {}, "w": {}}}, "attrs": {{{}}})", x, w,
                     attrs);
}

TEST_CASE("conv2d correlates, with its paddings, strides, dilations and groups") {
  const std::string row = tensor_json("f32", {1, 1, 1, 4}, R"("data": [1, 2, 3, 4])");
  const std::string taps = tensor_json("f32", {1, 1, 1, 2}, R"("data": [10, 1])");
  check_all_give(conv(row, taps, R"("paddings": [[0, 0], [1, 0]], "strides": 2)"), {1, 23});
  check_all_give(conv(row, taps, R"("dilations": [1, 2])"), {13, 24});
  check_all_give(conv(tensor_json("f32", {1, 1, 2, 2}, R"("data": [1, 2, 3, 4])"),
                      tensor_json("f32", {2, 1, 1, 1}, R"("data": [10, -1])"),
                      R"("layout": "nhwc", "groups": 2, "activation": "relu")"),
                 {10, 0, 30, 0});
}

TEST_CASE("a kernel may skip the padding under an infinite weight, but not the weight elsewhere") {
  const auto cases =
      load_config(config_of(conv(tensor_json("f32", {1, 1, 1, 2}, R"("data": [1, 2])"),
                                 tensor_json("f32", {1, 1, 1, 2}, R"("data": ["inf", 3])"),
                                 R"("paddings": [[0, 0], [1, 0]])")));
  const Workload workload({.source = cases.data(), .precision = f32_precision}, pool());
  const auto passes = [&](double first, double second) {
    return !workload.check(Tensor::from_values(workload.stored(0), std::array{first, second}))
                .is_wrong();
  };
  CHECK(passes(NAN, HUGE_VAL));
  CHECK(passes(3, HUGE_VAL));
  CHECK(!passes(0, HUGE_VAL));
  CHECK(!passes(3, 6));
}

TEST_CASE_FIXTURE(OwnShader, "an edge filter may be summed tap by tap") {
  write_shader(
      R"(layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer W { float w[]; };
      layout(binding = 2) buffer Y { float y[]; };)",
      R"(precise float sum = 0.0;
      for (uint tap = 0; tap < 2; ++tap) for (uint c = 0; c < 1024; ++c) sum += x[c * 65 + i + tap] * w[c * 2 + tap];
      if (i < 64) y[i] = sum;)");
  std::vector<int> edge(2048, 1);
  for (std::size_t i = 1; i < edge.size(); i += 2) edge[i] = -1;
  const std::string members = conv(
      tensor_json("f32", {1, 1024, 1, 65}, R"("random": {"low": 0})"),
      tensor_json("f32", {1, 1024, 1, 2}, fmt::format(R"("data": [{}])", fmt::join(edge, ", "))),
      "");
  check_passes(evaluate_file(write_config("", members)).at(0).row);
}

TEST_CASE("a window of more terms than a loop may take is summed in slices") {
  check_all_pass(conv(normal_json({1, 2, 1, 80002}), normal_json({4, 1, 1, 40001}),
                      R"("layout": "nhwc", "groups": 2)") +
                 R"(, "variants": ["implicit"])");
}

TEST_CASE("cooperative matrices convolve in both layouts") {
  const std::string variant = R"(, "variants": [{"name": "cooperative", "params": {
      "tile_m": 32, "tile_n": 16, "tile_k": 16, "matrices_m": 1, "matrices_n": 1}}])";
  check_matrices_pass(conv(normal_json({2, 4, 5, 16}), normal_json({6, 2, 3, 8}),
                           R"("layout": "nhwc", "groups": 2, "paddings": [[1, 0], [1, 1]])") +
                      variant);
  check_matrices_pass(conv(normal_json({2, 3, 4, 5}), normal_json({5, 3, 3, 2}), "") + variant);
}

TEST_CASE("a convolution that does not fit together is refused with the cause") {
  const std::string x = normal_json({1, 4, 5, 5});
  const std::string w = normal_json({2, 4, 3, 3});
  CHECK_CONTAINS(refusal_of(conv(x, w, R"("groups": 3)")), "must divide x's 4 channels");
  CHECK_CONTAINS(refusal_of(conv(x, w, R"("layout": "nhwc")")), "its filters have 3 channels");
  CHECK_CONTAINS(refusal_of(conv(x, w, R"("dilations": 3)")), "spans 7 rows");
  CHECK_CONTAINS(refusal_of(conv(x, w, R"("strides": [1, 0])")), "from 1 to");
  CHECK_CONTAINS(refusal_of(conv(x, w, R"("paddings": [[1, 1]])")),
                 "[[top, bottom], [left, right]]");
}

}  // namespace
}  // namespace vkdrift::test
