#pragma once

#include <map>

#include "kernels/plan/plan.hpp"
#include "kernels/platform/disk_cache.hpp"
#include "kernels/shader/compiler.hpp"
#include "kernels/shader/guards.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

struct CompiledShader {
  Spirv spirv;
  ShaderInterface interface;
  Guarding guarding;
};

/// Compiles and reflects each shader once. Its entries never move.
class ShaderCache {
 public:
  /// `disk` keeps the SPIR-V of embedded shaders from one run to the next.
  explicit ShaderCache(DiskCache disk = DiskCache::of_user()) : disk_(std::move(disk)) {}

  const CompiledShader& get(const ShaderId& id);
  /// For the interpreter. Its interface is that of get().
  const Spirv& with_lines(const ShaderId& id);

 private:
  Spirv load_or_compile(const ShaderId& id, bool has_lines);

  DiskCache disk_;
  std::map<ShaderId, CompiledShader> shaders_;
  std::map<ShaderId, Spirv> lined_;
};

}  // namespace vkdrift
