#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vkdrift {

/// A line of a shader; or an instruction, in a module without lines.
struct SourcePlace {
  std::string file;
  std::size_t line = 0;
  std::size_t instruction = 0;
  /// The lines around it, from `excerpt_line` on, so that a stored result can show them.
  std::vector<std::string> excerpt;
  std::size_t excerpt_line = 0;

  /// "sum.comp:12"
  [[nodiscard]] std::string label() const {
    return file + (line != 0 ? ":" + std::to_string(line)
                             : ", instruction " + std::to_string(instruction));
  }
  /// Empty where the module has no source.
  [[nodiscard]] std::string text() const {
    return line - excerpt_line < excerpt.size() ? excerpt[line - excerpt_line] : "";
  }
};

enum class Severity : std::uint8_t { fault, note };

inline constexpr std::array<std::string_view, 2> severity_names{"fault", "note"};

/// The kinds that only explain an output that is wrong anyway.
inline constexpr std::array<std::string_view, 5> explaining_kinds{"subgroup-size", "overflow",
                                                                  "nan", "wrap", "rounding"};

/// What the interpreter found at a line. Results have these as `findings`.
struct LineFinding {
  std::string kind;
  Severity severity = Severity::fault;
  SourcePlace place;
  std::string message;
  /// A race's second access, or where a value came from.
  std::optional<SourcePlace> other;
};

struct Inspected {
  std::size_t workgroups = 0;
  std::size_t total = 0;
  std::vector<std::size_t> subgroup_sizes;  ///< none where no instruction depends on them
  std::string uninterpreted;
  std::size_t unstable = 0;  ///< elements that an exact reference cannot judge
};

}  // namespace vkdrift
