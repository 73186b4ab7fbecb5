#include "kernels/shader/compiler.hpp"

#include <fmt/format.h>
#include <glslang/build_info.h>
#include <cstring>
#include <deque>
#include <limits>
#include <optional>
#include <shaderc/shaderc.hpp>
#include <spirv-tools/libspirv.hpp>
#include "kernels/platform/files.hpp"

namespace vkdrift {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_shader = std::size_t{64} << 20U;

std::optional<std::string> read_file(const fs::path& file) {
  try {
    return read_whole_file(file, largest_shader);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

std::string read_shader(const fs::path& file) {
  try {
    return read_whole_file(file, largest_shader);
  } catch (const FileError& error) {
    throw ShaderError(fmt::format("{} cannot be read: {}", file.string(), error.what()));
  }
}

/// Embedded sources go by their path from the root of shaders/, and never include a file.
class Includer : public shaderc::CompileOptions::IncluderInterface {
 public:
  explicit Includer(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

  shaderc_include_result* GetInclude(const char* requested, shaderc_include_type /*type*/,
                                     const char* requesting, std::size_t depth) override {
    constexpr std::size_t deepest = 64;
    Found& found = found_.emplace_back(depth > deepest ? Found{.content = "it includes itself"}
                                                       : find(requested, requesting));
    found.result = {found.name.data(), found.name.size(), found.content.data(),
                    found.content.size(), nullptr};
    return &found.result;
  }

  void ReleaseInclude(shaderc_include_result* /*result*/) override {}

 private:
  /// shaderc takes an empty name as failure, and the content as its message.
  struct Found {
    std::string name;
    std::string content;
    shaderc_include_result result{};
  };

  [[nodiscard]] Found find(const char* requested, const char* requesting) const {
    if (!shader_sources().contains(requesting)) {
      std::vector<fs::path> folders{fs::path(requesting).parent_path()};
      append(folders, folders_);
      for (const fs::path& folder : folders) {
        if (auto text = read_file(folder / requested))
          return {(fs::path(".") / folder / requested).string(), *std::move(text)};
      }
    }
    const auto embedded = shader_sources().find(requested);
    if (embedded != shader_sources().end()) return {requested, std::string(embedded->second)};
    return {.content = R"(no such file; add its folder to "include_dirs")"};
  }

  std::vector<fs::path> folders_;
  std::deque<Found> found_;
};

Spirv compile(std::string_view source, const std::string& name, const Defines& defines,
              const std::vector<fs::path>& include_folders) {
  // glslang builds its tables of built-ins once per live compiler, which takes longer than a
  // shader.
  static const shaderc::Compiler compiler;
  // Raise options_revision in cache.cpp with any change of these.
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
  // The device's own limits are checked later, where passing one skips a row.
  for (const auto limit :
       {shaderc_limit_max_compute_work_group_size_x, shaderc_limit_max_compute_work_group_size_y,
        shaderc_limit_max_compute_work_group_size_z}) {
    options.SetLimit(limit, std::numeric_limits<int>::max());
  }
  options.SetIncluder(std::make_unique<Includer>(include_folders));
  for (const auto& [macro, value] : defines) options.AddMacroDefinition(macro, value);

  const auto result = compiler.CompileGlslToSpv(source.data(), source.size(),
                                                shaderc_compute_shader, name.c_str(), options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    const std::string message = result.GetErrorMessage();
    throw ShaderError(message.substr(0, message.find_last_not_of('\n') + 1));
  }
  return {result.cbegin(), result.cend()};
}

void validate(const Spirv& spirv, const fs::path& file) {
  const int version = spirv.size() > 1 ? spirv_minor_version(spirv) : 0;
  const spv_target_env before_1_3 = version > 3 ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_1;
  spvtools::SpirvTools tools(version > 5 ? SPV_ENV_VULKAN_1_3 : before_1_3);
  std::string messages;
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* message) { messages += message; });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  if (!tools.Validate(spirv.data(), spirv.size(), options)) {
    throw ShaderError(
        fmt::format("{} is not valid SPIR-V for Vulkan: {:.400}", file.string(), messages));
  }
}

}  // namespace

Spirv compile_shader(const ShaderId& shader) {
  const auto source = shader_sources().find(shader.source);
  if (source == shader_sources().end())
    throw ShaderError(fmt::format("there is no embedded shader {}", shader.source));
  return compile(source->second, shader.source, shader.defines, {});
}

Spirv load_shader(const fs::path& file, const Defines& defines,
                  const std::vector<fs::path>& include_folders) {
  const std::string text = read_shader(file);
  Spirv spirv;
  if (file.extension() == ".spv" || text.starts_with("\x03\x02\x23\x07")) {
    spirv.resize(text.size() / sizeof(spirv[0]));
    if (spirv.empty() || text.size() % sizeof(spirv[0]) != 0 || text.front() != '\x03') {
      throw ShaderError(
          fmt::format("{} is not whole little-endian SPIR-V; compile it again", file.string()));
    }
    std::memcpy(spirv.data(), text.data(), text.size());
  } else {
    const std::size_t byte_order_mark = text.starts_with("\xef\xbb\xbf") ? 3 : 0;
    // The dot keeps a user's file from passing for an embedded one of the same name.
    spirv = compile(std::string_view(text).substr(byte_order_mark), (fs::path(".") / file).string(),
                    defines, include_folders);
  }
  validate(spirv, file);
  return spirv;
}

std::string glslang_version() {
  return fmt::format("{}.{}.{}", GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR,
                     GLSLANG_VERSION_PATCH);
}

}  // namespace vkdrift
