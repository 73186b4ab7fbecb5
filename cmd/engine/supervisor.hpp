#pragma once

#include <memory>
#include <set>
#include "cmd/engine/worker.hpp"
#include "cmd/results/results.hpp"

namespace vkdrift {

/// Has a worker process do whatever needs a device, and starts a new one after an error, so that a
/// crash, a lost device or a time-out costs one call. Calls throw Interrupted after a noted signal.
class Supervisor {
 public:
  /// Opens only the trials' back ends, so that CPU rows run without a driver, or throws. The worker
  /// keeps the trials' cases, which must outlive this. Any other case is sent anew with each call.
  Supervisor(const std::vector<Trial>& trials, WorkerOptions options);

  [[nodiscard]] const std::vector<DeviceRecord>& devices() const { return devices_; }
  [[nodiscard]] const DeviceRecord& device_of(BackendKind backend) const;

  /// Throws std::runtime_error if the copy fails.
  std::optional<double> copy_bandwidth(std::size_t device);

  /// Whatever goes wrong makes the row an `error`. `number` names its saved output; 0 saves none.
  Row evaluate(const Trial& trial, const Effort& effort, double timeout_seconds,
               std::size_t number = 0);

  /// As Evaluator::time_pair.
  std::array<Timing, 2> time_pair(const Trial& one, const Trial& other, std::size_t batch,
                                  double timeout_seconds);
  /// Runs one of the worker's jobs, and throws what it threw or ChildLost. The trial may lack a
  /// case.
  Message call(const std::string& job, const Trial& trial, const Message& argument,
               double timeout_seconds);

  /// The sum of the limits that have struck.
  [[nodiscard]] double seconds_timed_out() const { return seconds_timed_out_; }

  /// The next call gets a new process, with other addresses and threads.
  void restart() { worker_.reset(); }

  /// Closes the devices, and returns whether that went without a fault.
  bool finish();

 private:
  /// A process, with what it has been sent.
  struct Connection {
    ChildProcess process;
    std::set<std::size_t> cases;
    std::set<std::shared_ptr<ShaderFiles>> shaders;
  };

  std::vector<DeviceRecord> start();
  /// With all that the worker lacks for it.
  Message describe(const Trial& trial);
  Message ask(const Message& request, double timeout_seconds);

  WorkerOptions options_;
  std::set<BackendKind> backends_;
  std::map<const Case*, std::size_t> case_keys_;  ///< from 1
  std::unique_ptr<Connection> worker_;
  std::vector<DeviceRecord> devices_;
  double seconds_timed_out_ = 0;
};

}  // namespace vkdrift
