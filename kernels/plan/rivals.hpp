#pragma once

#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// One Plan that has the op of `rival` as Phase::rival. With the same inputs, the two share every
/// view that is alike in both, so that neither gains from its place in memory. Otherwise the
/// rival's inputs have `rival_prefix` before their names. No views may share an allocation.
Plan with_rival(Plan plan, Plan rival, bool has_same_inputs);

inline constexpr std::string_view rival_prefix = "\n";

}  // namespace vkdrift
