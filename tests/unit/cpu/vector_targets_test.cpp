#include <hwy/targets.h>

#include <bit>
#include <cmath>
#include <set>

#include "kernels/cpu/blocks.hpp"
#include "kernels/ops/binary/cpu_vectors.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/ops/unary/formula.hpp"
#include "kernels/platform/processor.hpp"
#include "kernels/tensor/float_format.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

/// Runs `function` once with each instruction set that this processor and the build both have.
template <typename Function>
void for_each_target(Function function) {
  std::set<std::string> names;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO(vector_target_name());
    names.insert(vector_target_name());
    function();
  }
  hwy::SetSupportedTargetsForTest(0);
  CHECK(names.size() == hwy::SupportedAndGeneratedTargets().size());
}

TEST_CASE("block conversions agree with the scalar ones on every instruction set") {
  std::vector<float> floats;
  for (std::uint64_t bits = 0; bits < (std::uint64_t{1} << 32U); bits += 0x1000) {
    floats.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  for_each_target([&] {
    Tensor halves({DType::f16, {floats.size()}});
    store_block(floats.data(), floats.size(), halves, 0);
    std::vector<float> back(floats.size());
    load_block(halves, 0, floats.size(), back.data());
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < floats.size(); ++i) {
      wrong += back[i] == round_to_half(floats[i]) || (std::isnan(back[i]) && std::isnan(floats[i]))
                   ? 0
                   : 1;
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("bf16 and quantised blocks convert as their formats do on every instruction set") {
  std::vector<float> floats;
  for (std::uint64_t bits = 0; bits < (std::uint64_t{1} << 32U); bits += 0x8000) {
    for (const std::uint32_t low : {0U, 1U, 0x7fffU})
      floats.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits) + low));
  }
  const auto as_stored = [&](DType dtype) {
    return generate_tensor({dtype, {floats.size()}}, [&](std::size_t i) {
      return dtype == DType::bf16 ? floats[i] : std::sin(static_cast<double>(i));
    });
  };
  const auto count_unlike = [&](const Tensor& got, const Tensor& want) {
    std::vector<float> back(floats.size());
    load_block(got, 0, back.size(), back.data());
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < back.size(); ++i)
      wrong += back[i] == want.get(i) || (std::isnan(back[i]) && std::isnan(want.get(i))) ? 0 : 1;
    return wrong;
  };
  const std::array wanted{as_stored(DType::bf16), as_stored(DType::q4_0), as_stored(DType::q8_0)};
  for_each_target([&] {
    Tensor narrowed(wanted[0].type());
    store_block(floats.data(), floats.size(), narrowed, 0);
    CHECK(count_unlike(narrowed, wanted[0]) == 0);
    for (const Tensor& tensor : wanted) CHECK(count_unlike(tensor, tensor) == 0);
  });
}

TEST_CASE("the CPU's kernels pass on every instruction set") {
  const Selection selection{.backends = {"cpu"}, .precisions = {"f32", "f16-storage", "f16"}};
  for_each_target([&] {
    std::uint64_t seed = 0;
    for (const Op& op : catalog()) {
      for (std::size_t i = 0; i < draws(12); ++i) {
        const std::string members = random_case(op, seed++);
        INFO(members.substr(0, 600));
        for (const Evaluation& one : evaluate_case(members, selection)) check_passes(one.row);
      }
    }
  });
}

TEST_CASE("kernels are right across their panels and bands on every instruction set") {
  const auto floats = [](const Shape& shape) {
    return tensor_json("f32", shape, R"("random": {})");
  };
  std::vector<std::pair<const char*, std::string>> cases;
  const auto add = [&](const char* variant, const char* op, const std::string& inputs,
                       const std::string& attrs) {
    cases.emplace_back(variant, fmt::format(R"("op": "{}", "inputs": {{{}}}, "attrs": {{{}}})", op,
                                            inputs, attrs));
  };
  add("prefetch", "matmul",
      fmt::format(R"("a": {}, "b": {})", floats({261, 200}), floats({259, 261})),
      R"("transpose_a": true, "transpose_b": true)");
  for (const char* dtype : {"f16", "bf16", "q8_0", "q4_0"})
    add("matrix-vector", "matmul",
        fmt::format(R"("a": {}, "b": {})", floats({2, 96}),
                    tensor_json(dtype, {71, 96}, R"("random": {})")),
        R"("transpose_b": true)");
  add("tiled", "attention",
      fmt::format(R"("q": {}, "k": {}, "v": {})", floats({1, 2, 101, 20}), floats({1, 1, 261, 20}),
                  floats({1, 1, 261, 35})),
      R"("causal": "bottom-right")");
  for (const char* interleaved : {"true", "false"})
    add("vec4", "rope",
        fmt::format(R"("x": {}, "positions": {})", floats({1, 2, 99, 44}),
                    tensor_json("i32", {99}, R"("ramp": {"step": 300})")),
        fmt::format(R"("rotary_dim": 42, "interleaved": {})", interleaved));
  for (const char* window :
       {R"("paddings": [[1, 1], [1, 1]])",
        R"("paddings": [[0, 5], [4, 0]], "strides": [2, 3], "dilations": [1, 2])"}) {
    const auto conv = [&](const char* variant, const Shape& x, const Shape& w, const char* more) {
      add(variant, "conv2d",
          fmt::format(R"("x": {}, "w": {}, "bias": {})", floats(x), floats(w), floats({w[0]})),
          fmt::format("{}, {}", window, more));
    };
    conv("implicit", {1, 30, 19, 17}, {8, 30, 3, 3}, R"("activation": "relu")");
    conv("implicit", {1, 13, 11, 60}, {6, 3, 3, 30}, R"("layout": "nhwc", "groups": 2)");
    conv("depthwise", {1, 2, 61, 67}, {2, 1, 3, 3}, R"("groups": 2)");
    conv("depthwise", {1, 11, 10, 19}, {19, 3, 3, 1}, R"("layout": "nhwc", "groups": 19)");
  }
  for_each_target([&] {
    for (const auto& [variant, members] : cases)
      check_all_pass(
          members,
          {.backends = {"cpu"}, .precisions = {"f32", "f16-storage"}, .variants = {variant}});
  });
}

