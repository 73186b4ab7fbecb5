#pragma once

#include "kernels/own/description.hpp"
#include "kernels/own/scope.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

/// How a binding wants its tensor to lie.
struct Form {
  DType dtype;
  Layout layout;
  std::optional<Image> image;
  std::optional<double> padding;
  bool has_blocks = false;  ///< of 2×2, whose image the PlanBuilder shapes

  auto operator<=>(const Form&) const = default;
};

/// Checks a binding against its tensor and against what the shader declares. Throws InvalidProblem.
Form form_of(const OwnBinding& binding, const TensorType& tensor, const Resource& resource,
             bool has_atomics, const Scope& scope);

/// Whether a binding takes a whole dense tensor of this type just as it is.
bool takes_whole(const Resource& resource, const TensorType& tensor, bool has_atomics);

/// Throws InvalidProblem for one that is not within the tensor's `bytes`.
std::optional<Window> checked_window(const OwnBinding& binding, const Resource& resource,
                                     std::size_t bytes, const Scope& scope);

/// Throws "binding 1 ('name') ", and the cause.
[[noreturn]] void refuse_binding(const OwnBinding& binding, const Resource& resource,
                                 std::string_view cause);

}  // namespace vkdrift
