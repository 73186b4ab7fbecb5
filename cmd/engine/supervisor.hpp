#pragma once

#include <memory>
#include "cmd/engine/worker.hpp"
#include "cmd/results/results.hpp"

namespace vkdrift {

/// Evaluates trials in a worker process, and starts a new one after an error, so that a crash, a
/// lost device or a time-out costs one row. Calls throw Interrupted once a signal has been noted.
class Supervisor {
 public:
  /// Opens the trials' back ends, or throws. The trials must not change afterwards.
  Supervisor(const std::vector<Trial>& trials, WorkerOptions options);

  [[nodiscard]] const std::vector<DeviceRecord>& devices() const { return devices_; }

  /// Throws std::runtime_error if the copy fails.
  std::optional<double> copy_bandwidth(std::size_t device);

  Row evaluate(std::size_t trial, const Effort& effort, double timeout_seconds);

  /// The next call gets a new process, with other addresses and threads.
  void restart();

  /// Closes the devices, and returns whether that went without a fault.
  bool finish();

 private:
  std::vector<DeviceRecord> start();
  Results ask(const WorkerRequest& request, double timeout_seconds);

  const std::vector<Trial>& trials_;
  WorkerOptions options_;
  std::unique_ptr<ChildProcess> worker_;
  std::vector<DeviceRecord> devices_;
};

}  // namespace vkdrift
