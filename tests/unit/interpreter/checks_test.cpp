#include "tests/support/inspecting.hpp"

namespace vkdrift::test {

namespace {

constexpr std::string_view one_array = "shared float s[64];";

TEST_CASE_FIXTURE(Inspecting, "only barriers and atomics order the invocations of a workgroup") {
  check_finds("", "s[t] = x[i]; barrier(); y[i] = s[63 - t];", one_array);
  check_finds("fault race", "s[t] = x[i]; memoryBarrierShared(); y[i] = s[t ^ 1];", one_array);
  check_finds("", "s[t] = x[i]; subgroupBarrier(); y[i] = s[t ^ 1];", one_array);
  check_finds("fault race, fault subgroup-size",
              "s[t] = x[i]; subgroupBarrier(); y[i] = s[t ^ 16];", one_array);
  check_finds("fault race", "if (t == 0) n = 0; barrier(); atomicAdd(n, 1);\ny[i] = n;",
              "shared int n;");
  check_finds("note race", "s[0] = 2; y[i] = s[0];", one_array);
  check_finds("fault race, note race", "if (t < 2) s[0] = 2;\ny[i] = s[0];", one_array);
  check_finds("", "v[t / 4][t % 4] = x[i]; barrier(); y[i] = v[t / 4].w;", "shared vec4 v[16];");
  check_finds(
      "", "if (t < 16) v[t].xy = vec2(1); barrier(); if (t < 16) v[t].z = 1; y[i] = v[t / 4].xy.y;",
      "shared vec4 v[16];");
  check_finds("fault race", "s[t] = x[i]; if (t % 2 == 0) subgroupBarrier(); y[i] = s[t ^ 1];",
              one_array);
  check_finds("fault race", "s[t] = x[i]; memoryBarrierShared(); atomicAdd(n, 1); y[i] = s[t / 2];",
              "shared float s[64]; shared int n;");
  check_finds("", "if (t == 0) total = x[i]; y[i] = t == 0 ? total : 0.0;", "shared float total;");
  const std::string memory_model =
      "#extension GL_KHR_memory_scope_semantics : enable\nshared float s[64];";
  check_finds("fault race",
              "s[t] = x[i]; controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, "
              "gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease); y[i] = s[t ^ 1];",
              memory_model);
  const std::string reverse =
      "y[i] = x[i]; {} barrier(); float v = y[i ^ 63]; {} barrier(); y[i] = v;";
  check_finds("note race", fmt::format(fmt::runtime(reverse), "", ""));
  check_finds(
      "", fmt::format(fmt::runtime(reverse), "memoryBarrierBuffer();", "memoryBarrierBuffer();"));
}

TEST_CASE_FIXTURE(Inspecting,
                  "workgroups are ordered by a fence and an atomic, and by nothing else") {
  keys =
      R"("scratch": {"n": {"dtype": "i32", "shape": [1]}}, "bindings": ["x", "output", {"tensor": "n", "init": 0}])";
  const std::string counter = "layout(binding = 2) buffer N { int n; }; shared bool is_last;";
  const std::string last_sums =
      "y[i] = x[i]; {} barrier(); if (t == 0) is_last = atomicAdd(n, 1) == 3; barrier();"
      "if (is_last && t == 0) y[0] = y[1] + y[65] + y[129] + y[193];";
  check_finds("", fmt::format(fmt::runtime(last_sums), "memoryBarrierBuffer();"), counter);
  for (const char* too_weak : {"", "groupMemoryBarrier();"})
    CHECK_CONTAINS(kinds_in(inspect(fmt::format(fmt::runtime(last_sums), too_weak), counter)),
                   "fault race");
  check_finds("fault race",
              "y[i] = x[i]; memoryBarrierBuffer(); atomicAdd(n, 1); if (i == 255) y[i] = y[0];",
              counter);
  check_finds("fault race, note race", "y[i] = x[i]; if (t == 0) n += 1;", counter);
  check_finds("note race", "y[i] = x[i]; if (t == 0) n = 1;", counter);
  check_finds("",
              "y[i] = x[i]; int seen = n, old; do { old = seen; seen = atomicCompSwap(n, old, old "
              "+ 2); } while (seen != old);",
              counter);
}

TEST_CASE_FIXTURE(Inspecting,
                  "an access outside any array is a fault, though its value is dropped") {
  check_finds("fault out-of-bounds", "float v = x[i + 1]; y[i] = i < 255 ? v : 0;");
  keys = R"("robust_buffers": true)";
  check_finds("note out-of-bounds", "float v = x[i + 1]; y[i] = i < 255 ? v : 0;");
  check_finds("fault out-of-bounds", "y[i] = x[i + 1];");
  check_finds("fault out-of-bounds", "float a[2] = float[](1, 2); y[i] = a[t % 3];");
  check_finds("fault out-of-bounds", "if (t == 0) g[0][int(x[0]) + 3] = 1; y[i] = 1;",
              "shared float g[2][4];");
  check_finds("", "float a[3] = float[](1, 2, 3); a[t % 3] = 4; y[i] = a[(t + 1) % 3];");
  keys = R"("robust_buffers": "zeros")";
  check_finds("", "y[i] = x[i + 1] + 1; y[i + 256] = 2;");
}

TEST_CASE_FIXTURE(
    Inspecting,
    "an undefined value is a fault only where it reaches an output, an index or a branch") {
  for (const std::string value : {"float(1u << t)", "float((int(t) - 9) % 4)", "pow(x[i] - 3, 2.0)",
                                  "float(uint(x[i] - 9))", "atan(x[i] - x[i], 0.0)"}) {
    check_finds("fault undefined", "y[i] = " + value + ";");
    check_finds("", "float v = " + value + "; y[i] = mix(1.0, v, t > 64);");
  }
  check_finds("fault undefined", "uint v = 7 / t; y[i] = 1;");
  check_finds("fault uninitialised", "uint k; y[i] = x[k];");
  check_finds("fault uninitialised", "y[i] = 1; if (s[t] > 0) y[i] = 2;", one_array);
  check_finds("", "float v = s[t]; v = v > 0 ? v : 0.1 * v; y[i] = t > 64 ? v : 1;", one_array);
  const std::string scales =
      "float a[2] = float[](1, 2); if (s[t] <= 0) for (uint k = 1; k < 2; ++k) a[k] *= 2;";
  check_finds("", scales + "y[i] = a[0];", one_array);
  check_finds("fault uninitialised", scales + "y[i] = a[1];", one_array);
  const Row chosen = inspect("float v = 1;\nif (s[t] > 0) v = 2;\ny[i] = v;", one_array);
  CHECK_CONTAINS(chosen.line_findings.at(0).place.text(), "if (s[t] > 0)");
  check_finds("",
              "uint w; for (int k = 0; k < 32; k += 4) w = bitfieldInsert(w, t, k, 4); y[i] = w;");
  check_finds("", "y[i] = share;",
              "layout(constant_id = 0) const uint n = 0; const uint share = n == 0 ? 0 : 128 / n;");
  check_finds("fault uninitialised", "y[i] += x[i];");
  check_finds("",
              "vec2 v; v.x = x[i]; uint w = packHalf2x16(v); y[i] = unpackHalf2x16(w).x + float(w "
              "& 0xff00u);");
  const std::string shuffles = "#extension GL_KHR_shader_subgroup_shuffle_relative : enable";
  CHECK_CONTAINS(kinds_in(inspect("y[i] = subgroupShuffleUp(x[i], 1);", shuffles)),
                 "fault undefined");
  check_finds("",
              "float v = subgroupShuffleUp(1.0, 1); y[i] = gl_SubgroupInvocationID > 0 ? v : 1.0;",
              shuffles);
}

TEST_CASE_FIXTURE(Inspecting, "a barrier must be reached by all or none") {
  check_finds("fault divergent-barrier", "for (uint k = t; k < 100; k += 64) barrier(); y[i] = 1;");
  check_finds("",
              "for (uint k = 0; k < gl_WorkGroupID.x; ++k) { if (t == k) continue; y[i] = 1; } "
              "barrier(); y[i] = 1;");
}

TEST_CASE_FIXTURE(Inspecting, "a module without lines has its instructions named") {
  write_case("s[t] = x[i]; y[i] = s[t ^ 1];", one_array);
  const Spirv spirv = load_shader({path() / "mine.comp"});
  write("mine.comp",
        {reinterpret_cast<const char*>(spirv.data()), spirv.size() * sizeof(spirv[0])});
  const LineFinding finding = inspect_file(path() / "c.json").at(0).line_findings.at(0);
  CHECK(finding.kind == "race");
  CHECK(finding.place.line == 0);
  CHECK(finding.place.instruction > required(finding.other).instruction);
}

TEST_CASE_FIXTURE(Inspecting, "what the interpreter lacks is named, and never counts as clean") {
  keys = R"("bindings": ["x", "output", "x"])";
  const Row gathers = inspect("y[i] = textureGather(image, vec2(0)).x;",
                              "layout(binding = 2) uniform sampler2D image;");
  CHECK(gathers.status == Status::skipped);
  CHECK(required(gathers.inspected).uninterpreted == "the instruction OpImageGather");
  keys = "";
  const Row large = inspect("float a[100000]; a[t] = 1; y[i] = a[t];");
  CHECK(large.status == Status::skipped);
  CHECK_CONTAINS(large.reason, "more than 65536 scalars");
}

TEST_CASE_FIXTURE(
    OwnShader,
    "a sample has the last workgroup, and a later pass starts from the device's values") {
  write_shader(add_buffers,
               "float v = a[i]; for (int k = 0; k < 40; ++k) v = max(v, b[i]); y[i] = v;",
               "first.comp");
  write_shader(add_buffers, "float v = a[i + FAULT]; y[i] = a[a.length() - 1 - i];");
  const auto row_with = [&](int fault) {
    const std::string ones = tensor_json("f32", {1 << 17}, R"("fill": 1)");
    const std::string members =
        fmt::format(R"("op": "mul", "inputs": {{"a": {0}, "b": {0}}}, "variants": [{{"name": "mine",
        "scratch": {{"s": {{"shape": [131072]}}}}, "defines": {{"FAULT": {1}}}, "passes": [
        {{"shader": "first.comp", "bindings": ["a", "b", "s"]}}, {{"shader": "mine.comp", "bindings": ["s", "b", "output"]}}]}}])",
                    ones, fault);
    return evaluate_file(write("c.json", config_of(members)), {}, {.clock = Effort::Clock::glance})
        .at(0)
        .row;
  };
  const Row right = row_with(0);
  check_passes(right);
  CHECK(required(right.inspected).workgroups < required(right.inspected).total);
  CHECK(kinds_in(row_with(1)) == "fault out-of-bounds");
}

TEST_CASE_FIXTURE(OwnShader, "a known failure covers a finding by its kind") {
  write_shader(std::string(add_buffers) + "shared float s[64];",
               "uint t = i % 64; s[t] = 0; if (i < y.length()) y[i] = a[i] + b[i]; s[t ^ 1] = 1;");
  const auto status_with = [&](const char* kind) {
    return evaluate_file(
               write_config(
                   "", fmt::format(R"({}, "known_failures": [{{"why": "w", "kinds": ["{}"]}}])",
                                   add_case, kind)))
        .at(0)
        .row.status;
  };
  CHECK(status_with("race") == Status::known_failure);
  CHECK(status_with("drift") == Status::fail);
}

}  // namespace

}  // namespace vkdrift::test
