#include "kernels/shader/compiler.hpp"

#include <fmt/format.h>
#include <glslang/build_info.h>
#include <cstring>
#include <deque>
#include <limits>
#include <optional>
#include <shaderc/shaderc.hpp>
#include <sstream>
#include "kernels/platform/files.hpp"
#include "kernels/platform/text.hpp"
#include "kernels/shader/validation.hpp"

namespace vkdrift {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_shader = std::size_t{64} << 20U;

std::optional<std::string> read_file(const fs::path& file) {
  try {
    return as_utf8(read_whole_file(file, largest_shader));
  } catch (const FileError&) {
    return std::nullopt;
  }
}

std::string read_shader(const fs::path& file) {
  try {
    return as_utf8(read_whole_file(file, largest_shader));
  } catch (const FileError& error) {
    throw ShaderError(fmt::format("{} cannot be read: {}", file.string(), error.what()));
  }
}

/// Embedded sources go by their path from the root of shaders/, and never include a file.
class Includer : public shaderc::CompileOptions::IncluderInterface {
 public:
  Includer(std::vector<fs::path> folders, std::set<fs::path>* sought)
      : folders_(std::move(folders)), sought_(sought) {}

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
        if (sought_ != nullptr) sought_->insert(folder / requested);
        if (auto text = read_file(folder / requested))
          return {(fs::path(".") / folder / requested).string(), *std::move(text)};
      }
    }
    const auto embedded = shader_sources().find(requested);
    if (embedded != shader_sources().end()) return {requested, std::string(embedded->second)};
    return {.content = R"(no such file; add its folder to "include_dirs")"};
  }

  std::vector<fs::path> folders_;
  std::set<fs::path>* sought_;
  std::deque<Found> found_;
};

/// One slip often causes hundreds.
std::string first_errors(const std::string& log) {
  constexpr std::size_t most = 5;
  std::istringstream lines(log);
  std::vector<std::string> errors;
  for (std::string line; std::getline(lines, line);) {
    const bool is_summary =
        line.ends_with(" generated.") || line.ends_with("compilation terminated");
    if (!line.empty() && !is_summary && line.find(": warning: ") == std::string::npos)
      errors.push_back(line.substr(0, 400));
  }
  if (errors.size() > most) {
    errors[most] = fmt::format("and {} more", errors.size() - most);
    errors.resize(most + 1);
  }
  if (log.find("extension not supported") != std::string::npos)
    errors.push_back(
        fmt::format("This vkdrift has glslang {}. For a newer one, install the Vulkan SDK or "
                    "micromamba and run `make` again; or name a .spv file from your own compiler.",
                    glslang_version()));
  return fmt::format("{}", fmt::join(errors, "\n"));
}

/// Below these versions glslang has no compute shaders, and prints all its built-in functions.
/// Returns the number of the #version line.
std::size_t check_is_glsl(std::string_view text, const fs::path& file) {
  if (file.extension() == ".wgsl" ||
      (text.find("@compute") != std::string::npos && text.find("version") == std::string::npos))
    throw ShaderError(
        fmt::format("{} is WGSL; make SPIR-V of it with `naga in.wgsl out.spv` or `tint in.wgsl -o "
                    "out.spv`, and name that",
                    file.string()));
  std::istringstream lines{std::string(text)};
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    int version = 0;
    std::array<char, 3> profile{};
    const std::size_t comment_end = line.find("*/");
    const char* start = line.c_str() + (comment_end < line.find('#') ? comment_end + 2 : 0);
    if (std::sscanf(start, " # version %5d %2s", &version, profile.data()) < 1) continue;
    if (version >= (profile.data() == std::string_view("es") ? 310 : 420)) return number;
    throw ShaderError(
        fmt::format("{} has #version {}, which has no compute shaders; write #version 450",
                    file.string(), version));
  }
  throw ShaderError(fmt::format(
      "{} has no #version line; start GLSL with #version 450, or end the name of HLSL in .hlsl",
      file.string()));
}

