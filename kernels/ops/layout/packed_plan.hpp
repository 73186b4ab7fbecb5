#pragma once

#include <string>

#include "kernels/ops/variant.hpp"

namespace vkdrift {

inline constexpr std::array<std::string_view, 2> storage_names{"buffer", "image"};

constexpr Parameter storage_parameter{
    .name = "storage", .summary = "where texels lie", .choices = storage_names};

/// Makes the passes of a packed op from its packed inputs and output.
using PackedPasses = std::function<void(PlanBuilder&, const std::vector<Binding>&)>;

/// Packs the named inputs, runs the op's passes, and unpacks the output. With no passes, the one
/// input's texels are unpacked as the output's.
Plan packed_plan(const PlanRequest& request, const std::vector<std::string>& inputs,
                 const PackedPasses& add_passes);

}  // namespace vkdrift
