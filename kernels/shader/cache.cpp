#include "kernels/shader/cache.hpp"

#include <utility>

namespace vkdrift {

const CompiledShader& ShaderCache::get(const ShaderId& id) {
  auto found = shaders_.find(id);
  if (found == shaders_.end()) {
    CompiledShader shader{.spirv = compile_shader(id)};
    shader.interface = reflect(shader.spirv);
    found = shaders_.emplace(id, std::move(shader)).first;
  }
  return found->second;
}

}  // namespace vkdrift
