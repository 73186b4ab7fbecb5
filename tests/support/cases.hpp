#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cmd/engine/evaluator.hpp"

namespace vkdrift::test {

/// The cases of a config's text. Throws UsageError.
std::vector<Case> load_config(std::string_view text);

/// A config of one case, "suite/case". `members` are its JSON members but for the name.
std::string config_of(std::string_view members);

/// JSON for a tensor. `source` is its last member, such as `"fill": 1`.
std::string tensor_json(std::string_view dtype, const Shape& shape, std::string_view source);

std::vector<double> values_of(const Tensor& tensor);

/// The Plan of a trial for these limits. The variant must not decline.
Plan plan_of(const Trial& trial, const Limits& limits);

/// Evaluates every row of one case, untimed, and checks that the validation layer stays silent.
/// Rows for which the device lacks a feature are left out.
std::vector<Evaluation> evaluate_case(std::string_view members, const Selection& selection = {});

/// Checks that every row passes with exactly these values. NaN equals NaN.
void check_all_give(std::string_view members, const std::vector<double>& values,
                    const Selection& selection = {});

/// The same for a config file with users' shaders, on Vulkan. Throws UsageError.
std::vector<Evaluation> evaluate_file(const std::filesystem::path& file, Selection selection = {},
                                      const Effort& effort = {});

/// Checks that every row passes.
void check_all_pass(std::string_view members, const Selection& selection = {});

/// Checks that a variant fails on each back end, where the case's other variants pass.
void check_hazard(std::string_view members, const std::string& hazard, Selection selection = {});

/// The message with which a case is refused.
std::string refusal_of(std::string_view members);

/// Checks that every row passes on cooperative matrices: the device's, or if it is small the
/// interpreter's.
void check_matrices_pass(std::string_view members);

/// JSON for f32 values from a normal distribution.
std::string normal_json(const Shape& shape);

void check_passes(const Row& row);

inline const Selection every_precision{.precisions = {"f32", "f16-storage", "f16"}};

}  // namespace vkdrift::test
