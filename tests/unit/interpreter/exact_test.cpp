#include "cmd/inspect/exact.hpp"
#include "kernels/ops/catalog.hpp"
#include "tests/support/inspecting.hpp"

namespace vkdrift::test {

namespace {

TEST_CASE_FIXTURE(Inspecting, "the interpreter and the device agree on the built-in functions") {
  const std::vector<std::string> expressions{
      "exp(a) + exp2(b)",
      "log(a) + log2(b + 4)",
      "pow(a, b)",
      "sqrt(a) + inversesqrt(b)",
      "sin(a) * cos(b)",
      "tan(a / 4)",
      "asin(a - 1.5) + acos(b - 1.5)",
      "atan(a) + atan(a, -b)",
      "sinh(a) + cosh(b) + tanh(a)",
      "asinh(a) + acosh(b + 1) + atanh(a - 1.5)",
      "mod(7 * a, b) + fract(9 * a)",
      "floor(9 * a) + ceil(-9 * b) + trunc(-5 * a) + roundEven(7 * b)",
      "mix(a, b, 0.3) + smoothstep(1, 2, a)",
      "step(a, b) + sign(a - b) + clamp(a, 1.2, 1.7)",
      "fma(a, b, -a) + degrees(a) + radians(b)",
      "ldexp(a, int(u % 9)) + frexp(9 * a, n) + n",
      "modf(9 * a, whole) + 2 * whole",
      "length(v) + distance(v, w) + normalize(v).y",
      "cross(v, w).z + reflect(v, w).x + faceforward(v, w, v).y",
      "refract(normalize(v), normalize(w), 0.5).z",
      "determinant(m) + inverse(m)[0][2]",
      "(m * transpose(m))[1][2] + (v * m).x + (m * w).y + outerProduct(v, w)[0][1]",
      "unpackHalf2x16(packHalf2x16(vec2(a, b))).y",
      "unpackUnorm4x8(u).z + unpackSnorm2x16(u).y + unpackSnorm4x8(u).x",
      "float(packUnorm4x8(vec4(a, b, a, b) - 1) >> 16) + float(packSnorm2x16(vec2(a, b) - 1.5) >> "
      "16)",
      "float(bitCount(u) + findLSB(u) + findMSB(u) + findMSB(int(u)))",
      "float(bitfieldReverse(u) >> 20) + bitfieldExtract(int(u), 5, 9)",
      "float(bitfieldInsert(u, t, 3, 7) & 4095u)",
      "float(int(u) / 77777 + (int(u) >> 20) + abs(int(u) >> 19) + clamp(int(u), -5, 9))",
      "float(uaddCarry(u, u, c) % 999u + c)",
      "float(usubBorrow(u, 1u << 31, c) % 999u + c)",
      "v[t % 3] + m[t % 3][t % 2]",
      "float(int8_t(u) * int8_t(3)) + float(uint16_t(u) >> 3) + float(int64_t(u) * -5l >> 20)",
      "float(float16_t(a) * float16_t(b)) + float(double(a) / 3.0lf)",
      "subgroupAdd(a) + subgroupInclusiveMul(b) + subgroupExclusiveAdd(a)",
      "subgroupMin(a) + float(subgroupXor(u) & 255u)",
      "subgroupShuffleXor(a, 3) + subgroupBroadcastFirst(b) + subgroupQuadSwapDiagonal(a)",
      "float(subgroupBallotExclusiveBitCount(subgroupBallot(a > b)) + "
      "subgroupBallotFindMSB(subgroupBallot(t % 4 != 3)))",
      "float(subgroupAll(a > 1.1)) + 2 * float(subgroupAny(a > 1.9)) + 4 * "
      "float(subgroupAllEqual(t / 4)) + 8 * float(subgroupElect())"};
  std::string extensions = "#extension GL_EXT_shader_explicit_arithmetic_types : enable\n";
  for (const char* name : {"ballot", "vote", "shuffle", "quad"})
    extensions += fmt::format("#extension GL_KHR_shader_subgroup_{} : enable\n", name);
  std::string body =
      R"(float a = x[i], b = x[255 - i], whole; uint u = floatBitsToUint(a) * 2654435761u, c; int n;
      vec3 v = vec3(a, b, 1), w = vec3(b, -a, 2); mat3 m = mat3(v, w, vec3(1, 5, -9));)";
  for (std::size_t k = 0; k < expressions.size(); ++k)
    body += fmt::format("y[{} * 256 + i] = {};\n", k, expressions[k]);
  write_case(body, extensions);
  const Row row =
      evaluate_file(
          write_config(
              R"("dispatch": [4])",
              fmt::format(
                  R"("op": "own", "reference": "exact", "inputs": {{"x": {}}}, "output": {{"dtype": "f32", "shape": [{}, 256]}})",
                  tensor_json("f32", {256}, input), expressions.size())))
          .at(0)
          .row;
  check_passes(row);
  CHECK(required(row.inspected).unstable < 16);
}

TEST_CASE_FIXTURE(Inspecting,
                  "where rounding may change a branch, what lies behind it is not judged") {
  input = R"("fill": 3)";
  const Row row = run("y[i] = x[i]; if (t == 0 && x[i] / x[i + 1] < 1.0) y[i] = 100;");
  check_passes(row);
  CHECK(required(row.inspected).unstable == 4);
}

TEST_CASE_FIXTURE(Inspecting,
                  "a hash of a function's bits, and a NaN of the formula itself, are not judged") {
  const Row hashed = run("y[i] = floatBitsToUint(exp(x[i])) * 2654435761u >> 24;");
  check_passes(hashed);
  CHECK(required(hashed.inspected).unstable == 256);
  const Row negative = run("y[i] = sqrt(t == 0 ? -x[i] : x[i]);");
  CHECK(kinds_in(negative) == "note nan");
  CHECK(required(negative.inspected).unstable == 4);
}

TEST_CASE_FIXTURE(Inspecting,
                  "a sum that is exact in the interpreter's order may round in a device's") {
  input = R"("fill": 1)";
  const auto bound_of = [&](std::string_view body) {
    return required(required(run(body).drift).worst).bound;
  };
  CHECK(bound_of("y[i] = x[i] + x[i];") < f32_format.ulp(2));
  CHECK(bound_of("y[i] = subgroupAdd(t % 4 < 2 ? x[i] : -x[i]) + 2;") > 3 * f32_format.ulp(2));
}

TEST_CASE_FIXTURE(Inspecting, "an exact reference excuses half precision, but not an overflow") {
  const std::string halves = "#extension GL_EXT_shader_explicit_arithmetic_types : enable";
  const std::string sum =
      "float16_t s = 0.0hf; for (uint k = 0; k < 256; ++k) s += float16_t(x[k] * {}); y[i] = s;";
  const Row narrow = run(fmt::format(fmt::runtime(sum), 1), halves);
  check_passes(narrow);
  CHECK(required(narrow.drift).max_ulp > 100);
  CHECK_CONTAINS(narrow.warnings.at(0), "a narrow accumulator passes");
  CHECK(kinds_in(run(fmt::format(fmt::runtime(sum), 1000), halves)) == "fault overflow");
}

TEST_CASE_FIXTURE(OwnShader, "a twin shows a lost term that rounding would hide") {
  write_shader(
      "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer Y { float y[]; };",
      "if (i > 0) return; float s = 0; for (uint k = FAULT; k < 20000; ++k) s += x[k]; y[0] = s;");
  const auto row_with = [&](int fault, Inspection inspection) {
    const std::string members =
        R"("op": "sum", "inputs": {"x": {"dtype": "f32", "shape": [20000], "random": {"low": 1, "high": 2}, "overrides": [{"index": [0], "value": 0.05}]}})";
    return evaluate_file(write_config(fmt::format(R"("defines": {{"FAULT": {}}})", fault), members),
                         {}, {.inspection = inspection})
        .at(0)
        .row;
  };
  check_passes(row_with(0, Inspection::sample));
  check_passes(row_with(1, Inspection::off));
  CHECK_CONTAINS(row_with(1, Inspection::sample).reason, "the formula is wrong");
}

TEST_CASE_FIXTURE(OwnShader, "a wrong index behind a step function is not blamed on rounding") {
  const auto reason_with = [&](std::string_view step) {
    write_shader(
        "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer Y { float y[]; };",
        fmt::format("y[i] = {}(x[i]) * exp(x[i ^ 1]);", step));
    const std::string members =
        fmt::format(R"("op": "exp", "inputs": {{"x": {}}})",
                    tensor_json("f32", {256}, R"("random": {"low": 1, "high": 1.9})"));
    const Row row = inspect_file(write_config("", members)).at(0);
    CHECK(row.status == Status::fail);
    CHECK_FALSE(contains(kinds_in(row), "rounding"));
    return row.reason;
  };
  CHECK_CONTAINS(reason_with("sign"), "the formula is wrong");
  CHECK_CONTAINS(reason_with("floor"), "outside the bound");
}

TEST_CASE("under an exact reference, no built-in variant's output passes once it is 0.1% off") {
  ConfigLoader loader(0, pool());
  loader.add_path("configs/benchmarks/soundness.json");
  const std::vector<Case> cases = loader.finish();
  const std::vector<Trial> trials =
      expand_trials(cases, {.backends = {"vulkan"}, .precisions = {"f32"}});
  Interpreter interpreter(pool());
  std::size_t spoiled = 0;
  for (std::size_t i = 0; i < trials.size(); i += ceil_div(100, draws(100))) {
    const Trial& trial = trials[i];
    const Plan plan = plan_of(trial, interpreter.limits());
    const auto inputs = std::make_shared<StoredInputs>(trial, pool(), plan.conversions);
    const auto run = interpreter.interpret(plan, inputs->tensors, {});
    run->run();
    const Workload workload(inputs, pool(), nullptr,
                            std::bind_front(exact_reference, std::cref(*run)));
    const Tensor output = run->read(plan.output());
    if (output.dtype() != DType::f32) continue;
    CHECK_MESSAGE(!workload.check(output).is_wrong(), trial.id);
    const Tensor scaled =
        generate_tensor(output.type(), [&](std::size_t at) { return 1.001 * output.get(at); });
    CHECK_MESSAGE(workload.check(scaled).is_wrong(), trial.id);
    ++spoiled;
  }
  CHECK(spoiled >= draws(100));
}

}  // namespace

}  // namespace vkdrift::test
