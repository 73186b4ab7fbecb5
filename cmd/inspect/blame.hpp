#pragma once

#include "cmd/engine/checks.hpp"
#include "kernels/interpreter/backend.hpp"

namespace vkdrift {

/// What the twins say of a row's outputs.
struct Blame {
  std::vector<LineFinding> lines;
  std::vector<Finding> findings;
  bool has_wrong_element = false;       ///< in the interpreter
  interpreter::Site subgroup_site = 0;  ///< behind that one
};

/// Why elements are wrong. `checked` is of a device's outputs, or the interpreter's.
/// Lines are sought only if asked, since that may run the shader again for each.
Blame blame_for(Interpreter& interpreter, const interpreter::Interpretation& run,
                const Workload& workload, const Checked& checked, std::size_t output,
                bool seeks_lines);

/// A sum may be within its bound by far less than a lost term. Its twin has no rounding to hide in.
std::optional<Finding> wrong_twin(const interpreter::Interpretation& run, const Workload& workload,
                                  std::size_t output);

}  // namespace vkdrift
