#include <fmt/format.h>

#include "kernels/tensor/npy.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::vector<Format> named_floats() {
  std::vector<Format> formats(scalar_formats.begin(), scalar_formats.end());
  std::erase_if(formats,
                [](const Format& one) { return !is_float(one.dtype) || one.dtype == DType::f32; });
  return formats;
}

TEST_CASE("each family takes floats of every format, and gives f32") {
  // {0} is in the format, and {1} in f32.
  constexpr std::array families{
      R"("op": "mul", "inputs": {{"a": {0}, "b": {1}}})",
      R"("op": "sqrt", "inputs": {{"x": {0}}})",
      R"("op": "max", "inputs": {{"x": {0}}}, "attrs": {{"axis": 1}})",
      R"("op": "softmax", "inputs": {{"x": {0}}})",
      R"("op": "reshape", "inputs": {{"x": {0}}}, "attrs": {{"shape": [2, 8]}})",
      R"("op": "mirror_pad", "inputs": {{"x": {0}}}, "attrs": {{"paddings": [[1, 0], [1, 2]], "mode": "reflect"}},
         "variants": ["vec4", {{"name": "packed", "params": {{"storage": "image"}}}}])",
      R"("op": "scatter_nd", "attrs": {{"shape": [2, 4]}},
         "inputs": {{"indices": {{"dtype": "i32", "shape": [4], "data": [1, 0, 1, 1]}}, "updates": {0}}})",
      R"("op": "matmul", "inputs": {{"a": {1}, "b": {0}}}, "variants": ["naive", "tiled-vec4"])"};
  for (const Format& format : named_floats()) {
    for (const std::string_view family : families) {
      const std::string members = fmt::format(
          fmt::runtime(family), tensor_json(format.name, {4, 4}, R"("random": {"low": 0})"),
          tensor_json("f32", {4, 4}, R"("random": {})"));
      INFO(members);
      CHECK(load_config(config_of(members))[0].problem.output().dtype == DType::f32);
      check_all_pass(members, {.precisions = {"f32", "f16"}});
    }
  }
}

TEST_CASE("the reference starts from the stored values, in every precision") {
  for (const Format& format : named_floats()) {
    INFO(format.name);
    const double tie = 1 + format.spacing.epsilon / 2;
    check_all_give(
        fmt::format(
            R"("op": "sub", "variants": ["unpacked"], "inputs": {{"a": {}, "b": {}}})",
            tensor_json(format.name, {2}, fmt::format(R"("data": [{}, {}])", tie, tie + 1e-9)),
            tensor_json("f32", {}, R"("fill": 1)")),
        {0, format.spacing.epsilon}, every_precision);
  }
}

TEST_CASE("bf16 beyond half's range is not lost on the way into half arithmetic") {
  check_all_give(R"("op": "mul", "variants": ["unpacked"], "inputs": {
      "a": {"dtype": "bf16", "shape": [], "fill": "0x1p40"}, "b": {"dtype": "bf16", "shape": [], "fill": "0x3p-40"}})",
                 {3}, every_precision);
  check_all_pass(R"("op": "reshape", "attrs": {"shape": [2, 2]},
      "inputs": {"x": {"dtype": "bf16", "shape": [4], "data": [1e-7, 1e-39, 1e30, "nan"]}})",
                 every_precision);
}

TEST_CASE_FIXTURE(OwnShader,
                  "a user's shader gets each format as it is named, and is judged in it") {
  for (const Format& format : named_floats()) {
    INFO(format.name);
    const std::string tensor = tensor_json(format.name, {5}, R"("data": [1, 2, 0.5, 5, 10])");
    const auto config = write_config(
        "", fmt::format(R"("op": "mine", "inputs": {{"x": {0}}}, "expected": {0})", tensor));
    const auto row_with = [&](int ulps) {
      write_shader(fmt::format(R"(#extension GL_EXT_shader_{0}bit_storage : require
          layout(binding = 0) buffer X {{ uint{0}_t x[]; }};
          layout(binding = 1) buffer Y {{ uint{0}_t y[]; }};)",
                               8 * format.block_bytes),
                   fmt::format("if (i < 5) y[i] = uint{}_t(uint(x[i]) + {});",
                               8 * format.block_bytes, ulps));
      return evaluate_file(config).at(0).row;
    };
    CHECK(required(row_with(2).drift).max_ulp == 2);
    CHECK(row_with(2).status == Status::pass);
    CHECK(row_with(3).status == Status::fail);

    write_shader(
        "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer Y { uint y[]; };",
        "y[i] = uint(x[i]);");
    CHECK_CONTAINS(message_of<UsageError>([&] { evaluate_file(config); }),
                   fmt::format("'x' is stored as {}", format.name));
  }
}

TEST_CASE_FIXTURE(OwnShader, "a file of halves that is named f16 still serves as f32") {
  write("ones.npy", npy_bytes(Tensor::filled({DType::f16, {9}}, 1)));
  write("twos.npy", npy_bytes(Tensor::filled({DType::f16, {9}}, 2)));
  write_shader();
  for (const char* op : {"add", "mine"}) {
    const auto rows = evaluate_file(write_config("", fmt::format(R"("op": "{}",
        "inputs": {{"a": {{"file": "ones.npy", "dtype": "f16"}}, "b": {{"file": "ones.npy"}}}},
        "expected": {{"file": "twos.npy", "dtype": "float16"}})",
                                                                 op)));
    check_passes(rows.at(0).row);
  }
}

}  // namespace
}  // namespace vkdrift::test
