#include "kernels/shader/cache.hpp"

#include <utility>
#include "kernels/shader/imitate.hpp"

namespace vkdrift {

const CompiledShader& ShaderCache::get(const ShaderId& id) {
  auto found = shaders_.find(id);
  if (found == shaders_.end()) {
    CompiledShader shader;
    if (id.behaviours.any()) {
      ShaderId plain = id;
      plain.behaviours = {};
      shader = get(plain);
      shader.spirv = imitating(shader.spirv, id.behaviours);
      return shaders_.emplace(id, std::move(shader)).first->second;
    }
    if (id.own) {
      shader.spirv = *id.own;
    } else if (id.specialisation.empty()) {
      shader.spirv = compile_shader(id);
    } else {
      shader.spirv = get({.source = id.source, .defines = id.defines}).spirv;
    }
    shader.interface = reflect(shader.spirv, id.specialisation);
    found = shaders_.emplace(id, std::move(shader)).first;
  }
  return found->second;
}

}  // namespace vkdrift
