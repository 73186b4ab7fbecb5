#pragma once

#include "cmd/diagnose/harness.hpp"

namespace vkdrift {

/// Traces a trial, and tries other variants in its place. `row` is its outcome, and its kernel must
/// have run.
Explanation explain(const Trial& trial, Row row, Harness& harness);

}  // namespace vkdrift