/// The lines that follow keep their numbers.
void insert_preamble(std::string& text, std::size_t after_line, const fs::path& preamble) {
  std::size_t place = 0;
  for (std::size_t line = 0; line < after_line; ++line)
    place = std::min(text.find('\n', place), text.size() - 1) + 1;
  text.insert(place, fmt::format("\n#include \"{}\"\n#line {}\n", fs::absolute(preamble).string(),
                                 after_line + 1));
}

Spirv compile(std::string_view text, const ShaderSource& source, int vulkan_minor_version,
              std::set<fs::path>* sought = nullptr) {
  // glslang builds its tables of built-ins once per live compiler, which takes longer than a
  // shader.
  static const shaderc::Compiler compiler;
  // Raise options_revision in cache.cpp with any change of these.
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, 1U << 22U | vulkan_minor_version << 12U);
  if (source.file.extension() == ".hlsl") {
    options.SetSourceLanguage(shaderc_source_language_hlsl);
    options.SetAutoBindUniforms(true);
    options.SetHlslOffsets(true);
    options.SetHlsl16BitTypes(true);
  }
  // The device's own limits are checked later, where passing one skips a row.
  for (const auto limit :
       {shaderc_limit_max_compute_work_group_size_x, shaderc_limit_max_compute_work_group_size_y,
        shaderc_limit_max_compute_work_group_size_z}) {
    options.SetLimit(limit, std::numeric_limits<int>::max());
  }
  if (source.has_lines) options.SetGenerateDebugInfo();
  options.SetIncluder(std::make_unique<Includer>(source.include_folders, sought));
  for (const auto& [macro, value] : source.defines) options.AddMacroDefinition(macro, value);

  const auto result = compiler.CompileGlslToSpv(
      text.data(), text.size(), shaderc_compute_shader, source.file.c_str(),
      source.entry_point.empty() ? "main" : source.entry_point.c_str(), options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success)
    throw ShaderError(first_errors(result.GetErrorMessage()));
  return {result.cbegin(), result.cend()};
}

Spirv validated(Spirv spirv, const fs::path& file) {
  if (const std::string why = why_invalid(spirv); !why.empty())
    throw ShaderError(
        fmt::format("{} is not valid SPIR-V for Vulkan: {:.400}", file.string(), why));
  return spirv;
}

}  // namespace

Spirv compile_shader(const ShaderId& shader, bool has_lines) {
  const auto source = shader_sources().find(shader.source);
  if (source == shader_sources().end())
    throw ShaderError(fmt::format("there is no embedded shader {}", shader.source));
  return compile(source->second,
                 {.file = shader.source, .defines = shader.defines, .has_lines = has_lines}, 1);
}

Spirv load_shader(const ShaderSource& source, std::set<fs::path>* sought) {
  const fs::path& file = source.file;
  if (sought != nullptr) sought->insert(file);
  std::string text = read_shader(file);
  if (file.extension() == ".spv" || text.starts_with("\x03\x02\x23\x07")) {
    Spirv spirv(text.size() / sizeof(std::uint32_t));
    if (spirv.empty() || text.size() % sizeof(spirv[0]) != 0 || text.front() != '\x03')
      throw ShaderError(
          fmt::format("{} is not whole little-endian SPIR-V; compile it again", file.string()));
    std::memcpy(spirv.data(), text.data(), text.size());
    return validated(std::move(spirv), file);
  }
  const std::size_t version_line = file.extension() == ".hlsl" ? 0 : check_is_glsl(text, file);
  if (!source.preamble.empty()) insert_preamble(text, version_line, source.preamble);
  // The dot keeps a user's file from passing for an embedded one of the same name.
  ShaderSource named = source;
  named.file = fs::path(".") / file;
  // Vulkan 1.4 takes the same SPIR-V.
  constexpr int newest = 3;
  if (source.vulkan_minor_version >= 0)
    return validated(compile(text, named, std::min(source.vulkan_minor_version, newest), sought),
                     file);
  for (int version = 1;; ++version) {
    try {
      return validated(compile(text, named, version, sought), file);
    } catch (const ShaderError&) {
      if (version == newest) throw;
    }
  }
}

std::string glslang_version() {
  return fmt::format("{}.{}.{}", GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR,
                     GLSLANG_VERSION_PATCH);
}

}  // namespace vkdrift
