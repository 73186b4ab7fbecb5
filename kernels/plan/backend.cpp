#include "kernels/plan/backend.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace vkdrift {

const Tensor& input_for(const Buffer& buffer, const NamedTensors& inputs) {
  const auto found = inputs.find(buffer.name);
  if (found == inputs.end() || found->second.type() != buffer.type) {
    throw std::logic_error(
        fmt::format("the plan needs an input '{}' of {}", buffer.name, format_type(buffer.type)));
  }
  return found->second;
}

}  // namespace vkdrift
