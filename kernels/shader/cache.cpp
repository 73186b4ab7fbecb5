#include "kernels/shader/cache.hpp"

#include <fmt/core.h>
#include <cstring>
#include <utility>
#include "kernels/shader/matrices.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/validation.hpp"
#include "kernels/tensor/hash.hpp"

namespace vkdrift {

namespace {

constexpr int options_revision = 1;

/// Of every source, since any may be included.
std::string hash_of_sources() {
  std::string all;
  for (const auto& [name, text] : shader_sources()) all.append(name).append(1, '\0').append(text);
  return hash_of(all);
}

std::string key_of(const ShaderId& id) {
  static const std::string sources = hash_of_sources();
  std::string key =
      fmt::format("spirv {} {} {} {}", options_revision, glslang_version(), sources, id.source);
  for (const auto& [macro, value] : id.defines) key += fmt::format("\n{}={}", macro, value);
  return key;
}

}  // namespace

Spirv ShaderCache::load_or_compile(const ShaderId& id, bool has_lines) {
  const std::string key = key_of(id) + (has_lines ? "\nwith lines" : "");
  if (const std::optional<std::string> bytes = disk_.find(key)) {
    Spirv spirv(bytes->size() / sizeof(std::uint32_t));
    std::memcpy(spirv.data(), bytes->data(), spirv.size() * sizeof(std::uint32_t));
    return spirv;
  }
  Spirv spirv = compile_shader(id, has_lines);
  disk_.store(key, {reinterpret_cast<const char*>(spirv.data()), spirv.size() * sizeof(spirv[0])});
  return spirv;
}

const Spirv& ShaderCache::with_lines(const ShaderId& id) {
  const ShaderId key{.source = id.source,
                     .defines = id.defines,
                     .own = id.own_with_lines ? id.own_with_lines : id.own,
                     .behaviours = id.behaviours};
  if (const auto found = lined_.find(key); found != lined_.end()) return found->second;
  Spirv spirv = key.own ? ungrouped(*key.own) : load_or_compile(id, true);
  if (id.behaviours.any()) spirv = imitating(spirv, id.behaviours);
  return lined_[key] = key.own ? std::move(spirv) : with_standard_matrices(spirv);
}

const CompiledShader& ShaderCache::get(const ShaderId& id) {
  if (const auto found = shaders_.find(id); found != shaders_.end()) return found->second;
  CompiledShader shader;
  if (id.behaviours.any()) {
    ShaderId plain = id;
    plain.behaviours = {};
    shader = get(plain);
    shader.spirv = imitating(shader.spirv, id.behaviours);
    return shaders_[id] = std::move(shader);
  }
  if (id.own) {
    shader.spirv = *id.own;
  } else {
    shader.spirv =
        id.specialisation.empty() ? load_or_compile(id, false) : get({id.source, id.defines}).spirv;
  }
  shader.interface = as_bound(reflect(id.own ? shader.spirv : with_standard_matrices(shader.spirv),
                                      id.specialisation, id.entry_point),
                              id);
  if (id.own && needs_scalar_layout(shader.spirv))
    shader.interface.features.emplace_back("scalarBlockLayout");
  shader.guarding = guarding_of(shader.spirv);
  return shaders_[id] = std::move(shader);
}

}  // namespace vkdrift
