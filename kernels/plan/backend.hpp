#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "kernels/plan/execution.hpp"
#include "kernels/plan/limits.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

struct DeviceInfo {
  std::string name;
  std::string driver;
  std::string api;
  std::string type;   ///< "discrete", "integrated", "virtual", "other" or "cpu"
  std::string timer;  ///< "timestamps" or "host"
  /// By their Vulkan names: what the driver says of its arithmetic, and the limits that plans meet.
  std::map<std::string, std::string, std::less<>> advertised;
  LimitsByName limits;
};

/// A device and its caches. It executes any Plan and knows no op. Failures are exceptions.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const DeviceInfo& device() const = 0;
  [[nodiscard]] virtual const Limits& limits() const = 0;

  /// The feature that the Plan needs and the device lacks, or the limit that it passes.
  virtual std::optional<std::string> why_unsupported(const Plan& plan) = 0;

  /// `inputs` are in the dtypes of the Plan's views.
  virtual std::unique_ptr<Execution> prepare(const Plan& plan, const NamedTensors& inputs) = 0;

  /// How many allocations all Executions hold right now.
  [[nodiscard]] virtual std::size_t live_allocations() const = 0;
};

}  // namespace vkdrift
