#pragma once

#include <map>

#include "kernels/interpreter/observations.hpp"
#include "kernels/interpreter/program.hpp"
#include "kernels/interpreter/sites.hpp"
#include "kernels/plan/dispatch.hpp"

namespace vkdrift::interpreter {

/// Consecutive regions: one, or those of an array of descriptors.
struct Regions {
  std::size_t first = 0;
  std::size_t count = 0;
  bool have_addresses = false;  ///< where it is any, only one with a device address
};

/// All that a dispatch fixes of its shader.
struct Setting {
  /// With its regions, sizes and `is_own`.
  Program program;
  std::string file;  ///< for a module that names none
  std::string entry_point;
  std::map<std::uint32_t, std::uint64_t> specialisation;
  std::map<std::array<std::uint32_t, 2>, Regions> descriptors;  ///< by set and binding
  Regions push_constants;
  std::size_t subgroup_size = 32;
  PerturbedLine perturbed;
};

/// An instruction that the interpreter lacks.
struct UnknownInstruction : Uninterpretable {
  explicit UnknownInstruction(std::uint32_t given)
      : Uninterpretable("the opcode " + std::to_string(given)), opcode(given) {}
  std::uint32_t opcode;
};

/// Throws Uninterpretable. The module may be any words.
Program decode(const Spirv& spirv, const Setting& setting, Sites& sites);

/// Merges blocks, drops the copies that unoptimised code is full of, and lets blocks share slots.
/// `pinned` slots are reached by index, so they stay, and stay in order. No access is dropped but
/// the loads of components that nothing uses.
void simplify(Program& program, const std::vector<bool>& pinned);

}  // namespace vkdrift::interpreter
