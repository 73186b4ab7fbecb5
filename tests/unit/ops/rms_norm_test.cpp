#include <fmt/format.h>

#include <cmath>

#include "cmd/outcome.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string rms_norm(std::string_view pair, std::string_view epsilon = "0") {
  return fmt::format(R"("op": "rms_norm", "inputs": {{"x": {}}}, "attrs": {{"epsilon": {}}})",
                     tensor_json("f32", {2}, fmt::format(R"("data": [{}])", pair)), epsilon);
}

TEST_CASE("rms_norm holds where its squares leave the range") {
  for (const char* pair : {"3e38, -1e38", "3e-30, -1e-30"}) check_all_pass(rms_norm(pair));
  check_all_give(rms_norm(R"("inf", 1)"), {NAN, 0});
  check_all_give(rms_norm(R"("inf", "nan")"), {NAN, NAN});
  check_all_give(rms_norm("0, 0", "1e-5"), {0, 0});
}

TEST_CASE_FIXTURE(OwnShader,
                  "a running sum of equal squares passes, and so does storing z in half") {
  write_shader(R"(#extension GL_EXT_shader_16bit_storage : require
      layout(binding = 0) buffer X { T x[]; }; layout(binding = 1) buffer S { T scale[]; };
      layout(binding = 2) buffer Y { T y[]; };)",
               R"(precise float squares = 0.0;
      for (uint j = 0; j < 4096; ++j) squares += float(x[j]) * float(x[j]);
      y[i] = T(float(x[i]) * inversesqrt(squares / 4096.0 + 1e-5));
      y[i] = T(float(y[i]) * float(scale[i]));)");
  const auto check_with = [&](const std::string& x, const char* type,
                              const std::string& precision) {
    const auto config =
        write_config(fmt::format(R"("defines": {{"T": "{}"}})", type),
                     fmt::format(R"("op": "rms_norm", "inputs": {{"x": {}, "scale": {}}})", x,
                                 normal_json({4096})));
    check_passes(evaluate_file(config, {.precisions = {precision}}, {.inspection = Inspection::off})
                     .at(0)
                     .row);
  };
  check_with(tensor_json("f32", {4096}, R"("fill": 0.7)"), "float", "f32");
  check_with(normal_json({4096}), "float16_t", "f16-storage");
}

TEST_CASE("squares that overflow half fail") {
  check_hazard(rms_norm("300, 1"), "half-squares", {.precisions = {"f16-storage", "f16"}});
}

}  // namespace
}  // namespace vkdrift::test
