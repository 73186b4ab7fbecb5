#pragma once

#include <nlohmann/json_fwd.hpp>
#include "cmd/engine/evaluator.hpp"
#include "kernels/platform/process.hpp"

// The process that holds the devices. Vulkan cannot cancel a dispatch, and a driver can take its
// process down, so no other process opens one.

namespace vkdrift {

struct WorkerOptions {
  std::string device;
  bool validation_layers = false;
  CacheOptions cache;
  std::string outputs_folder;  ///< as for OutputFolder; empty to save none
  std::string results_file;
  bool interprets = false;  ///< the Vulkan rows, and opens no device
};

using Message = nlohmann::json;

/// Work on a device beyond evaluating. It may throw UsageError.
using Job = Message (*)(const Trial& trial, Backend& backend, ThreadPool& pool,
                        const Message& argument);
using Jobs = std::map<std::string, Job>;

/// Answers until the parent is done. The exit code is 1 if the validation layer spoke.
int serve_requests(const Parent& parent, const Jobs& jobs);

}  // namespace vkdrift
