#include "tests/support/twins.hpp"

namespace vkdrift::test {
namespace {

constexpr std::string_view x_and_y =
    "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer Y { float y[]; };";

TEST_CASE_FIXTURE(Twins, "an output's gaps must stay as they are, and its spare lanes are free") {
  copy_of({3, 5});
  write_shader(x_and_y, "if (i < 15) y[2 + i / 5 * 8 + i % 5] = x[i]; if (FAULT == 1) y[7] = 0;");
  check_twins(
      R"("bindings": ["x", {"tensor": "output", "strides": [8, 1], "offset": 2, "padding": 0}])",
      "writes outside 'output'");
  write_shader(x_and_y,
               "if (i < 24 + FAULT) y[i] = i % 8 < 5 && i < 24 ? x[i / 8 * 5 + i % 8] : 7;");
  check_twins(R"("bindings": ["x", {"tensor": "output", "pack": {"axis": -1, "lanes": 4}}])",
              "writes outside 'output'");
}

TEST_CASE_FIXTURE(Twins, "an input's spare lanes are poison unless it has padding") {
  members = R"("op": "sum", "inputs": {"x": {"dtype": "f32", "shape": [6], "ramp": {"start": 1}}})";
  write_shader(
      x_and_y,
      "if (i > 0) return; float sum = 0; for (int k = 0; k < 8; ++k) sum += x[k]; y[0] = sum;");
  const auto with = [&](const char* padding) {
    return row(fmt::format(
        R"("bindings": [{{"tensor": "x", "pack": {{"axis": 0, "lanes": 4}}{}}}, "output"])",
        padding));
  };
  check_passes(with(R"(, "padding": 0)"));
  CHECK(required(with(R"(, "padding": 1)").drift).max_abs == 2);
  CHECK_CONTAINS(with("").reason, "it reads outside");
}

TEST_CASE_FIXTURE(Twins,
                  "packed channels may have a stride of their own, and a transposed view too") {
  copy_of({6, 3});
  write_shader(
      "layout(binding = 0) buffer X { vec4 x[]; }; layout(binding = 1) buffer Y { float y[]; };",
      "uint c = i % 6, w = i / 6; if (w < 3) y[i] = x[c / 4 * (4 - FAULT) + w][c % 4];");
  check_twins(
      R"("bindings": [{"tensor": "x", "pack": {"axis": 0, "lanes": 4}, "strides": [16, 4, 1]},
                              {"tensor": "output", "strides": [1, 6]}])",
      "6 of 18 elements wrong");
}

TEST_CASE_FIXTURE(Twins, "writing an input's gaps is a fault") {
  copy_of({4});
  write_shader(x_and_y, "if (i < 4) y[i] = x[2 * i]; if (FAULT == 1) x[3] = 0;");
  check_twins(R"("bindings": [{"tensor": "x", "strides": [2]}, "output"])", "writes outside 'x'");
}

TEST_CASE_FIXTURE(Twins, "a view that cannot be is refused with the cause") {
  copy_of({3, 5});
  write_shader(x_and_y, "y[0] = x[0];");
  const auto for_output = [&](const char* keys) {
    return refusal(fmt::format(R"("bindings": ["x", {{"tensor": "output", {}}}])", keys));
  };
  CHECK_CONTAINS(for_output(R"("strides": [4, 1])"), "overlaps itself");
  CHECK_CONTAINS(for_output(R"("strides": [0, 1])"), "overlaps itself");
  CHECK_CONTAINS(for_output(R"("strides": [1])"), "lies as [3, 5]; give 2 strides");
  CHECK_CONTAINS(for_output(R"("strides": [-5, 1])"), "no 32-bit count");
  CHECK_CONTAINS(for_output(R"("strides": [4e9, 1])"), "above the limit");
  CHECK_CONTAINS(for_output(R"("offset": 1e30)"), "no 32-bit count");
  CHECK_CONTAINS(for_output(R"("offset": 2147483647)"), "above the limit");
  CHECK_CONTAINS(for_output(R"("pack": {"axis": 2, "lanes": 4})"), "pack.axis");
  CHECK_CONTAINS(for_output(R"("pack": {"axis": 0, "lanes": 0})"), "pack.lanes");
  CHECK_CONTAINS(for_output(R"("layout": "packed", "offset": 1)"), "a whole layout");
}

TEST_CASE_FIXTURE(Twins,
                  "an array of descriptors takes a list, and each has its own length and guards") {
  for (const char* size : {"2", ""}) {
    write_shader(fmt::format(R"(layout(binding = 0) buffer In {{ float at[]; }} both[{}];
                                layout(binding = 1) buffer Y {{ float y[]; }};)",
                             size),
                 "if (i < both[1].at.length()) y[i] = both[0].at[i] + both[1].at[i + FAULT];");
    check_twins(R"("bindings": [["a", "b"], "output"])", "it reads outside");
  }
  CHECK_CONTAINS(refusal(R"("bindings": [["a", "b", "a"], "output"])"),
                 "takes 2 tensors, and gets 3");
}

TEST_CASE_FIXTURE(Twins, "a uniform block may be a tensor") {
  copy_of({8});
  write_shader(
      "layout(binding = 0) uniform X { vec4 x[3]; }; layout(binding = 1) buffer Y { float y[]; };",
      "if (i < 8) y[i] = x[i / 4 + FAULT][i % 4];");
  check_twins(R"("bindings": ["x", "output"])", "it reads outside");
}

TEST_CASE_FIXTURE(Twins,
                  "an address may be two words of a uniform block, and has a layout and guards") {
  copy_of({5});
  write_shader(R"(#extension GL_EXT_buffer_reference : require
                  #extension GL_EXT_buffer_reference_uvec2 : require
                  layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
                  layout(binding = 0) buffer Y { float y[]; };
                  layout(binding = 1) uniform U { uvec2 x; };)",
               "if (i < 5) y[i] = Floats(x).at[2 * i + FAULT];");
  check_twins(
      R"("bindings": ["output"], "uniforms": {"x": {"address": {"tensor": "x", "strides": [2]}}})",
      "it reads outside");
}

TEST_CASE_FIXTURE(Twins, "a null binding must not be touched") {
  write_shader(std::string(add_buffers) + "layout(binding = 3) buffer N { float none[]; };",
               std::string(add_body) + "if (FAULT == 1) none[0] = 1;");
  check_twins(R"("bindings": ["a", "b", "output", null])", "writes outside 'null, at binding 3'");
}

}  // namespace
}  // namespace vkdrift::test
