#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE("shader shows the interface, statistics and source, and needs no driver") {
  const Finished shown = Workspace().shell(
      "VK_DRIVER_FILES=none.json vkdrift shader matmul tiled --target msl --precision f16 --param "
      "constants=spec,tile_k=16");
  CHECK(shown.exit_code == 0);
  for (const char* part : {"matmul/tiled.comp", "of 64x1x1 invocations, with 2048 bytes", "needs ",
                           "buffer of float16_t, read", "push constants", "size_tile_k",
                           "optimised", "kernel void main0"}) {
    CHECK_CONTAINS(shown.out, part);
  }
}

TEST_CASE("the text of one pass compiles as it is, with a config's shapes") {
  Workspace workspace;
  workspace.write(
      "c.json",
      config_of(R"("op": "max", "inputs": {"x": {"dtype": "i32", "shape": [7, 13], "fill": 1}})"));
  const Finished shown = workspace.shell(
      "vkdrift shader max tree --target essl --config c.json --case case --pass 1 >s.comp && "
      "glslangValidator s.comp && cat s.comp");
  CHECK(shown.exit_code == 0);
  CHECK_CONTAINS(shown.out, "x i32 [7, 13]");
}

TEST_CASE("a user's shader is shown too") {
  const Finished shown = Workspace().shell(
      "vkdrift init matmul && vkdrift shader matmul mine --config matmul.json --param tile=5 "
      "--target hlsl");
  CHECK(shown.exit_code == 0);
  CHECK_CONTAINS(shown.out, "numthreads(5, 5, 1)");
}

TEST_CASE("a construct that the target lacks is named, and the command fails") {
  const Finished shown = Workspace().shell("vkdrift shader scatter_nd atomic-f32 --target hlsl");
  CHECK(shown.exit_code == 1);
  CHECK_CONTAINS(shown.err, "hlsl cannot express atomicAdd on floats");
  CHECK_CONTAINS(shown.out, "shaderBufferFloat32AtomicAdd");
}

TEST_CASE("shader refuses bad usage with the cause") {
  const auto check = [](const std::string& arguments, const char* cause) {
    const Finished shown = Workspace().shell("vkdrift shader " + arguments);
    CHECK(shown.exit_code == 2);
    CHECK(shown.out == "");
    CHECK_CONTAINS(shown.err, cause);
  };
  check("add", "variant is required");
  check("add fused", "unknown add variant");
  check("add vec4 --target wgsl", "unknown --target");
  check("add vec4 --param workgroup_size", "NAME=VALUE");
  check("add vec4 --param workgroup_size=0", "from 1 to 4096");
  check("add packed --param storage=texture", "buffer, image");
  check("add vec4 --pass 2", "from 1 to 1");
  check("matmul tiled --param tile_m=6", "multiples of 4");
  check(R"(prod tree --config "$PROJECT/tests/fixtures/config-v1.json")", "has no prod case");
}

}  // namespace
}  // namespace vkdrift::test
