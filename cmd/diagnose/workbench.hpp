#pragma once

#include <string>
#include "cmd/engine/backends.hpp"
#include "cmd/engine/evaluator.hpp"

namespace vkdrift {

/// Devices in this very process, for commands that make up cases as they go or look inside a run.
class Workbench {
 public:
  explicit Workbench(std::string device) : device_(std::move(device)) {}

  /// Opens it at first use. Throws UsageError if there is no such device.
  Backend& backend(BackendKind kind);
  ThreadPool& pool() { return pool_; }
  /// Untimed. Nothing is kept, so the trial's case may go away.
  Row evaluate(const Trial& trial, std::size_t runs = 1);

 private:
  std::string device_;
  ThreadPool pool_;
  Backends backends_;
};

/// Whether the kernel ran and was wrong, known to be or not.
inline bool is_wrong(const Row& row) {
  return row.status == Status::fail || row.status == Status::known_failure;
}

}  // namespace vkdrift
