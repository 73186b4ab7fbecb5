#include "kernels/shader/compiler.hpp"
#include "kernels/shader/instructions.hpp"
#include "kernels/shader/reflection.hpp"
#include "kernels/shader/validation.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/twins.hpp"

namespace vkdrift::test {
namespace {

constexpr std::string_view faulty_add = "if (i < y.length() + FAULT) y[i] = a[i] + b[i];";

struct Sources : Twins {
  /// With the variant's shader in another file.
  Row row_of(std::string_view file, std::string_view keys = "") {
    const std::string variants = fmt::format(
        R"({}, "variants": [{{"name": "mine", "shader": "{}"{}}}])", members, file, keys);
    return evaluate_file(write("c.json", config_of(variants))).at(0).row;
  }

  /// Makes mine.spv from mine.comp, with a sed script run on its assembly.
  void reassemble(std::string_view script, int fault, std::string_view version = "vulkan1.1") {
    write("edit.sed", script);
    const Finished made =
        shell(fmt::format("glslangValidator -DFAULT={0} --target-env {1} mine.comp -o plain.spv && "
                          "spirv-dis plain.spv "
                          "| sed -E -f edit.sed | spirv-as --target-env {1} -o mine.spv -",
                          fault, version));
    REQUIRE_MESSAGE(made.exit_code == 0, made.out, made.err);
  }
};

TEST_CASE_FIXTURE(Sources, "HLSL runs, from the entry point that is named") {
  write("mine.hlsl", R"(StructuredBuffer<float> a : register(t0);
      StructuredBuffer<float> b : register(t1);
      RWStructuredBuffer<float> y : register(u2);
      cbuffer Sizes : register(b3) { uint count; };
      [numthreads(64, 1, 1)] void add(uint3 id : SV_DispatchThreadID) {
        if (id.x < count) y[id.x] = a[id.x] + b[id.x];
      })");
  check_passes(row_of("mine.hlsl", R"(, "entry_point": "add", "uniforms": {"count": "a.count"})"));
  CHECK_CONTAINS(
      row_of("mine.hlsl", R"(, "entry_point": "add", "uniforms": {"count": 1002})").reason,
      "writes outside");
}

TEST_CASE_FIXTURE(Sources, "a module of several entry points binds only what the chosen one uses") {
  write_shader(add_buffers, add_body, "add.comp");
  write_shader("layout(binding = 5) buffer Z { float z[]; };", "z[i] = 0;", "clear.comp");
  REQUIRE(shell("for name in add clear; do glslangValidator -V -e $name --source-entrypoint main "
                "$name.comp -o $name.spv; done; spirv-link add.spv clear.spv -o both.spv")
              .exit_code == 0);
  check_passes(row_of("both.spv", R"(, "entry_point": "add")"));
  CHECK_CONTAINS(message_of<UsageError>([&] { row_of("both.spv"); }),
                 "entry points are [add, clear]");
}

TEST_CASE_FIXTURE(Sources,
                  "the target is the lowest that the source needs, or the one that is named") {
  write_shader(add_buffers, add_body);
  const auto version_for = [&](int minor) {
    return spirv_minor_version(
        load_shader({.file = path() / "mine.comp", .vulkan_minor_version = minor}));
  };
  CHECK(version_for(-1) == 3);
  CHECK(version_for(3) == 6);
  check_passes(row(R"("target_env": "vulkan1.3")"));
  write_shader("#extension GL_EXT_shared_memory_block : require\nshared S { float s; };", "s = 1;");
  CHECK(version_for(-1) == 5);
}

TEST_CASE_FIXTURE(Sources,
                  "a preamble brings what an engine's host adds, and lines keep their numbers") {
  write("host.glsl", "#define store(to, v) { to = v; }\nlayout(local_size_x = 64) in;" +
                         std::string(add_buffers));
  const std::string body =
      "// first\n#version 450\nvoid main() { uint i = gl_GlobalInvocationID.x;\n";
  write("mine.comp", body + "if (i < y.length() + FAULT) store(y[i], a[i] + b[i]) }");
  check_twins(R"("preamble": "host.glsl")", "writes outside");
  write("mine.comp", body + "oops; }");
  CHECK_CONTAINS(refusal(R"("preamble": "host.glsl")"), "mine.comp:4: error");
}

TEST_CASE_FIXTURE(Sources, "shared memory starts as poison, whatever ran before") {
  write_shader(std::string(add_buffers) + R"(layout(constant_id = 0) const uint rows = 1;
      struct Pair { uint flag; vec2 terms[rows][8]; }; shared Pair pairs[2];)",
               R"(uint own = gl_LocalInvocationIndex;
      if (FAULT == 0 || own != 63) pairs[own / 32].terms[own / 8 % 4][own % 8] = vec2(0);
      barrier();
      if (i < y.length()) y[i] = a[i] + b[i] + pairs[1].terms[rows - 1][7].y;)");
  for (const char* environment : {"vulkan1.0", "vulkan1.3"})
    check_twins(fmt::format(R"("spec_constants": {{"rows": 4}}, "target_env": "{}")", environment),
                "1001 with NaN on one side");
}

TEST_CASE_FIXTURE(Sources, "what is no GLSL gets a short error that says so") {
  write("mine.comp", "@compute @workgroup_size(64) fn main() {}");
  CHECK_CONTAINS(refusal(), "is WGSL; make SPIR-V of it with `naga");
  write("mine.comp", "void main() {}");
  CHECK_CONTAINS(refusal(), "has no #version line");
  write("mine.comp", "#version 120\nvoid main() {}");
  CHECK_CONTAINS(refusal(), "write #version 450");
  std::string slips;
  for (int i = 0; i < 200; ++i) slips += fmt::format("#define M 1{}\n", i);
  write_shader(slips);
  CHECK(std::ranges::count(refusal(), '\n') < 9);
}

TEST_CASE_FIXTURE(Sources,
                  "a source in UTF-16 and an include with a byte-order mark read as clean ones") {
  write("buffers.glsl", "\xef\xbb\xbf" + std::string(add_buffers));
  write_shader("#include \"buffers.glsl\"", add_body, "plain.comp");
  REQUIRE(shell("sed 's/$/\\r/' plain.comp | iconv -t UTF-16 > mine.comp").exit_code == 0);
  check_passes(row(""));
}

TEST_CASE_FIXTURE(Sources, "SPIR-V that is newer than the validator is not called invalid") {
  write_shader(add_buffers, add_body);
  reassemble("s/OpCapability Shader/&\\nOpExtension \"SPV_KHR_next_year\"/", 0);
  Spirv spirv = load_shader({path() / "mine.spv"});
  spirv[spirv_header_words + 1] = 65000;
  CHECK(why_invalid(spirv) == "");
  CHECK(beyond_validator(spirv) == "SPV_KHR_next_year");
  CHECK(
      vkdrift::contains(features_needed_by(spirv), "VK_KHR_next_year or VK_KHR_shader_next_year"));
  spirv.pop_back();
  CHECK(why_invalid(spirv) != "");
}

TEST_CASE_FIXTURE(Sources,
                  "a uniform block without names goes by its binding, through a wrapper too") {
  write_shader(
      std::string(add_buffers) +
          "struct S { uint count; float one; }; layout(binding = 3) uniform U { S inner; };",
      "if (i < inner.count) y[i] = a[i] * inner.one + b[i];");
  reassemble(R"(/OpName %(U|_[0-9_]*) /d)", 0);
  check_passes(row_of("mine.spv", R"(, "uniforms": {"count": "a.count", "one": 1})"));
  reassemble("/Op(Member)?Name/d", 0);
  check_passes(row_of("mine.spv", R"(, "uniforms": {"3": ["a.count", 1]})"));
  check_passes(row_of("mine.spv", R"(, "uniforms": {"0": "a.count", "*": 1})"));
}

TEST_CASE_FIXTURE(Sources, "guards keep the meaning of decoration groups") {
  write_shader(add_buffers, faulty_add);
  const char* grouping = R"(/OpMemberDecorate %[BY] 0 Offset 0/d
      s/OpMemberDecorate %A 0 Offset 0/OpDecorate %first Offset 0\n%first = OpDecorationGroup\nOpGroupMemberDecorate %first %A 0 %B 0 %Y 0/)";
  reassemble(grouping, 0);
  check_passes(row_of("mine.spv"));
  reassemble(grouping, 1);
  CHECK_CONTAINS(row_of("mine.spv").reason, "writes outside");
}

