#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "kernels/plan/behaviours.hpp"

namespace vkdrift {

/// An expression of `a` and `b` whose value shows how a device behaves.
struct Question {
  struct Answer {
    double value;
    std::string_view meaning;
    /// What imitates it. An answer without one is IEEE 754's, unless it is marked as out of reach.
    std::optional<Behaviour> behaviour;
    bool is_out_of_reach = false;  ///< with a behaviour: unless an earlier answer brought that
  };

  std::string_view name;
  std::string_view glsl;
  float a = 0;
  float b = 0;
  std::vector<Answer> answers;
  std::string_view needs;       ///< a macro of shaders/probe/expression.comp
  std::string_view advertised;  ///< the property that speaks of it

  /// Null for a value that is none of them.
  [[nodiscard]] const Answer* answer_for(double value) const;
};

const std::vector<Question>& questions();

}  // namespace vkdrift
