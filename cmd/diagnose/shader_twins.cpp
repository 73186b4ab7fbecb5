#include "cmd/diagnose/shader_twins.hpp"

namespace vkdrift {

namespace {

std::optional<std::vector<double>> exact_values(const interpreter::Interpretation* run, ViewId view,
                                                std::vector<double> values) {
  if (run == nullptr || !run->coverage().obstacle.empty()) return std::nullopt;
  const interpreter::Elements elements = run->elements(view);
  bool knows_any = run->is_whole();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!elements.is_stored(i)) continue;
    values[i] = elements[i].exact;
    knows_any = true;
  }
  return knows_any ? std::optional(std::move(values)) : std::nullopt;
}

}  // namespace

ShaderTwins::ShaderTwins(const Plan& plan, const NamedTensors& inputs, const Limits& device,
                         ThreadPool& pool)
    : interpreter_(pool) {
  constexpr std::uint64_t budget = 400'000'000;
  const interpreter::Options options{.subgroup_size = device.subgroup_size,
                                     .sample = {.budget = budget, .suspects_loops = false}};
  try {
    local_ = interpreter_.interpret(plan, inputs, options);
    ideal_ = interpreter_.interpret(plan, inputs, options);
  } catch (const interpreter::Uninterpretable&) {
    local_.reset();
  }
}

void ShaderTwins::run_pass(std::size_t index, Execution& device) {
  if (!local_) return;
  local_->adopt_bindings(index, device);
  local_->run_pass(index);
  has_ideal_inputs_ = ideal_->is_whole();
  if (has_ideal_inputs_) ideal_->run_pass(index);
}

std::optional<std::vector<double>> ShaderTwins::local(ViewId view,
                                                      std::vector<double> otherwise) const {
  return exact_values(local_.get(), view, std::move(otherwise));
}

std::optional<std::vector<double>> ShaderTwins::ideal(ViewId view,
                                                      std::vector<double> otherwise) const {
  return exact_values(has_ideal_inputs_ ? ideal_.get() : nullptr, view, std::move(otherwise));
}

}  // namespace vkdrift
