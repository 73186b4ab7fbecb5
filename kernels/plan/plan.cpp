#include "kernels/plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {

TensorType Buffer::memory_type() const {
  if (layout == Layout::dense) return type;
  return {.dtype = type.dtype,
          .shape = {PackedLayout(type.shape).texel_count(), PackedLayout::lanes}};
}

std::size_t Buffer::padded_size() const {
  // Vulkan has no empty buffers.
  return std::max(round_up(memory_type().byte_size(), buffer_padding), buffer_padding);
}

BufferId Plan::output() const {
  const auto is_output = [](const Buffer& buffer) { return buffer.role == Role::output; };
  if (std::count_if(buffers.begin(), buffers.end(), is_output) != 1) {
    throw std::logic_error("a plan needs exactly one output");
  }
  return std::find_if(buffers.begin(), buffers.end(), is_output) - buffers.begin();
}

bool Plan::has(Phase phase) const {
  return std::any_of(passes.begin(), passes.end(),
                     [phase](const Pass& pass) { return pass.phase == phase; });
}

std::size_t Plan::essential_bytes() const {
  std::size_t bytes = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.role == Role::input || buffer.role == Role::output) bytes += buffer.type.byte_size();
  }
  return bytes;
}

void check_plan(const Plan& plan) {
  std::vector<bool> defined;
  defined.reserve(plan.buffers.size());
  for (const Buffer& buffer : plan.buffers) {
    defined.push_back(buffer.is_given() || buffer.type.count() == 0);
  }
  for (const Pass& pass : plan.passes) {
    for (const Binding& binding : pass.bindings) {
      const Buffer& buffer = plan.buffers.at(binding.buffer);
      if (binding.reads && !defined[binding.buffer]) {
        throw std::logic_error(
            fmt::format("pass '{}' reads '{}' before it is written", pass.label, buffer.name));
      }
      if (binding.writes && buffer.is_given()) {
        throw std::logic_error(
            fmt::format("pass '{}' writes the input '{}'", pass.label, buffer.name));
      }
      if (binding.writes) defined[binding.buffer] = true;
    }
  }
  if (!defined[plan.output()]) throw std::logic_error("no pass writes the output");
}

}  // namespace vkdrift
