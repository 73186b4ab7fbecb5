#pragma once

#include <array>
#include <string>
#include <string_view>
#include "cmd/results/comparison.hpp"
#include "cmd/results/results.hpp"
#include "cmd/results/stored_comparison.hpp"
#include "cmd/text/mistakes.hpp"

namespace vkdrift {

constexpr int results_version = 1;

/// With one line per row, so that stored results diff well. Each row that `comparison` has gets its
/// verdicts.
std::string results_to_json(const Results& results, const Comparison* comparison = nullptr);

/// Unknown keys are passed over, and most known ones may be absent. Throws BadInput.
Results results_from_json(std::string text, StoredComparison* verdicts = nullptr);

inline constexpr std::array<std::pair<const char*, double Drift::*>, 6> drift_figures{
    {{"max_ulp", &Drift::max_ulp},
     {"max_abs", &Drift::max_abs},
     {"max_rel", &Drift::max_rel},
     {"rms", &Drift::rms},
     {"bias", &Drift::bias},
     {"bound_used", &Drift::bound_used}}};
inline constexpr std::array<std::pair<const char*, std::size_t Drift::*>, 6> drift_counts{
    {{"elements", &Drift::elements},
     {"mismatches", &Drift::mismatches},
     {"nan_mismatches", &Drift::nan_mismatches},
     {"inf_mismatches", &Drift::inf_mismatches},
     {"unwritten", &Drift::unwritten},
     {"flushed", &Drift::flushed}}};

}  // namespace vkdrift
