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

/// The step's inputs among `values`, by the names that its op has for them.
NamedTensors inputs_of(const Step& step, const NamedTensors& values);

/// Drops the values that no step after this one reads.
void forget_after(const Steps& steps, std::size_t step, NamedTensors& values);

/// What one step should give for these values of its sources, within its own bound alone.
std::vector<Expectation> expect_of_step(const Step& step, const NamedTensors& values,
                                        const ReferenceRequest& chain);

/// Gives the steps' right values in turn, and holds only those that are still needed. A bound is
/// the step's own and what earlier errors can do to it. Those are found by following the chain
/// several more times, with each step's result moved to an end of its bound.
class ChainWalk {
 public:
  ChainWalk(const Steps& steps, const ReferenceRequest& request);
  std::vector<Expectation> next();

 private:
  const Steps& steps_;
  ReferenceRequest request_;
  std::size_t done_ = 0;
  NamedTensors exact_;
  std::vector<NamedTensors> probes_;
};

std::unique_ptr<Reference> make_chain_reference(const Steps& steps,
                                                const ReferenceRequest& request);

}  // namespace vkdrift
