#pragma once

#include <optional>
#include "cmd/engine/child_process.hpp"
#include "cmd/engine/evaluator.hpp"
#include "cmd/results/output_folder.hpp"
#include "kernels/vulkan/backend.hpp"

namespace vkdrift {

// The process that holds the devices. Vulkan cannot cancel a dispatch, and a driver can take its
// process down, so nothing else runs there.

struct WorkerOptions {
  VulkanOptions vulkan;
  std::optional<OutputFolder> outputs;
  CacheOptions cache;
};

/// Sent as its bytes, since both ends are one program.
struct WorkerRequest {
  enum class Kind : std::uint8_t { open, bandwidth, evaluate };

  Kind kind = Kind::open;
  std::size_t index = 0;  ///< of the device or the trial
  Effort effort;
};

/// A reply is one of these, and then results as JSON or a message.
enum class ReplyKind : char { results = 'R', bad_usage = 'U', failure = 'F' };

/// Answers until the parent is done. The exit code is 1 if the validation layer spoke.
int serve_requests(const Parent& parent, const std::vector<Trial>& trials,
                   const WorkerOptions& options);

}  // namespace vkdrift
