#pragma once

#include <map>

#include "kernels/plan/plan.hpp"
#include "kernels/shader/compiler.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

struct CompiledShader {
  Spirv spirv;
  ShaderInterface interface;
};

/// Compiles and reflects each shader once. Its entries never move.
class ShaderCache {
 public:
  const CompiledShader& get(const ShaderId& id);

 private:
  std::map<ShaderId, CompiledShader> shaders_;
};

}  // namespace vkdrift
