#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// One op of a chain.
struct Step {
  std::string name;
  const Op* op = nullptr;
  Problem problem;
  /// For each of the op's inputs, the name of an input of the chain or of an earlier step.
  std::map<std::string, std::string> sources;
  const Variant* variant = nullptr;
  Params params;
};

using Steps = std::vector<Step>;

/// The steps' plans joined into one, with a checkpoint for each. A packed step hands its texels,
/// padding and all, straight to a packed step that reads it.
PlanResult chain_plan(const Steps& steps, const PlanRequest& request);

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