TEST_CASE("sums and normalisations give the same bits on every instruction set") {
  for (const auto& [op, variant] :
       {std::pair("sum", "subgroup"), {"softmax", "registers"}, {"layer_norm", "registers"}}) {
    for (const Shape& shape : {Shape{3, 5003}, Shape{5, 1003}, Shape{1003, 13}}) {
      const std::string members =
          fmt::format(R"("op": "{}", "inputs": {{"x": {}}}, "attrs": {{{}}})", op,
                      tensor_json("f32", shape, R"("random": {})"),
                      op == std::string("sum") ? R"("axis": 1)" : "");
      const Selection selection{.backends = {"cpu"}, .variants = {variant}};
      std::set<std::vector<double>> outputs;
      for_each_target([&] {
        const std::vector<Evaluation> rows = evaluate_case(members, selection);
        check_passes(rows.at(0).row);
        outputs.insert(values_of(rows[0].outputs.at(0)));
      });
      CHECK_MESSAGE(outputs.size() == 1, members);
    }
  }
}

TEST_CASE("vector pow is within 0.51 ULP, for every sign and up to the ends of the range") {
  std::vector<float> bases;
  std::vector<float> exponents;
  for (std::uint64_t bits = 0; bits < (std::uint64_t{1} << 32U); bits += 0x40000) {
    const auto base = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    const float reach = 1 / std::log2(std::abs(base));
    for (const float exponent : {0.0F, 0.5F, -1.0F, 2.0F, 3.0F, 0x1p24F - 1, 1e30F, HUGE_VALF, NAN,
                                 127.9F * reach, 128.1F * reach, -140 * reach}) {
      bases.push_back(base);
      exponents.push_back(exponent);
    }
  }
  for_each_target([&] {
    std::vector<float> got(bases.size());
    powers(bases.data(), exponents.data(), got.data(), got.size());
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      const double want = std::pow(double{bases[i]}, double{exponents[i]});
      const bool is_right = got[i] == f32_format.round(want) ||
                            std::abs(got[i] - want) <= 0.51 * f32_format.ulp(want) ||
                            (std::isnan(got[i]) && std::isnan(want));
      wrong += is_right ? 0 : 1;
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("vector functions hold their bounds over the whole range on every instruction set") {
  const Selection selection{.backends = {"cpu"}, .variants = {"vec4"}};
  const auto values = [](const char* random) {
    return tensor_json("f32", {20003}, fmt::format(R"("random": {{{}}})", random));
  };
  const std::string any_size = values(R"("dist": "log-uniform", "low": 1e-44, "high": 3e38)");
  const std::string moderate = values(R"("low": -110, "high": 110)");
  const std::string small = values(R"("dist": "normal", "std": 3)");
  const std::string halves = R"({"halves": "all"})";
  for_each_target([&] {
    for (const std::string& x : {any_size, moderate, small, halves}) {
      for (const UnaryFormula& formula : unary_formulas()) {
        const std::string members =
            fmt::format(R"("op": "{}", "inputs": {{"x": {}}})", formula.name, x);
        check_all_pass(members, selection);
        if (formula.tanh_form != nullptr)
          check_all_pass(members + R"(, "attrs": {"approximate": "tanh"})", selection);
      }
    }
    for (const char* op : {"atan2", "mod", "floor_div"}) {
      for (const auto& [a, b] : {std::pair(any_size, any_size), {moderate, small}, {small, small}})
        check_all_pass(fmt::format(R"("op": "{}", "inputs": {{"a": {}, "b": {}}})", op, a, b),
                       selection);
    }
  });
}

TEST_CASE("results that outgrow the cache are streamed whole, at odd lengths too") {
  constexpr std::size_t columns = 4099;
  const std::size_t rows = last_level_cache_size() / sizeof(float) / columns + 1;
  const std::string x = tensor_json("f32", {rows, columns}, R"("random": {})");
  const std::string row = tensor_json("f32", {columns}, R"("random": {})");
  for (const std::string& members :
       {fmt::format(R"("op": "sub", "inputs": {{"a": {}, "b": {}}})", x, row),
        fmt::format(R"("op": "cast", "inputs": {{"x": {}}}, "attrs": {{"to": "bf16"}})",
                    tensor_json("f32", {2 * rows, columns}, R"("random": {})")),
        fmt::format(R"("op": "rope", "inputs": {{"x": {}, "positions": {}}})",
                    tensor_json("f32", {1, rows / 32 + 1, columns, 32}, R"("random": {})"),
                    tensor_json("i32", {columns}, R"("ramp": {})")),
        fmt::format(R"("op": "silu", "inputs": {{"x": {}}})", x),
        fmt::format(R"("op": "layer_norm", "inputs": {{"x": {}}})", x)}) {
    check_all_pass(members, {.backends = {"cpu"}, .variants = {"vec4", "registers"}});
  }
}

}  // namespace
}  // namespace vkdrift::test
