#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cmd/config/case.hpp"
#include "cmd/results/results.hpp"

namespace vkdrift {

/// One row to run. The Case must outlive it.
struct Trial {
  std::string id;
  const Case* source = nullptr;
  BackendKind backend = BackendKind::cpu;
  const Variant* variant = nullptr;
  Params params;
  Precision precision = f32_precision;
  std::int64_t seed = 0;
  Emulation emulation;
  AccuracyStandard standard = AccuracyStandard::careful;
  const Trial* old_capture = nullptr;  ///< its like under --against, if both are captured
};

std::string id_of(const Trial& trial);

/// The variant's Plan on a device with these limits, with the trial's emulation.
PlanResult plan_for(const Trial& trial, const Limits& limits);

/// Its config, data, shaders and their includes. The trial's own variants must have been checked.
std::set<std::filesystem::path> files_of(const Trial& trial);

/// The flags that choose rows. An empty list leaves the choice to each case.
struct Selection {
  std::vector<std::string> backends;
  std::vector<std::string> precisions;
  std::vector<std::string> variants;
  std::vector<std::string> filters;
  std::int64_t seed = 0;
  std::vector<std::string> emulate;
  std::string profile_file;
  std::optional<Emulation> profile;
  std::string standard;
};

/// What the flags ask for, or else a case's `own`. Throws UsageError for an unknown name.
Emulation emulation_of(const Selection& selection, Behaviours own);

/// Every selected row, case by case and within a case precision by precision, so that inputs and
/// references are made once. Throws UsageError for an unknown name, or if no row is left.
std::vector<Trial> expand_trials(const std::vector<Case>& cases, const Selection& selection);

/// Throws UsageError if the row's tensors alone cannot fit in the host's memory.
void check_memory(const Trial& trial);

/// The places of a shard's trials, in order. Shards differ by one row at most, and depend on
/// nothing but the list. The rows of a case and precision stay together, except at the cuts.
std::vector<std::size_t> shard_of(std::span<const Trial> trials, std::size_t index,
                                  std::size_t count);

/// The same for all shards of one run.
std::string suite_hash_of(std::span<const Trial> trials);

}  // namespace vkdrift
