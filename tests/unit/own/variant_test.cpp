#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

struct Own : OwnShader {
  void check_all_rows_pass(std::string_view keys, std::string_view members = add_case,
                           const Selection& selection = {}) {
    for (const Evaluation& one : evaluate_file(write_config(keys, members), selection))
      check_passes(one.row);
  }

  std::string refusal(std::string_view keys, std::string_view members = add_case) {
    return message_of<UsageError>([&] { evaluate_file(write_config(keys, members)); });
  }
};

TEST_CASE_FIXTURE(Own, "a name and a shader are enough, and length() is the true one") {
  write_shader();
  check_all_rows_pass("");
}

TEST_CASE_FIXTURE(
    Own, "push constants, uniform blocks in any set and specialisation constants go by name") {
  write_shader(
      std::string(add_buffers) + R"(
      struct Range { int first; uint count; };
      layout(push_constant) uniform Push { float scale; uvec2 shape; Range range; };
      layout(set = 1, binding = 0) uniform Left { uint strides[2]; float weight; } left;
      layout(set = 1, binding = 3) uniform Right { float weight; } right;
      layout(constant_id = 4) const int step = 0;
      layout(constant_id = 5) const bool adds = false;)",
      R"(if (i < range.count && range.first == -2 && shape == uvec2(7, 143) && left.strides[0] == 143 && step == 72 && adds)
           y[i] = scale * (left.weight * a[i] + right.weight * b[i]);)");
  check_all_rows_pass(
      R"json("push_constants": {"scale": "1 / 4", "shape": "a.shape", "range": {"first": -2, "count": "output.count"}},
      "uniforms": {"strides": "b.strides", "Left": {"weight": 4}, "Right.weight": "2^a.rank"},
      "spec_constants": {"step": "ceil_div(a.shape[-1], 2)", "5": true}, "dispatch": "ceil_div(output.count, workgroup.x)")json");
}

TEST_CASE_FIXTURE(Own, "a matrix is given column by column, however it is stored") {
  write_shader(
      std::string(add_buffers) +
          "layout(push_constant) uniform Push { layout(row_major) mat3x2 rows; mat3x2 columns; };",
      "const mat3x2 want = mat3x2(1, 2, 3, 4, 5, 6); if (i < y.length() && rows == want && columns "
      "== want) y[i] = a[i] + b[i];");
  check_all_rows_pass(
      R"("push_constants": {"rows": [[1, 2], [3, 4], [5, 6]], "columns": [1, 2, 3, 4, 5, 6]})");
}

TEST_CASE_FIXTURE(
    Own,
    "includes are found beside the shader and in include_dirs, and defines follow parameters") {
  write("near.glsl", "#include \"far.glsl\"\n");
  write("lib/far.glsl", "T add(T a, T b) { return a + b; }\n");
  write_shader(
      std::string(add_buffers) + "\n#include \"near.glsl\"",
      "for (uint j = i * EACH; j < min((i + 1) * EACH, y.length()); ++j) y[j] = add(a[j], b[j]);");
  const auto rows = evaluate_file(write_config(
      R"json("include_dirs": "lib", "params": {"each": [1, 3, 4], "type": "float"}, "where": "each % 2 == 1",
      "defines": {"EACH": "{each}u", "T": "{type}"}, "invocations": ["ceil(output.count / each)"])json"));
  REQUIRE(rows.size() == 2);
  CHECK(rows[1].row.id == "suite/case/vulkan/mine/f32/each=3,type=float");
  for (const Evaluation& one : rows) check_passes(one.row);
}

TEST_CASE_FIXTURE(
    Own, "SPIR-V runs as it is: optimised, stripped, of any version and with any entry point") {
  write_shader(
      R"(layout(binding = 0) readonly buffer A { float a[]; }; layout(binding = 1) readonly buffer B { float b[]; };
      layout(binding = 2) buffer Y { float y[]; }; layout(push_constant) uniform Push { float one; };)",
      "if (i < y.length()) y[i] = a[i] * one + b[i];", "source.comp");
  for (const char* version : {"vulkan1.0", "vulkan1.2", "vulkan1.3"}) {
    REQUIRE(shell(fmt::format("glslangValidator --target-env {} -e kernel --source-entrypoint main "
                              "source.comp -o plain.spv && "
                              "spirv-opt -O --strip-debug plain.spv -o mine.comp",
                              version))
                .exit_code == 0);
    check_all_rows_pass(R"("push_constants": {"0": 1})");
  }
}

