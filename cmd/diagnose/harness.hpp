#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include "cmd/diagnose/bundle.hpp"
#include "cmd/engine/supervisor.hpp"
#include "cmd/results/explanation.hpp"
#include "cmd/results/profile.hpp"

namespace vkdrift {

/// The worker, as the commands that look into a fault use it. Each call has the time limit.
class Harness {
 public:
  /// As for Supervisor.
  Harness(const std::vector<Trial>& trials, const std::string& device, double timeout_seconds)
      : supervisor_(trials, {.device = device}), timeout_seconds_(timeout_seconds) {}
  ~Harness() { supervisor_.finish(); }

  [[nodiscard]] const DeviceRecord& device_of(const Trial& trial) const {
    return supervisor_.device_of(trial.backend);
  }

  /// Untimed.
  Row evaluate(const Trial& trial, std::size_t runs = 1);
  /// Whether one like it has timed out: any user's shader after another, anything after a built-in.
  [[nodiscard]] bool may_hang(const Trial& trial) const {
    return has_built_in_hung_ || (trial.variant->is_own && has_own_hung_);
  }

  /// For a smaller form of a row that ran. Its limit is a part of the whole, so that some may hang.
  Row evaluate_smaller(const Trial& trial, std::size_t runs);
  /// Whether one more of those would take the time lost to hangs past the limit.
  [[nodiscard]] bool is_out_of_time() const;

  // These throw std::runtime_error if the worker is lost.
  Explanation trace(const Trial& trial);
  /// `config` is the row's own.
  Bundle bundle(const Trial& trial, const std::string& config);
  /// The trial needs no case.
  Profile probe(const Trial& trial);

 private:
  Message call(const std::string& job, const Trial& trial, const Message& argument);
  [[nodiscard]] double short_timeout() const;

  Supervisor supervisor_;
  double timeout_seconds_;
  double slowest_wrong_seconds_ = 0;
  bool has_own_hung_ = false;
  bool has_built_in_hung_ = false;
  bool has_smaller_hung_ = false;
};

/// The worker's side of the harness.
const Jobs& diagnosis_jobs();

/// Whether the kernel ran and was wrong, known to be or not.
inline bool is_wrong(const Row& row) {
  return row.status == Status::fail || row.status == Status::known_failure;
}

/// A config with just this row, which needs no flags. Its paths hold from `target`.
nlohmann::ordered_json config_of_row(const Trial& trial, const Row& row,
                                     const std::filesystem::path& target, Harness& harness);

/// Of a config that is in no file. Throws UsageError.
std::vector<Case> load_cases_in(const nlohmann::ordered_json& config,
                                const std::filesystem::path& target, std::int64_t seed,
                                ThreadPool& pool);

}  // namespace vkdrift
