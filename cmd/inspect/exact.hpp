#pragma once

#include "cmd/results/inspection.hpp"
#include "kernels/interpreter/interpretation.hpp"
#include "kernels/tensor/reference.hpp"

namespace vkdrift {

/// An output's twins, each with what Vulkan lets a device stray from it. The Interpretation must
/// have run whole, and outlive this.
std::unique_ptr<Reference> exact_reference(const interpreter::Interpretation& run,
                                           const std::string& output, DType stored);

/// The twins of an `original`, for an edit of it. The edit may round in its own way, but no more
/// than 16 times as far.
std::unique_ptr<Reference> reference_for_edit(const interpreter::Interpretation& original,
                                              const interpreter::Interpretation& edit,
                                              const std::string& output, DType stored);

/// How far from its twin a device may have an element, once it is `stored`. It is infinite for one
/// that a device may rightly compute in another way.
double allowed_error(const interpreter::Interpretation& run, const interpreter::Element& element,
                     DType stored);

/// Those of all outputs for which it is, or whose twins are a NaN or an infinity that the shader
/// made.
std::size_t count_unstable(const interpreter::Interpretation& run);

/// The first NaN or infinity that the formula itself makes, which no exact reference can fail.
std::optional<LineFinding> note_on_nan(const interpreter::Interpretation& run);

}  // namespace vkdrift
