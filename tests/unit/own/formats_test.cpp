#include "tests/support/twins.hpp"

namespace vkdrift::test {
namespace {

constexpr std::string_view halves_to_floats = R"(#extension GL_EXT_shader_16bit_storage : require
    layout(binding = 0) buffer X { float16_t x[]; }; layout(binding = 1) buffer Y { float y[]; };)";

TEST_CASE_FIXTURE(Twins, "the reference starts from what a binding's dtype leaves of an input") {
  copy_of({64});
  write_shader(halves_to_floats, "y[i] = float(x[i]) * (1 + FAULT * 1e-5);");
  check_twins(R"("bindings": [{"tensor": "x", "dtype": "f16"}, "output"])", "outside the bound");
}

TEST_CASE_FIXTURE(Twins, "beside half inputs, an f32 output is judged as f32") {
  members = R"("op": "sqrt", "precision": "f16-storage",
               "inputs": {"x": {"dtype": "f32", "shape": [64], "random": {"low": 0.1}}})";
  write_shader(halves_to_floats, "y[i] = sqrt(float(x[i])) * (1 + FAULT * 1e-5);");
  check_twins(R"("bindings": ["x", {"tensor": "output", "dtype": "f32"}])", "outside the bound");
}

TEST_CASE_FIXTURE(Twins, "a raw file is little-endian elements, of exactly its shape") {
  write("x.bin", std::string("\x38\x7e\x01\xc0", 4));
  const auto with = [&](const char* dtype, int count, const char* values) {
    members = fmt::format(
        R"("op": "reshape", "attrs": {{"shape": [-1]}}, "inputs": {{"x": {{"dtype": "{}", "shape": [{}], "file": "x.bin"}}}},
        "expected": {{"dtype": "f32", "shape": [{}], "data": {}}})",
        dtype, count, count, values);
    return write("c.json", config_of(members));
  };
  check_passes(evaluate_file(with("f8e4m3", 4, "[1, 448, 0.001953125, -2]")).at(0).row);
  check_passes(evaluate_file(with("f16", 2, R"(["nan", -2.001953125])")).at(0).row);
  CHECK_CONTAINS(message_of<UsageError>([&] { evaluate_file(with("f32", 2, "[0, 0]")); }),
                 "raw data of 4 bytes, where f32 [2] needs 8");
}

TEST_CASE("dtypes may be spelled as NumPy and PyTorch do") {
  for (const auto& [spelling, dtype] : {std::pair("torch.bfloat16", DType::bf16),
                                        {"np.float16", DType::f16},
                                        {"half", DType::f16},
                                        {"float8_e4m3fn", DType::f8e4m3},
                                        {"torch.float8_e5m2", DType::f8e5m2},
                                        {"numpy.uint8", DType::u8},
                                        {"int16", DType::i16},
                                        {"uint32", DType::u32}}) {
    const std::string members = fmt::format(R"("op": "exp", "inputs": {{"x": {}}})",
                                            tensor_json(spelling, {1}, R"("fill": 1)"));
    CHECK(load_config(config_of(members)).at(0).inputs.at("x").type.dtype == dtype);
  }
}

TEST_CASE_FIXTURE(Twins, "an op outside the catalog has attributes for its expressions") {
  members = R"("op": "shift", "attrs": {"by": 0.5, "window": [1, 2], "twice": true},
      "inputs": {"x": {"dtype": "u16", "shape": [2], "data": [1, 65535]}},
      "expected": {"dtype": "f32", "shape": [2], "data": [5, 131073]})";
  write_shader(
      R"(layout(binding = 0) buffer X { uint x; }; layout(binding = 1) buffer Y { float y[]; };
                  layout(push_constant) uniform P { float by, times; };)",
      "if (i < 2) y[i] = times * (by + (FAULT == 1 ? bitfieldExtract(int(x), 16 * int(i), 16) "
      ": int(x >> 16 * i & 0xffff)));");
  check_twins(
      R"("push_constants": {"by": "attrs.by + attrs.window[0]", "times": "1 + attrs.twice"})",
      "1 of 2 elements wrong");
}

}  // namespace
}  // namespace vkdrift::test
