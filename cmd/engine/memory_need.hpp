#pragma once

#include "cmd/engine/trial.hpp"

namespace vkdrift {

/// Throws UsageError if the row's tensors alone cannot fit in the host's memory.
void check_memory(const Trial& trial);

}  // namespace vkdrift
