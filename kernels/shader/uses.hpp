#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "kernels/plan/dispatch.hpp"
#include "kernels/tensor/format.hpp"

namespace vkdrift {

/// What a shader's code does with a binding, whatever it declares.
struct Use {
  bool is_read = false;
  bool is_written = false;
  /// Of its stores, or else of its loads. Words that only carry the bits of floats count as those.
  DType dtype = DType::u8;
};

struct ShaderUses {
  /// By set and binding. Those that the entry point never touches are absent.
  std::map<std::array<std::uint32_t, 2>, Use> descriptors;
  std::optional<Use> addresses;
  bool samples = false;
};

/// For a mix, the unsigned integer as wide as its narrowest.
DType common_dtype(const std::set<DType>& all);

/// It needs no compiler, so that the capture layer can ask too. Throws std::exception for a module
/// that is broken.
ShaderUses uses_of(const Spirv& spirv, const std::string& entry_point);

}  // namespace vkdrift
