#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include <cstdint>
#include <memory>
#include "kernels/plan/behaviours.hpp"
#include "kernels/tensor/shape.hpp"

namespace vkdrift {

using Spirv = std::vector<std::uint32_t>;
using Defines = std::map<std::string, std::string>;

/// What the engine that a user's shader comes from makes of an access past a buffer.
enum class Robustness : std::uint8_t {
  none,
  any_value,  ///< robustBufferAccess
  zeros       ///< robustBufferAccess2: reads give 0, and writes are dropped
};

/// A source in shaders/, with the macros and the specialisation constants that it is built with.
struct ShaderId {
  std::string source;
  Defines defines;
  std::map<std::string, double> specialisation;  ///< by name, or by `constant_id` in decimal
  /// A user's shader comes compiled, and `source` only names it.
  std::shared_ptr<const Spirv> own;
  Behaviours behaviours;  ///< that it is rewritten to show
  /// Whether a built-in shader goes without the float controls that the device has.
  bool shows_driver = false;

  // What a user's shader leaves open.
  std::string entry_point;  ///< empty for the only one
  std::size_t subgroup_size = 0;
  Robustness robustness = Robustness::none;
  bool has_robust_images = false;  ///< as with Robustness::zeros
  /// By set and binding: how many tensors an array without a size takes, or 1 for a uniform block
  /// that is a tensor.
  std::map<std::array<std::uint32_t, 2>, std::size_t> descriptors;
  /// For each tensor that arrives as an address, its member's place among those of all blocks.
  std::vector<std::size_t> addresses;

  /// `own` with debug lines, for the interpreter. A device gets it without.
  std::shared_ptr<const Spirv> own_with_lines;

  auto operator<=>(const ShaderId&) const = default;
};

/// The numbers for a member of a push constant or uniform block, whose type says how they are
/// stored. An array may get fewer than it holds.
struct Argument {
  Argument() = default;
  Argument(std::size_t value) : values{static_cast<double>(value)} {}
  Argument(float value) : values{value} {}
  Argument(const Shape& list) : values(list.begin(), list.end()) {}

  std::vector<double> values;
  std::vector<std::uint64_t> bits;  ///< in place of `values`
  bool holds_addresses = false;     ///< of the pass's bindings at the places in `values`
};

using Arguments = std::map<std::string, Argument>;

/// Runs a shader. A pass's bindings go to its buffers and images, in the order of their numbers,
/// and then to its addresses.
struct Dispatch {
  ShaderId shader;
  Arguments arguments;
  std::array<std::size_t, 3> workgroups{1, 1, 1};
};

}  // namespace vkdrift
