#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

using Json = nlohmann::json;

struct Initialising : Workspace {
  /// The case that `init` writes for this shader, which must pass.
  Json case_for(const std::string& source) {
    write("s.comp", "#version 450\n" + source);
    const Finished run = shell("vkdrift init s.comp && vkdrift run s.json --no-timing");
    REQUIRE_MESSAGE(run.exit_code == 0, run.out, run.err);
    CHECK_CONTAINS(run.out, "1 row: 1 pass");
    return Json::parse(read_file(path() / "s.json"))["cases"][0];
  }
};

TEST_CASE_FIXTURE(Workspace, "init writes into a new folder, and overwrites nothing") {
  CHECK(shell("vkdrift init add new/folder && vkdrift run new/folder --no-timing").exit_code == 0);
  const Finished guessed =
      shell("echo mine >new/folder/add.json; vkdrift init new/folder/add.comp");
  CHECK(guessed.exit_code == 2);
  CHECK_CONTAINS(guessed.err, "add.json exists");
  CHECK(read_file(path() / "new/folder/add.json") == "mine\n");
  const Finished again = shell(
      "rm new/folder/add.json && echo mine >new/folder/add.comp && vkdrift init add new/folder");
  CHECK(again.exit_code == 2);
  CHECK_CONTAINS(again.err, "add.comp exists");
  CHECK(shell("ls new/folder && cat new/folder/add.comp").out == "add.comp\nmine\n");
}

TEST_CASE_FIXTURE(Initialising, "init takes outputs from the stores, and guesses 1024") {
  Json made = case_for(R"(layout(local_size_x_id = 3) in;
      layout(constant_id = 1) const uint one = 1;
      layout(binding = 0) buffer X { vec4 x[]; };
      layout(binding = 2) buffer Output { float y[]; };
      layout(set = 1, binding = 0) buffer Count { uint count; };
      layout(binding = 3) uniform Block { ivec2 size; float gain; };
      layout(binding = 4) writeonly buffer Idle { float idle[]; };
      layout(push_constant) uniform Push { uint n; };
      void main() {
        uint i = gl_GlobalInvocationID.x;
        if (i < n && i % 2 == one) y[i] += gain * pow(x[i].w, 1.5) / size.y;
        atomicAdd(count, 1);
      })");
  CHECK(made["reference"] == "exact");
  CHECK(made["outputs"] == Json::parse(R"({"Output2": {"dtype": "f32", "shape": [1024]},
                                           "Count": {"dtype": "u32", "shape": [1024]}})"));
  CHECK(made["inputs"]["X"]["shape"] == Json{1024, 4});
  Json& variant = made["variants"][0];
  CHECK(variant["invocations"] == Json::array({1024}));
  CHECK(variant["spec_constants"] == Json{{"3", 64}});
  CHECK(variant["push_constants"] == Json{{"n", 1024}});
  CHECK(variant["uniforms"]["Block"] == Json{{"size", {1024, 1024}}, {"gain", 1}});
}

TEST_CASE_FIXTURE(Initialising, "init gives images 1024 texels of their format") {
  Json made = case_for(R"(layout(local_size_x = 8, local_size_y = 8) in;
      layout(binding = 0, rgba8) readonly uniform image2D source;
      layout(binding = 1, r32f) writeonly uniform image2D target;
      void main() {
        ivec2 at = ivec2(gl_GlobalInvocationID.xy);
        imageStore(target, at, imageLoad(source, at).gggg);
      })");
  CHECK(made["inputs"]["source"]["dtype"] == "u8");
  CHECK(made["outputs"]["target"]["shape"] == Json{32, 32, 1});
  CHECK(made["variants"][0]["invocations"] == Json{32, 32});
}

TEST_CASE_FIXTURE(Workspace, "init leads to a verdict on SPIR-V, macros and addresses") {
  const auto verdict = [&](const std::string& file, const std::string& flags) {
    return shell(fmt::format(R"(rm -rf 'a b'; vkdrift init {} 'a b' {} && vkdrift inspect 'a b')",
                             file, flags));
  };
  const std::string racy = "$PROJECT/tests/fixtures/faults/sum-skips-last-barriers.comp";
  CHECK(verdict(racy, "--define FAULT=0").exit_code == 0);
  CHECK_CONTAINS(verdict(racy, "--define FAULT").out, "sum-skips-last-barriers.comp:12: race");
  REQUIRE(shell("glslangValidator -V -DFAULT=1 -o s.spv " + racy).exit_code == 0);
  CHECK_CONTAINS(verdict("s.spv", "").out, ": race: ");
  CHECK(verdict("$PROJECT/tests/fixtures/engines/buffer-addresses.comp", "--define FAULT=0")
            .exit_code == 0);
}

TEST_CASE_FIXTURE(Workspace, "init names why a shader gets no config, and writes none") {
  write("macro.comp", "#version 450\nvoid main() { float x = SIZE; }");
  write("idle.comp", "#version 450\nvoid main() {}");
  write("short.spv", "abc");
  for (const auto& [file, cause] : {std::pair("macro.comp", "--define NAME=VALUE"),
                                    {"idle.comp", "stores to no buffer"},
                                    {"short.spv", "not whole"},
                                    {"absent.comp", "cannot be opened"}}) {
    const Finished refused = shell(std::string("vkdrift init ") + file);
    CHECK(refused.exit_code == 2);
    CHECK_CONTAINS(refused.err, cause);
  }
  CHECK(shell("ls -A").out == "idle.comp\nmacro.comp\nshort.spv\n");
}

}  // namespace
}  // namespace vkdrift::test
