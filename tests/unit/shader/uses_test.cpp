#include "kernels/shader/uses.hpp"

#include "kernels/shader/compiler.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE_FIXTURE(OwnShader, "a binding's type is that of what the shader stores") {
  const auto use_of_output = [&](const char* element, const char* body) {
    write_shader(fmt::format("struct Pair {{ float value; uint index; }};\nlayout(binding = 0) "
                             "buffer X {{ float x[]; }};\n"
                             "layout(binding = 1) buffer Y {{ {} y[]; }};\nlayout(binding = 2) "
                             "buffer Z {{ float z[]; }};",
                             element),
                 body);
    const ShaderUses uses = uses_of(load_shader({.file = path() / "mine.comp"}), "main");
    CHECK(uses.descriptors.size() == 2);
    CHECK(!uses.descriptors.at({0, 0}).is_written);
    const Use use = uses.descriptors.at({0, 1});
    return fmt::format("{}{}{}", name_of(use.dtype), use.is_read ? " read" : "",
                       use.is_written ? " written" : "");
  };
  CHECK(use_of_output("vec4", "y[i] = vec4(x[i]);") == "f32 written");
  CHECK(use_of_output("uvec2", "uint both = packHalf2x16(vec2(x[i])); y[i] = uvec2(both, 0);") ==
        "f16 written");
  CHECK(use_of_output("int",
                      "int old = 0, seen; while ((seen = atomicCompSwap(y[0], old, "
                      "floatBitsToInt(intBitsToFloat(old) + x[i]))) != old) old = seen;") ==
        "f32 read written");
  CHECK(use_of_output("uint", "y[i] = floatBitsToUint(x[i]) >> 16;") == "u32 written");
  CHECK(use_of_output("uint", "uvec2 both = uvec2(i, floatBitsToUint(x[i])); y[i] = both.x;") ==
        "u32 written");
  CHECK(use_of_output("int", "frexp(x[i], y[i]);") == "i32 written");
  CHECK(use_of_output("Pair", "y[i] = Pair(x[i], i);") == "u32 written");
}

}  // namespace
}  // namespace vkdrift::test