TEST_CASE_FIXTURE(
    Own, "passes share scratch buffers, and an output can start from a value or an input") {
  write_shader(
      "layout(binding = 0) readonly buffer X { float x[]; }; layout(binding = 1) buffer Y { float "
      "y[]; };",
      "if (i < y.length()) y[i] += x[i];");
  check_all_rows_pass(R"("bindings": ["b", {"tensor": "output", "init": "a"}])");
  check_all_rows_pass(R"("scratch": {"copy": {"shape": ["a.count"]}}, "passes": [
      {"bindings": ["a", {"tensor": "copy", "init": 0}]}, {"bindings": ["b", "copy"], "invocations": ["copy.count"]},
      {"bindings": ["copy", {"tensor": "output", "init": 0}]}])");
  check_all_rows_pass(R"("bindings": ["a", {"tensor": "output", "init": 2.5}])",
                      R"("op": "add", "inputs": {
      "a": {"dtype": "f32", "shape": [9], "random": {}}, "b": {"dtype": "f32", "shape": [], "fill": 2.5}})");
}

TEST_CASE_FIXTURE(Own, "one source serves every precision, by a macro or by conversion") {
  write_shader(any_precision_buffers, "if (i < y.length()) y[i] = T(float(a[i]) + float(b[i]));");
  check_all_rows_pass("", add_case, every_precision);
  write_shader();
  check_all_rows_pass(
      R"("bindings": [{"tensor": "a", "dtype": "f32"}, {"tensor": "b", "dtype": "f32"}, {"tensor": "output", "dtype": "f32"}])",
      add_case, every_precision);
  CHECK(evaluate_file(write_config(R"("precision": "f32")"), every_precision).back().row.status ==
        Status::skipped);
}

TEST_CASE_FIXTURE(Own, "packed tensors come as buffers or images, and bindings may leave gaps") {
  write_shader(
      R"(layout(binding = 0) uniform sampler2D a; layout(binding = 1) readonly buffer B { vec4 b[]; };
      layout(binding = 3, rgba32f) writeonly uniform image2D y;)",
      "ivec2 at = ivec2(i % 72, i / 72); if (i < b.length()) imageStore(y, at, texelFetch(a, at, "
      "0) + b[i]);");
  check_all_rows_pass(
      R"("bindings": [{"tensor": "a", "layout": "packed"}, {"tensor": "b", "layout": "packed"}, null, {"tensor": "output", "layout": "packed"}])");
}

TEST_CASE_FIXTURE(Own, "a mismatch is refused with its place, before any device is opened") {
  write_shader(std::string(add_buffers) + "\nlayout(push_constant) uniform Push { uint n; };");
  const auto with_n = [&](const std::string& keys) {
    return refusal(R"("push_constants": {"n": 1}, )" + keys);
  };
  CHECK_CONTAINS(refusal(""), "variants[0].push_constants: 'uint n' has no value");
  CHECK_CONTAINS(refusal(R"("push_constants": {"n": -1})"), "cannot hold -1");
  CHECK_CONTAINS(refusal(R"("push_constants": {"n": 1, "m": 1})"),
                 "'m' is not in the shader, whose members are [n]");
  CHECK_CONTAINS(refusal(R"("push_constants": {"n": "x.count"})"),
                 "push_constants.n: 'x.count' is no number here; use one of a.count");
  CHECK_CONTAINS(refusal(R"("push_constants": {"n": "a.shape[2]"})"), "a.shape = [7, 143]");
  CHECK_CONTAINS(refusal(R"("push_constants": {"n": "1 +"})"), "'1 +' is no expression");
  CHECK_CONTAINS(with_n(R"("params": {"w": 1}, "where": "w = 2")"), "write == to compare");
  CHECK_CONTAINS(with_n(R"("dispatch": ["output.count / 64"])"), "dispatch[0]: it gives 15.640625");
  CHECK_CONTAINS(with_n(R"("bindings": ["a", "output"])"),
                 "has bindings [0 'A', 1 'B', 2 'Y'], but gets [a, output]");
  CHECK_CONTAINS(with_n(R"("bindings": ["a", "b", "out"])"), "bindings[2]: unknown tensor 'out'");
  CHECK_CONTAINS(with_n(R"("bindings": ["a", "output", "b"])"), "binding 1 ('B') is readonly");
  CHECK_CONTAINS(with_n(R"("bindings": ["output", "a", "b"])"), "binding 2 ('Y') is writeonly");
  CHECK_CONTAINS(with_n(R"("spec_constants": {"tile": 4})"), "no specialisation constant 'tile'");
  CHECK_CONTAINS(with_n(R"("params": {"tile": [4, 8]})"), "params.tile: nothing uses it");
  CHECK_CONTAINS(refusal(R"("push_constants": {"n": 1})",
                         std::string(add_case) + R"(, "precision": "f16-storage")"),
                 "binding 0 ('A') holds float, but 'a' is stored as f16");
}

