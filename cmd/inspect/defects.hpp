#pragma once

#include "cmd/results/inspection.hpp"
#include "kernels/interpreter/interpretation.hpp"

namespace vkdrift {

SourcePlace source_place(const interpreter::Place& place);

/// What the checks saw, in words. What only follows from a race is left out.
std::vector<LineFinding> findings_of(const interpreter::Interpretation& run);

}  // namespace vkdrift
