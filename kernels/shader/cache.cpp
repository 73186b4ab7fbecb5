#include "kernels/shader/cache.hpp"

#include <utility>

namespace vkdrift {

const CompiledShader& ShaderCache::get(const ShaderId& id) {
  auto found = shaders_.find(id);
  if (found == shaders_.end()) {
    const ShaderId unspecialised{.source = id.source, .defines = id.defines};
    CompiledShader shader{.spirv = id.specialisation.empty() ? compile_shader(id)
                                                             : get(unspecialised).spirv};
    shader.interface = reflect(shader.spirv, id.specialisation);
    found = shaders_.emplace(id, std::move(shader)).first;
  }
  return found->second;
}

}  // namespace vkdrift
