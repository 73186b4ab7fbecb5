#include "kernels/ops/chain/steps.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/stored_reference.hpp"

namespace vkdrift {

namespace {

// All up, all down, and then at random.
constexpr int probes = 6;
// The probes may miss the worst direction.
constexpr double safety_factor = 1.5;

/// Values stay in f32 between steps, so that overflow of half there counts as drift.
Tensor tensor_of(const Step& step, const std::vector<Expectation>& expected, int probe) {
  Tensor tensor(step.problem.output());
  std::minstd_rand dice(probe + 7 * step.name.size() +
                        static_cast<unsigned char>(step.name.back()));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const Expectation& want = expected[i];
    const bool moves = probe >= 0 && is_float(tensor.dtype()) && std::isfinite(want.value) &&
                       std::isfinite(want.bound);
    const bool goes_up = probe < 2 ? probe == 0 : (dice() >> 16U & 1U) == 0;
    tensor.set(i, want.value + (moves ? (want.bound + want.flush_slack) * (goes_up ? 1 : -1) : 0));
  }
  return tensor;
}

void widen_for_sources(std::vector<Expectation>& expected, const std::vector<Expectation>& moved,
                       const std::vector<Expectation>& own) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    // fmax passes over the NaN of a source that was moved out of the op's domain.
    expected[i].bound = std::fmax(
        expected[i].bound, own[i].bound + safety_factor * std::abs(moved[i].value - own[i].value));
  }
}

}  // namespace

std::vector<Expectation> expect_of_step(const Step& step, const NamedTensors& values,
                                        const Precision& precision, ThreadPool& pool) {
  NamedTensors inputs;
  for (const auto& [input, source] : step.sources) inputs.emplace(input, values.at(source).clone());
  const auto reference = stored_reference(*step.op, {step.problem, precision, inputs, pool});
  std::vector<Expectation> expected(step.problem.output().count());
  pool.for_ranges(expected.size(), block_size, [&](std::size_t begin, std::size_t end) {
    reference->read(begin, std::span(expected).subspan(begin, end - begin));
  });
  return expected;
}

Expectations expect_of_chain(const Steps& steps, const ReferenceRequest& request) {
  Expectations all;
  NamedTensors values;
  for (const auto& [name, input] : request.inputs) values.emplace(name, input.clone());
  for (const Step& step : steps) {
    const auto with_sources_at = [&](int probe) {
      for (const Step& earlier : std::span(steps.data(), &step)) {
        const auto is_source = [&](const auto& entry) { return entry.second == earlier.name; };
        if (std::ranges::any_of(step.sources, is_source))
          values.insert_or_assign(earlier.name, tensor_of(earlier, all.at(earlier.name), probe));
      }
      return expect_of_step(step, values, request.precision, request.pool);
    };
    const std::vector<Expectation> own = with_sources_at(-1);
    std::vector<Expectation> expected = own;
    const bool inherits = std::ranges::any_of(
        step.sources, [&](const auto& entry) { return all.contains(entry.second); });
    for (int probe = 0; inherits && probe < probes; ++probe)
      widen_for_sources(expected, with_sources_at(probe), own);
    all[step.name] = std::move(expected);
  }
  return all;
}

std::unique_ptr<Reference> make_chain_reference(const Steps& steps,
                                                const ReferenceRequest& request) {
  return reference_by_element(
      [last = std::move(expect_of_chain(steps, request).at(steps.back().name))](std::size_t i) {
        return last[i];
      });
}

}  // namespace vkdrift
