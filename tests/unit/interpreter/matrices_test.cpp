#include "kernels/shader/compiler.hpp"
#include "tests/support/inspecting.hpp"

namespace vkdrift::test {
namespace {

/// Lavapipe has no matrices of workgroups, so the catalog's references judge the interpreter.
struct Matrices : OwnShader {
  Row inspect(std::string_view members, std::string_view declarations, std::string_view body) {
    write_shader(fmt::format(R"(#extension GL_KHR_memory_scope_semantics : require
        #extension GL_KHR_cooperative_matrix : require
        #extension GL_NV_cooperative_matrix2 : require
        #extension GL_EXT_buffer_reference : require
        #define Matrix(rows, columns, use) coopmat<float, gl_ScopeWorkgroup, rows, columns, gl_MatrixUse##use>
        #define Layout(mode) tensorLayoutNV<2, gl_CooperativeMatrixClampMode##mode##NV>
        #define laid(mode, rows, columns) setTensorLayoutDimensionNV(createTensorLayoutNV(2, gl_CooperativeMatrixClampMode##mode##NV), rows, columns)
        layout(binding = 0) readonly buffer X {{ float x[]; }};
        layout(binding = 2) writeonly buffer Y {{ float y[]; }};
        {})",
                             declarations),
                 body);
    return inspect_file(write_config(R"("dispatch": [1])", members)).at(0);
  }
};

std::string random_floats(const Shape& shape) {
  return tensor_json("f32", shape, R"("random": {})");
}

TEST_CASE_FIXTURE(Matrices,
                  "matrices of workgroups are loaded by tensor layouts, multiplied and reduced") {
  if (std::stoi(glslang_version()) < 15) {
    MESSAGE("this glslang has no GL_NV_cooperative_matrix2");
    return;
  }
  const std::string matmul = fmt::format(
      R"("op": "matmul", "attrs": {{"transpose_b": true}}, "inputs": {{"a": {}, "b": {}}})",
      random_floats({13, 40}), random_floats({27, 40}));
  const char* decoder = R"(layout(binding = 1) readonly buffer W { float w[]; };
      layout(buffer_reference, buffer_reference_align = 4) buffer Block { float four[4]; };
      float decode(const in Block block, const in uint at[2], const in uint within[2]) { return block.four[within[1]]; })";
  const auto product = [](int step) {
    return fmt::format(R"(Matrix(16, 32, Accumulator) sum = Matrix(16, 32, Accumulator)(0);
      Layout(Constant) blocks = setTensorLayoutBlockSizeNV(createTensorLayoutNV(2, gl_CooperativeMatrixClampModeConstantNV), 1, 4);
      blocks = setTensorLayoutDimensionNV(blocks, 27, 40);
      for (uint k = 0; k < 40; k += {}) {{
        Matrix(16, 16, A) a; Matrix(16, 32, B) b;
        coopMatLoadTensorNV(a, x, 0, sliceTensorLayoutNV(laid(Constant, 13, 40), 0, 16, k, 16));
        coopMatLoadTensorNV(b, w, 0, sliceTensorLayoutNV(blocks, 0, 32, k, 16), createTensorViewNV(2, false, 1, 0), decode);
        sum = coopMatMulAdd(a, b, sum);
      }}
      coopMatStoreTensorNV(sum, y, 0, sliceTensorLayoutNV(laid(Constant, 13, 27), 0, 16, 0, 32));)",
                       step);
  };
  check_passes(inspect(matmul, decoder, product(16)));
  CHECK_CONTAINS(inspect(matmul, decoder, product(15)).reason, "the formula is wrong");

  const auto total = [&](const char* axis, const char* mode, const char* extents) {
    check_passes(
        inspect(fmt::format(R"("op": "mean", "attrs": {{"axis": {}}}, "inputs": {{"x": {}}})", axis,
                            random_floats({16, 16})),
                "float add(const in float a, const in float b) { return a + b; }\n"
                "float part(const in uint row, const in uint column, const in float a, const in "
                "float n) { return a / n; }",
                fmt::format(R"(Matrix(16, 16, Accumulator) m, sums;
          coopMatLoadTensorNV(m, x, 0, laid(Undefined, 16, 16));
          coopMatReduceNV(sums, m, gl_CooperativeMatrixReduce{}NV, add);
          coopMatPerElementNV(sums, sums, part, 256.0 / y.length());
          coopMatStoreTensorNV(sums, y, 0, sliceTensorLayoutNV(laid(Constant, {}), 0, 16, 0, 16));)",
                            mode, extents)));
  };
  total("[1]", "Row", "16, 1");
  total("[0]", "Column", "1, 16");
  total("[0, 1]", "RowAndColumn", "1, 1");

  check_passes(inspect(
      fmt::format(
          R"("op": "mirror_pad", "attrs": {{"paddings": [[3, 4], [5, 1]], "mode": "reflect"}}, "inputs": {{"x": {}}})",
          random_floats({9, 10})),
      "",
      R"(Matrix(16, 16, Accumulator) m; Matrix(16, 16, B) turned;
      coopMatLoadTensorNV(m, x, 0, sliceTensorLayoutNV(laid(MirrorRepeat, 9, 10), -3, 16, -5, 16));
      coopMatTransposeNV(turned, m);
      coopMatStoreTensorNV(turned, y, 0, laid(Undefined, 16, 16), createTensorViewNV(2, false, 1, 0));)"));
}

}  // namespace
}  // namespace vkdrift::test
