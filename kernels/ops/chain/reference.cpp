#include <algorithm>
#include <cmath>
#include <random>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/chain/steps.hpp"
#include "kernels/ops/stored_reference.hpp"

namespace vkdrift {

namespace {

// Two move ever further off, one starting up and one down. The rest move at random.
constexpr std::size_t probe_count = 6;
// They may miss the worst direction.
constexpr double safety_factor = 1.5;

/// Values stay in f32 between steps, so that overflow of half there counts as drift.
Tensor moved_to_bounds(const Step& step, const std::vector<Expectation>& exact,
                       const std::vector<Expectation>& probed, std::size_t probe,
                       std::size_t seed) {
  std::minstd_rand dice(seed);
  return generate_tensor(step.problem.output(), [&](std::size_t i) {
    // A source may have been moved out of the op's domain.
    const double value = std::isnan(probed[i].value) ? exact[i].value : probed[i].value;
    const double reach = exact[i].bound + exact[i].flush_slack + std::abs(exact[i].running_error);
    if (!is_float(step.problem.output().dtype) || !std::isfinite(reach)) return value;
    const bool leans_up = value == exact[i].value ? probe == 0 : value > exact[i].value;
    return value + ((probe < 2 ? leans_up : (dice() >> 16U & 1U) == 0) ? reach : -reach);
  });
}

}  // namespace

NamedTensors inputs_of(const Step& step, const NamedTensors& values) {
  NamedTensors inputs;
  for (const auto& [input, source] : step.sources) inputs.emplace(input, values.at(source).share());
  return inputs;
}

void forget_after(const Steps& steps, std::size_t step, NamedTensors& values) {
  std::erase_if(values, [&](const auto& value) {
    return std::ranges::none_of(std::span(steps).subspan(step + 1), [&](const Step& later) {
      return std::ranges::any_of(later.sources,
                                 [&](const auto& source) { return source.second == value.first; });
    });
  });
}

std::vector<Expectation> expect_of_step(const Step& step, const NamedTensors& values,
                                        const ReferenceRequest& chain) {
  const NamedTensors inputs = inputs_of(step, values);
  const auto reference = stored_reference(
      *step.op, {step.problem, chain.precision, inputs, chain.pool, 0, chain.standard});
  std::vector<Expectation> expected(step.problem.output().count());
  chain.pool.for_ranges(expected.size(), block_size, [&](std::size_t begin, std::size_t end) {
    reference->read(begin, std::span(expected).subspan(begin, end - begin));
  });
  return expected;
}

ChainWalk::ChainWalk(const Steps& steps, const ReferenceRequest& request)
    : steps_(steps), request_(request), probes_(probe_count) {
  for (const auto& [name, input] : request.inputs) {
    exact_.emplace(name, input.share());
    for (NamedTensors& probe : probes_) probe.emplace(name, input.share());
  }
}

std::vector<Expectation> ChainWalk::next() {
  const Step& step = steps_.at(done_);
  const std::vector<Expectation> own = expect_of_step(step, exact_, request_);
  const bool inherits = std::ranges::any_of(
      step.sources, [&](const auto& source) { return !request_.inputs.contains(source.second); });
  std::vector<Expectation> expected = own;
  for (std::size_t probe = 0; probe < probe_count; ++probe) {
    const std::vector<Expectation> probed =
        inherits ? expect_of_step(step, probes_[probe], request_) : own;
    for (std::size_t i = 0; i < own.size(); ++i)
      expected[i].bound =
          std::fmax(expected[i].bound,
                    own[i].bound + safety_factor * std::abs(probed[i].value - own[i].value));
    probes_[probe].emplace(
        step.name, moved_to_bounds(step, own, probed, probe, done_ * probe_count + probe + 1));
    forget_after(steps_, done_, probes_[probe]);
  }
  exact_.emplace(step.name, generate_tensor(step.problem.output(),
                                            [&](std::size_t i) { return own[i].value; }));
  forget_after(steps_, done_++, exact_);
  return expected;
}

std::unique_ptr<Reference> make_chain_reference(const Steps& steps,
                                                const ReferenceRequest& request) {
  ChainWalk walk(steps, request);
  for (std::size_t step = 1; step < steps.size(); ++step) walk.next();
  return reference_by_element([last = walk.next()](std::size_t i) { return last[i]; });
}

}  // namespace vkdrift
