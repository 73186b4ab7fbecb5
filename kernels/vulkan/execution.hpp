#pragma once

#include <memory>

#include "kernels/plan/backend.hpp"
#include "kernels/vulkan/memory.hpp"
#include "kernels/vulkan/pipelines.hpp"

namespace vkdrift {

std::unique_ptr<Execution> prepare_execution(const Device& device, Memory& memory,
                                             Pipelines& pipelines, const Plan& plan,
                                             const NamedTensors& inputs);

}  // namespace vkdrift
