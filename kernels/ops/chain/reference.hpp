#pragma once

#include <map>
#include <memory>
#include <vector>
#include "kernels/ops/chain/step.hpp"

namespace vkdrift {

/// Right values with their bounds, by the name of an input or a step.
using Expectations = std::map<std::string, std::vector<Expectation>>;

/// What one step should give for these values of its sources, within its own bound alone.
std::vector<Expectation> expect_of_step(const Step& step, const NamedTensors& values,
                                        const Precision& precision, ThreadPool& pool);

/// Each step's right values. A bound is the step's own, and what the bounds of its sources can do
/// to it: that is found by moving them to the ends of those bounds, several times over.
Expectations expect_of_chain(const Steps& steps, const ReferenceRequest& request);

std::unique_ptr<Reference> make_chain_reference(const Steps& steps,
                                                const ReferenceRequest& request);

}  // namespace vkdrift
