#include "cmd/engine/trial.hpp"

#include <fmt/core.h>

#include "kernels/platform/memory.hpp"

namespace vkdrift {

void check_memory(const Trial& trial) {
  const Case& source = *trial.source;
  const auto stored = [&](const TensorType& type) {
    return format_of(trial.precision.stored(type.dtype)).size_of(type.count());
  };
  std::size_t tensors = 0;
  for (const Output& output : source.problem.outputs)
    tensors += output.stored(trial.precision).byte_size();
  for (const auto& input : source.inputs) tensors += stored(input.second.type);
  // From below, so that nothing that could run is refused. The CPU works on guarded copies.
  std::size_t bytes = tensors * (trial.backend == BackendKind::cpu ? 2 : 1);
  for (const auto& expected : source.expected) bytes += stored(expected.second.type);
  if (const auto why = why_beyond_memory(bytes)) {
    throw UsageError(describe_at(
        source, source.place,
        fmt::format("{} needs {}; use smaller tensors, or leave the row out with --filter",
                    trial.id, *why)));
  }
}

}  // namespace vkdrift
