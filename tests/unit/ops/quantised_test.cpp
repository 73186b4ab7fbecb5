#include <fmt/format.h>

#include <cmath>

#include "cmd/outcome.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/twins.hpp"

namespace vkdrift::test {
namespace {

std::string product(std::string_view dtype, std::size_t k, std::string_view more = "") {
  return fmt::format(
      R"("op": "matmul", "inputs": {{"a": {}, "b": {}}}, "attrs": {{"transpose_b": true}}{})",
      normal_json({2, k}), tensor_json(dtype, {9, k}, R"("random": {})"), more);
}

Tensor from_hex(DType dtype, std::string_view hex) {
  Tensor block({dtype, {32}});
  for (std::size_t i = 0; i < block.bytes().size(); ++i)
    block.bytes()[i] =
        static_cast<std::byte>(std::stoi(std::string(hex.substr(2 * i, 2)), nullptr, 16));
  return block;
}

TEST_CASE("blocks that ggml quantised read as ggml reads them, and are stored again unchanged") {
  // ggml 0.12 made these of 0.37 i - 5.
  const Tensor q4 = from_hex(DType::q4_0, "78ba7e6e6d5d5c5c4b4b3b3a2a2919180807");
  const Tensor q8 =
      from_hex(DType::q8_0, "852a9ea5acb4bbc2c9d1d8dfe6eef5fc040b121921282f363e454c535b626970787f");
  const auto some = [](const Tensor& block) {
    return std::array{block.get(0), block.get(15), block.get(16), block.get(31)};
  };
  CHECK(some(q4) == std::array{-4.8515625, 0.80859375, 0.80859375, 6.46875});
  CHECK(some(q8) ==
        std::array{-4.99151611328125, 0.560272216796875, 0.91680908203125, 6.468597412109375});
  for (const Tensor* block : {&q4, &q8})
    CHECK(
        same_bytes(block->converted(DType::f32).converted(block->dtype()).bytes(), block->bytes()));
}

TEST_CASE("every kernel reads a block's values, with its overrides") {
  for (const auto& [dtype, largest] : {std::pair("q4_0", -8), {"q8_0", 127}}) {
    std::vector<double> values(64, 2);
    values[20] = values[35] = largest;
    values[63] = -3;
    const std::string source = fmt::format(
        R"("fill": 2, "overrides": [{{"index": 20, "value": {0}}}, {{"index": 35, "value": {0}}}, {{"index": -1, "value": -3.2}}])",
        largest);
    check_all_give(fmt::format(R"("op": "cast", "attrs": {{"to": "f32"}}, "inputs": {{"x": {}}})",
                               tensor_json(dtype, {2, 32}, source)),
                   values);
  }
}

TEST_CASE_FIXTURE(OwnShader, "q4_0's excess of 8 may be taken off after the sum") {
  write_shader(R"(#extension GL_EXT_shader_16bit_storage : require
      #extension GL_EXT_shader_8bit_storage : require
      struct Block { float16_t d; uint8_t q[16]; };
      layout(binding = 0) buffer A { float a[]; }; layout(binding = 1) buffer B { Block b[]; };
      layout(binding = 2) buffer Y { float y[]; };)",
               R"(precise vec2 sums = vec2(0.0);
      for (uint j = 0; j < 32; ++j) sums += a[j] * vec2(uint(b[i].q[j % 16]) >> j / 16 * 4 & 15u, 1.0);
      y[i] = float(b[i].d) * (sums.x - 8.0 * sums.y);)");
  const std::string members = fmt::format(
      R"("op": "matmul", "inputs": {{"a": {}, "b": {}}}, "attrs": {{"transpose_b": true}})",
      tensor_json("f32", {1, 32},
                  R"("random": {"low": 0}, "overrides": [{"index": 3, "value": 500.3}])"),
      tensor_json("q4_0", {256, 32}, R"("random": {"dist": "normal"})"));
  check_passes(evaluate_file(write_config("", members)).at(0).row);
}

TEST_CASE("a lost last block fails") { check_hazard(product("q4_0", 96), "lost-block"); }

TEST_CASE("integer dot products trade accuracy by the byte") {
  for (const char* dtype : {"q4_0", "q8_0"}) {
    const auto rows = evaluate_case(product(
        dtype, 160, R"(, "variants": [{"name": "integer-dot", "params": {"bytes": [1, 3]}}])"));
    REQUIRE(rows.size() == 4);
    for (const Evaluation& one : rows) {
      CHECK(one.row.status == (contains(one.row.id, "bytes=3") ? Status::pass : Status::fail));
      CHECK(required(one.row.drift).nmse < 1e-4);
    }
  }
}

TEST_CASE("matrix-vector takes dense weights too, and parts of every size") {
  const std::string_view parts =
      R"(, "variants": [{"name": "matrix-vector", "params": {"part": [8, 32], "workgroup_size": 3}}])";
  for (const auto& [dtype, k] : {std::pair("f16", 260), {"f32", 131}, {"q4_0", 160}, {"q8_0", 160}})
    check_all_pass(product(dtype, k, parts));
}

TEST_CASE("cooperative matrices take quantised weights, and align large factors first") {
  const std::string variant = R"(, "variants": [{"name": "cooperative", "params": {
      "tile_m": 32, "tile_n": 32, "tile_k": 16, "matrices_m": 2, "matrices_n": 2}}])";
  check_matrices_pass(product("q4_0", 96, variant));
  for (const std::size_t k : {3UL, 18UL})
    check_matrices_pass(fmt::format(R"("op": "matmul", "inputs": {{"a": {}, "b": {}}}{})",
                                    normal_json({257, k}), normal_json({k, 257}), variant));
}

TEST_CASE_FIXTURE(Twins, "blocks that cannot be are refused with the cause") {
  CHECK_CONTAINS(refusal_of(product("q4_0", 48)), "blocks of 32 along the last axis");
  CHECK_CONTAINS(refusal_of(product("q8_0", 32, R"(, "output": {"dtype": "q8_0"})")),
                 "only an input");
  CHECK_CONTAINS(
      refusal_of(fmt::format(R"("op": "matmul", "inputs": {{"a": {}, "b": {}}})",
                             normal_json({1, 32}), tensor_json("q4_0", {32, 32}, R"("fill": 1)"))),
      R"(set "transpose_b")");
  copy_of({2, 32}, "q4_0");
  write_shader(
      "layout(binding = 0) buffer X { uint x[]; }; layout(binding = 1) buffer Y { float y[]; };",
      "y[i] = float(x[i]);");
  CHECK_CONTAINS(refusal(R"("bindings": [{"tensor": "x", "offset": 32}, "output"])"),
                 "cannot rearrange");
}

TEST_CASE_FIXTURE(Twins, "a binding may convert quantised weights, and the reference follows") {
  copy_of({2, 32}, "q8_0");
  write_shader(R"(#extension GL_EXT_shader_16bit_storage : require
      layout(binding = 0) buffer X { float16_t x[]; }; layout(binding = 1) buffer Y { float y[]; };)",
               "if (i < 64) y[i] = float(x[i ^ FAULT]);");
  check_twins(R"("bindings": [{"tensor": "x", "dtype": "f16"}, "output"])", "outside the bound");
}

}  // namespace
}  // namespace vkdrift::test
