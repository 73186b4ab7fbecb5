#pragma once

#include <map>
#include <string>
#include "kernels/plan/behaviours.hpp"
#include "kernels/plan/limits.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// Another device, as far as it can be imitated.
struct Emulation {
  Behaviours behaviours;
  /// For Behaviour::low_limits. With none, those that Vulkan guarantees.
  LimitsByName limits;
};

/// The half that such a device stores.
float emulated_half(float value, Behaviours behaviours);
/// Converts as such a device would.
Tensor stored_as(const Tensor& tensor, DType dtype, Behaviours behaviours);

Limits emulated(Limits limits, const Emulation& emulation);
/// Marks shaders for rewriting, and has constants and the CPU's passes store halves that way.
Plan emulated(Plan plan, const Emulation& emulation);

/// A copy in which halves are f32, with room on either side for a kernel's whole vectors.
Tensor widened(const Tensor& tensor);

}  // namespace vkdrift
