#pragma once

#include <string>
#include <vector>
#include "cmd/results/profile.hpp"
#include "kernels/plan/backend.hpp"
#include "kernels/plan/emulation.hpp"

namespace vkdrift {

/// Asks a Vulkan device every question, and sweeps its built-in functions. Leaves out `device`.
Profile probe_device(Backend& backend, const Emulation& emulation);

struct Imitation {
  Emulation emulation;
  std::vector<std::string> out_of_reach;  ///< what stays as the running device does it
};

Imitation imitation_of(const Profile& profile);

/// `glsl` for each of these operands. Nothing where the device lacks a feature.
std::optional<Tensor> evaluate_glsl(Backend& backend, const Emulation& emulation,
                                    std::string_view glsl, std::string_view needs,
                                    const NamedTensors& operands);

}  // namespace vkdrift
