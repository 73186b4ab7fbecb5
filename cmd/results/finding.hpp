#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernels/tensor/format.hpp"

namespace vkdrift {

/// As known failures name them. "nan" is an infinity too.
inline constexpr auto failure_kinds = std::to_array<std::string_view>(
    {"drift", "nan", "unwritten", "guard", "race", "out-of-bounds", "uninitialised", "undefined",
     "divergent-barrier", "endless-loop", "subgroup-size", "overflow", "wrap", "rounding"});

/// Only the interpreter finds those after these.
constexpr std::size_t device_failure_kinds = 4;

/// Whatever is wrong with a row. Each kind sets only the members that its sentence has.
struct Finding {
  enum class Kind : std::uint8_t {
    // Of bounds
    outside_bound,
    nan,
    infinity,
    unwritten,
    // Of bounds, each with a sentence of its own
    outside_total,
    wrong_step,
    non_finite_step,
    wrong_twin,
    wrong_in_program,
    unlike_old_capture,

    // Of guards
    lost_value,
    changed_input,
    stray_read,
    gap_read,
    stale_read,
    stray_write,
    gap_write,
    stray_texel,
    unwritten_reference,
    straying_reference,
    // Of the interpreter, with a LineFinding's kind as the subject
    at_line,
    // Hints, which follow the causes of a failure
    explained_at_line,
    wrong_formula,
    device_strays,
    device_rounds,
    loop_past_limit,
    meets_vulkan,
    cut_loops,
    // Warnings
    zeros_pass,
    nan_passes,
    nothing_finite,
    loose_elements,
    scaled_passes,
    lost_terms_pass,
    exact_reference,
    non_finite_in_program,
    changed_capture,
    unstable_elements,
    uninspected,
    stale_expected,
    own_reference,
    unguarded,
    unvalidated,
    ignored_constant,
    timed_emulation,
    constant_input
  };
  enum class Source : std::uint8_t { bound, guard, interpreter, hint, warning };

  Kind kind = Kind::outside_bound;
  std::string subject;    ///< a tensor's or a variant's name
  std::size_t count = 0;  ///< of the subject's `elements`
  std::size_t elements = 0;
  std::string place;
  double value = 0;
  DType dtype = DType::f32;

  [[nodiscard]] Source source() const {
    if (kind >= Kind::zeros_pass) return Source::warning;
    if (kind >= Kind::explained_at_line) return Source::hint;
    if (kind == Kind::at_line) return Source::interpreter;
    return kind >= Kind::lost_value ? Source::guard : Source::bound;
  }

  /// One of `failure_kinds`; empty for what fails no row.
  [[nodiscard]] std::string_view failure_kind() const;
};

/// For the findings from one source, in their order. Those of an output's bounds share a sentence.
std::vector<std::string> sentences_of(std::span<const Finding> findings, Finding::Source source);

}  // namespace vkdrift
