#include "cmd/diagnose/probe.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

Emulation emulating(std::initializer_list<Behaviour> kinds) {
  Emulation emulation;
  for (const Behaviour kind : kinds) emulation.behaviours.add(kind);
  return emulation;
}

Tensor on_device(const Emulation& emulation, std::string_view glsl, std::string_view needs,
                 const Tensor& a, double b) {
  NamedTensors operands;
  operands.emplace("a", a.clone());
  operands.emplace("b", Tensor::filled(a.type(), b));
  Tensor result =
      required(evaluate_glsl(backend(BackendKind::vulkan), emulation, glsl, needs, operands))
          .clone();
  CHECK(take_validation_messages() == "");
  return result;
}

TEST_CASE("a rewritten shader stores the same halves as the host, at and beside every tie") {
  std::vector<double> values{65519.9, 65520, 1e30, HUGE_VAL, 1e-30};
  for (std::uint16_t bits = 0; bits < 0x7bff; ++bits) {
    const auto low = static_cast<float>(std::bit_cast<Half>(bits));
    const float tie =
        (low + static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits + 1)))) / 2;
    values.insert(values.end(),
                  {low, -tie, std::nextafter(tie, 0.0F), std::nextafter(tie, HUGE_VALF)});
  }
  const Tensor floats = Tensor::from_values({DType::f32, {values.size()}}, values);
  using enum Behaviour;
  for (const Emulation& emulation : {emulating({flush}), emulating({toward_zero}),
                                     emulating({saturate}), emulating({flush, toward_zero})})
    CHECK((values_of(on_device(emulation, "a", "HALVES", floats, 0)) ==
           values_of(stored_as(floats, DType::f16, emulation.behaviours))));
  CHECK(emulated_half(1e5F, emulating({toward_zero}).behaviours) == 65504);
  CHECK(emulated_half(-6e-5F, emulating({flush}).behaviours) == 0);
}

TEST_CASE("each behaviour shows in the expression that asks for it") {
  const auto gives = [](Behaviour kind, std::string_view glsl, double a, double b,
                        std::string_view needs = "") {
    return on_device(emulating({kind}), glsl, needs, Tensor::filled({DType::f32, {1}}, a), b)
        .get(0);
  };
  using enum Behaviour;
  CHECK(gives(flush_f32, "a * b", 1e-40, 1) == 0);
  CHECK(gives(flush_f32, "a * b", 1e-40, 1e30) == 0);
  CHECK(gives(unsigned_mod, "float(int(a) % int(b))", -7, 3) == 0);
  CHECK(gives(elide_round_trip, "unpackHalf2x16(packHalf2x16(vec2(a, b))).x", 70000, 0) == 70000);
  CHECK(gives(saturate, "unpackHalf2x16(packHalf2x16(vec2(a, b))).x", 70000, 0) == 65504);
  CHECK(gives(mediump_half, "mediump_sum(a, b)", 2048, 1) == 2048);
  CHECK(gives(mediump_half, "a + b", 2048, 1) == 2049);
  // With its variables optimised away, only the sum is left to round the operands.
  CHECK(on_device(emulating({mediump_half, elide_round_trip}), "mediump_sum(a, b)", "",
                  Tensor::filled({DType::f32, {1}}, 2049), -2048)
            .get(0) == 0);
  CHECK(gives(drop_nan, "min(a, b)", NAN, 1) == 1);
  CHECK(gives(toward_zero, "float(float16_t(a) + float16_t(b))", 2048, 3, "HALF_ARITHMETIC") ==
        2050);
  CHECK(gives(flush_f32, "precise_difference(a, b)", 4.9e9, 1) == -1);
  CHECK(gives(flush_f32, "float(a > b)", 1e-40, 0) == 0);
  CHECK(gives(flush_f32, "a - b", 3e-38, 2.9e-38) == 0);
  CHECK(gives(saturate, "float(float16_t(int(a)))", 70000, 0, "HALF_ARITHMETIC") == 65504);
  CHECK(gives(toward_zero, "float(float16_t(uint(a)))", 2051, 0, "HALF_ARITHMETIC") == 2050);
  for (const auto& [a, b, sum] : {std::tuple(2048.0, -1e-5, 2047.0),
                                  {1e-5, -2048, -2047},
                                  {2048, 1e-5, 2048},
                                  {2048, -0.0, 2048},
                                  {0, -3, -3},
                                  {HUGE_VAL, -1, HUGE_VAL}}) {
    CHECK(gives(toward_zero, "float(float16_t(a) + float16_t(b))", a, b, "HALF_ARITHMETIC") == sum);
    CHECK(gives(toward_zero, "float(float16_t(a) - float16_t(b))", a, -b, "HALF_ARITHMETIC") ==
          sum);
  }
}

TEST_CASE("flushing f32 leaves the driver free to regroup a sum") {
  const Tensor large = Tensor::filled({DType::f32, {1}}, 1e10);
  for (const char* glsl : {"(a + b) - a", "mediump_sum(a, b) - a"})
    CHECK(on_device(emulating({Behaviour::flush_f32}), glsl, "", large, 1).get(0) ==
          on_device({}, glsl, "", large, 1).get(0));
}

TEST_CASE("the unfused mean of ones goes wrong as on phones, on both back ends") {
  const auto check = [](std::size_t count, const char* behaviour, double unfused, double fused) {
    const std::string members = R"("op": "mean", "precision": "f16-storage", "inputs": {"x": )" +
                                tensor_json("f32", {count}, R"("fill": 1)") + "}";
    for (const Evaluation& one :
         evaluate_case(members, {.variants = {"unfused", "fused"}, .emulate = {behaviour}})) {
      CHECK(one.row.id.ends_with(std::string("/f16-storage/emulate=") + behaviour));
      CHECK_MESSAGE(one.outputs.at(0).get(0) ==
                        doctest::Approx(one.row.variant == "fused" ? fused : unfused).epsilon(1e-4),
                    one.row.id, count);
    }
  };
  check(30000, "flush", 0, 1);
  check(30000, "toward-zero", 0.9985, 0.9990);
  check(70000, "toward-zero", 1.0674, 0.9990);
  check(100000, "toward-zero", 1.5254, 0.9990);
  check(1000000, "toward-zero", 15.258, 0.9990);
}

TEST_CASE(
    "sound variants stay right under what real drivers do to f32, and low limits skip a row by "
    "name") {
  const std::string x = tensor_json("f32", {999}, R"("random": {"dist": "special"})");
  const Selection lax{.backends = {"vulkan"},
                      .emulate = {"flush-f32", "drop-nan", "unsigned-mod", "elide-round-trip",
                                  "mediump-half", "low-limits"}};
  for (const char* op : {"gelu", "sin", "max"})
    check_all_pass(fmt::format(R"("op": "{}", "inputs": {{"x": {}}})", op, x), lax);
  const Row row =
      evaluate_case(
          fmt::format(
              R"("op": "exp", "inputs": {{"x": {}}}, "variants": {{"name": "vec4", "params": {{"workgroup_size": 256}}}})",
              x),
          lax)[0]
          .row;
  CHECK(row.reason == "needs maxComputeWorkGroupInvocations of 256; the emulated device has 128");
}

}  // namespace
}  // namespace vkdrift::test
