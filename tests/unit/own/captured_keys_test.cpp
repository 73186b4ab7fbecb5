#include "tests/support/inspecting.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE_FIXTURE(OwnShader,
                  "bindings by place see their bytes of a tensor that starts as an input") {
  write_shader(R"(layout(set = 1, binding = 4) buffer Low { float low[]; };
      layout(binding = 2) buffer High { uint high[]; };
      layout(binding = 3) buffer Unused { float unused[]; };
      layout(push_constant) uniform Constants { float mark; };)",
               "if (i < high.length()) high[i] = floatBitsToUint(low[i] + low.length() + "
               "(floatBitsToUint(mark) & 15u));");
  const auto config = [&](const char* bytes) {
    return write_config(
        fmt::format(R"("push_constants": {{"0": {{"bits": "0x7fc00003"}}}}, "bindings": {{
        "1.4": {{"tensor": "output", "bytes": [0, 16]}}, "2": {{"tensor": "output", "prior": "x", "bytes": {}}}}})",
                    bytes),
        R"("op": "own", "inputs": {"x": {"dtype": "f32", "shape": [8], "ramp": {}}},
        "expected": {"dtype": "f32", "shape": [8], "data": [0, 1, 2, 3, 7, 8, 6, 7]})");
  };
  check_passes(evaluate_file(config("[16, 8]")).at(0).row);
  check_passes(inspect_file(config("[16, 8]")).at(0));
  CHECK(evaluate_file(config("[16, 12]")).at(0).row.status == Status::fail);
  CHECK_CONTAINS(inspect_file(config("[16, 20]")).at(0).reason, "within the 32 bytes of 'output'");
}

TEST_CASE_FIXTURE(Inspecting, "robust images read zeros outside, and drop writes") {
  write_shader(
      "layout(binding = 0, r32f) readonly uniform image1D x;\nlayout(binding = 1, r32f) writeonly "
      "uniform image1D y;",
      "imageStore(y, int(i), imageLoad(x, int(i) + 1) + 1);");
  const char* members =
      R"("op": "own", "inputs": {"x": {"dtype": "f32", "shape": [3], "data": [5, 6, 7]}},
      "expected": {"dtype": "f32", "shape": [3], "data": [7, 8, 1]})";
  CHECK(inspect_file(write_config("", members)).at(0).status == Status::fail);
  check_passes(inspect_file(write_config(R"("robust_images": true)", members)).at(0));
  CHECK(evaluate_file(path() / "c.json").at(0).row.status != Status::fail);
}

}  // namespace
}  // namespace vkdrift::test
