#pragma once

#include <deque>

#include "kernels/interpreter/decode/decode.hpp"
#include "kernels/interpreter/memory.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift::interpreter {

/// Gives a pass's shader its tensors and its arguments. Blocks of arguments are added to `blocks`.
Setting setting_of(const Plan& plan, const Pass& pass, const ShaderInterface& interface,
                   Memory& memory, std::deque<Buffer>& blocks);

/// Tells each region what the others that share its buffer need.
void reconcile_aliases(std::span<Program* const> programs);

}  // namespace vkdrift::interpreter