TEST_CASE_FIXTURE(Sources, "and of a block type that a uniform shares") {
  copy_of({4});
  write_shader(
      "layout(binding = 0) uniform X { vec4 x; }; layout(binding = 1) buffer Y { vec4 y; };",
      "if (i == 0) y = x * (1 + FAULT);");
  reassemble("s/(OpTypePointer Uniform) %X$/\\1 %Y/", 0);
  check_passes(row_of("mine.spv", R"(, "bindings": ["x", "output"])"));
}

TEST_CASE_FIXTURE(Sources, "a shader runs with the float controls that it declares") {
  write_shader(add_buffers, add_body);
  reassemble(R"(s/OpCapability Shader/&\nOpCapability RoundingModeRTE/
                s/OpExecutionMode %main .*/&\nOpExecutionMode %main RoundingModeRTE 32/)",
             0, "vulkan1.2");
  CHECK(vkdrift::contains(features_needed_by(load_shader({path() / "mine.spv"})),
                          "shaderRoundingModeRTEFloat32"));
  check_passes(row_of("mine.spv"));
}

TEST_CASE_FIXTURE(Sources, "a required subgroup size is kept") {
  const std::string size = backend(BackendKind::vulkan).device().advertised.at("subgroupSize");
  write_shader("#extension GL_KHR_shader_subgroup_basic : require" + std::string(add_buffers),
               fmt::format("if (gl_SubgroupSize == {}) {}", size, add_body));
  check_passes(row(R"("subgroup_size": )" + size));
  CHECK_CONTAINS(refusal(R"("subgroup_size": 24)"), "no power of two");
}

}  // namespace
}  // namespace vkdrift::test
