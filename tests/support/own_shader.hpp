#pragma once

#include <fmt/core.h>

#include "tests/support/cases.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {

/// A workspace for a shader, mine.comp, and its config, c.json.
struct OwnShader : Workspace {
  static constexpr std::string_view add_case = R"("op": "add", "inputs": {
      "a": {"dtype": "f32", "shape": [7, 143], "random": {}}, "b": {"dtype": "f32", "shape": [7, 143], "random": {}}})";
  static constexpr std::string_view add_buffers = R"(
      layout(binding = 0) buffer A { float a[]; };
      layout(binding = 1) readonly buffer B { float b[]; };
      layout(binding = 2) writeonly buffer Y { float y[]; };)";
  static constexpr std::string_view any_precision_buffers = R"(
      #extension GL_EXT_shader_16bit_storage : require
      #ifdef VKDRIFT_HALF_STORAGE
      #define T float16_t
      #else
      #define T float
      #endif
      layout(binding = 0) buffer A { T a[]; };
      layout(binding = 1) buffer B { T b[]; };
      layout(binding = 2) buffer Y { T y[]; };)";
  static constexpr std::string_view add_body = "if (i < y.length()) y[i] = a[i] + b[i];";

  /// `body` runs in workgroups of 64, with the invocation's index as `i`.
  void write_shader(std::string_view declarations = add_buffers, std::string_view body = add_body,
                    const std::string& name = "mine.comp") {
    write(name, fmt::format("#version 450\n{}\nlayout(local_size_x = 64) in;\nvoid main() {{ uint "
                            "i = gl_GlobalInvocationID.x; {} }}\n",
                            declarations, body));
  }

  /// `keys` are the variant's, after its name and shader.
  std::filesystem::path write_config(std::string_view keys = "",
                                     std::string_view members = add_case) {
    return write("c.json", config_of(fmt::format(
                               R"({}, "variants": [{{"name": "mine", "shader": "mine.comp"{}{}}}])",
                               members, keys.empty() ? "" : ", ", keys)));
  }
};

}  // namespace vkdrift::test
