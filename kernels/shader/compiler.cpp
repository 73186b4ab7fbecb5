#include "kernels/shader/compiler.hpp"

#include <fmt/core.h>

#include <deque>
#include <limits>
#include <memory>
#include <shaderc/shaderc.hpp>
#include <string_view>

#include "kernels/shader/sources.hpp"

namespace vkdrift {
namespace {

/// Resolves #include among the embedded sources, always from the root of shaders/.
class EmbeddedIncluder : public shaderc::CompileOptions::IncluderInterface {
 public:
  shaderc_include_result* GetInclude(const char* requested, shaderc_include_type /*type*/,
                                     const char* /*requesting*/, std::size_t /*depth*/) override {
    // shaderc takes an empty name as failure, and the content as its message.
    std::string_view name;
    std::string_view content = "no such embedded shader";
    if (const auto found = shader_sources().find(requested); found != shader_sources().end()) {
      name = found->first;
      content = found->second;
    }
    return &results_.emplace_back(
        shaderc_include_result{name.data(), name.size(), content.data(), content.size(), nullptr});
  }

  void ReleaseInclude(shaderc_include_result* /*result*/) override {}

 private:
  std::deque<shaderc_include_result> results_;
};

}  // namespace

Spirv compile_shader(const ShaderId& shader) {
  // glslang builds its tables of built-ins once per live compiler, which takes longer than a
  // shader.
  static const shaderc::Compiler compiler;

  const auto source = shader_sources().find(shader.source);
  if (source == shader_sources().end()) {
    throw ShaderError(fmt::format("there is no embedded shader {}", shader.source));
  }
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
  // The device's own limit is checked later, where passing it skips a row.
  options.SetLimit(shaderc_limit_max_compute_work_group_size_x, std::numeric_limits<int>::max());
  options.SetIncluder(std::make_unique<EmbeddedIncluder>());
  for (const auto& [name, value] : shader.defines) options.AddMacroDefinition(name, value);

  const auto result =
      compiler.CompileGlslToSpv(source->second.data(), source->second.size(),
                                shaderc_compute_shader, shader.source.c_str(), options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    throw ShaderError(result.GetErrorMessage());
  }
  return {result.cbegin(), result.cend()};
}

}  // namespace vkdrift