TEST_CASE_FIXTURE(Own,
                  "a shader that is missing, broken or beyond vkdrift is refused with the cause") {
  CHECK_CONTAINS(refusal(""), "mine.comp cannot be read");
  write_shader("\n\nfloat oops = ;");
  CHECK_CONTAINS(refusal(""), "mine.comp:4: error");
  write_shader("#include \"absent.glsl\"");
  CHECK_CONTAINS(refusal(""), "include_dirs");
  write("loop.glsl", "#include \"loop.glsl\"\n");
  write_shader("#include \"loop.glsl\"");
  CHECK_CONTAINS(refusal(""), "includes itself");
  write_shader("layout(binding = 0) uniform samplerCube sky;", "");
  CHECK_CONTAINS(refusal(""), "a cube map");
  write("mine.comp", std::string("\x03\x02\x23\x07\0\0\1\0junk", 12));
  CHECK_CONTAINS(refusal(""), "not valid SPIR-V");
}

constexpr std::string_view scaled_case = R"("op": "scale", "inputs": {
    "x": {"dtype": "f32", "shape": [3], "data": [1, 2, 3]}, "factor": {"dtype": "f32", "shape": [], "random": {"low": 2, "high": 2}}})";
constexpr std::string_view scaled_buffers =
    "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer F { float f; }; "
    "layout(binding = 2) buffer Y { float y[]; };";

TEST_CASE_FIXTURE(
    Own,
    "an op outside the catalog is held to an expected tensor, with its inputs in the order given") {
  write_shader(scaled_buffers, "if (i < 3) y[i] = x[i] * f;");
  const auto with = [](const char* data) {
    return fmt::format(R"({}, "expected": {})", scaled_case, tensor_json("f32", {3}, data));
  };
  check_all_rows_pass("", with(R"("data": [2, 4, 6])"));
  CHECK(evaluate_file(write_config("", with(R"("data": [2, 4, 6.00001])"))).front().row.status ==
        Status::fail);
  CHECK(evaluate_file(write_config("", with(R"("data": [2, 4, 6])")), {.seed = 1})
            .front()
            .row.status == Status::skipped);
  CHECK_CONTAINS(refusal("", scaled_case), R"(add "expected" or "reference")");
  CHECK_CONTAINS(refusal("", std::string(add_case) + R"(, "reference": "mine")"),
                 "for ops outside the catalog");
}

TEST_CASE_FIXTURE(Own, "or to another variant, which known failures can name too") {
  write_shader(scaled_buffers, "if (i < 3) y[i] = x[i] * f + OFF;");
  const auto rows = evaluate_file(write("c.json", config_of(std::string(scaled_case) + R"(,
      "output": {"dtype": "f32", "shape": [3]}, "reference": "plain", "tolerance": {"abs": 0.01},
      "known_failures": [{"variant": "far", "why": "it is off"}], "variants": [
        {"name": "near", "shader": "mine.comp", "defines": {"OFF": 0.005}},
        {"name": "far", "shader": "mine.comp", "defines": {"OFF": 0.02}},
        {"name": "plain", "shader": "mine.comp", "defines": {"OFF": 0}}])")));
  REQUIRE(rows.size() == 3);
  CHECK(required(rows[0].row.drift).bound_used == doctest::Approx(0.5).epsilon(0.01));
  CHECK(rows[1].row.status == Status::known_failure);
  check_passes(rows[2].row);
  CHECK_CONTAINS(rows[2].row.warnings.at(0), "held only to itself");
}

TEST_CASE_FIXTURE(Own, "a reference that leaves gaps passes nothing") {
  write_shader(scaled_buffers,
               "if (i < COUNT) y[i] = i < 2 ? x[i] * f : uintBitsToFloat(0x7fc00000u);");
  const auto file = write("c.json", config_of(std::string(scaled_case) + R"(,
      "output": {"dtype": "f32", "shape": ["x.count"]}, "reference": "short", "variants": [
        {"name": "nan", "shader": "mine.comp", "defines": {"COUNT": 3}},
        {"name": "short", "shader": "mine.comp", "defines": {"COUNT": 2}}])"));
  CHECK_CONTAINS(evaluate_file(file).front().row.reason,
                 "the reference 'short' leaves elements unwritten");
}

}  // namespace
}  // namespace vkdrift::test
