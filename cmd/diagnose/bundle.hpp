#pragma once

#include <map>
#include <string>
#include <string_view>
#include "cmd/engine/trial.hpp"
#include "cmd/engine/workload.hpp"
#include "cmd/results/explanation.hpp"
#include "cmd/results/results.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// Contents by file name.
using Bundle = std::map<std::string, std::string>;

/// All that replays a Vulkan row without vkdrift, but README.md. `row_config` is the text of a
/// config with just that row.
Bundle make_bundle(const Trial& trial, Backend& backend, ThreadPool& pool,
                   const std::string& row_config);

/// plan.txt, whose lines replay.cpp explains, and the files that it names.
Bundle replay_files(const Plan& plan, const Workload& workload);

std::string bundle_readme(const Explanation& explanation, const DeviceRecord& device);

/// The replayer's sources, which go into every bundle. The build embeds them.
const std::map<std::string_view, std::string_view>& replayer_files();

}  // namespace vkdrift
