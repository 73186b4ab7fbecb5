#include "cmd/engine/inspection.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cstring>
#include <map>

namespace vkdrift {

namespace {

class Inspector {
 public:
  Inspector(Execution& execution, const Plan& plan, const Workload& workload)
      : execution_(execution), plan_(plan), workload_(workload) {}

  Inspection inspect(const InspectionOptions& options) {
    Repeats repeats{.runs = options.runs};
    // Hashing costs a pass over the output, and a single run has nothing to compare.
    hashes_ = options.runs > 1 || options.varies_poison;
    const Run first = observe();
    repeats.failing_runs = first.fails ? 1 : 0;
    for (std::size_t i = 1; i < options.runs; ++i)
      repeats.failing_runs += run_with(Poison::nan).fails ? 1 : 0;
    repeats.distinct_outputs = fails_by_hash_.size();
    if (options.varies_poison) look_for_stray_reads(first);
    look_for_changed_inputs();

    if (!worst_output_) throw std::logic_error("no run was observed");
    Inspection result{
        .output = *std::move(worst_output_), .drift = worst_drift_, .repeats = repeats};
    for (auto& fault : faults_) result.faults.push_back(std::move(fault.second));
    return result;
  }

 private:
  struct Run {
    std::size_t hash = 0;
    bool fails = false;
  };

  Run run_with(Poison poison) {
    execution_.reset(poison);
    execution_.run();
    return observe();
  }

  Run observe() {
    Tensor output = execution_.read(plan_.output());
    const std::size_t hash =
        hashes_ ? std::hash<std::string_view>()({output.data<char>(), output.bytes().size()}) : 0;
    const auto [judged, is_new] = fails_by_hash_.try_emplace(hash);
    if (is_new) {
      const Drift drift = workload_.check(output);
      judged->second = drift.mismatches > 0;
      if (!worst_output_ || drift.bound_used > worst_drift_.bound_used) {
        worst_drift_ = drift;
        worst_output_ = std::move(output);
      }
    }
    const bool strays = look_for_stray_writes();
    return {.hash = hash, .fails = judged->second || strays};
  }

  bool look_for_stray_writes() {
    bool found = false;
    for (BufferId id = 0; id < plan_.buffers.size(); ++id) {
      const StrayWrites strays = execution_.stray_writes(id);
      if (strays.count == 0) continue;
      found = true;
      const Buffer& buffer = plan_.buffers[id];
      faults_.emplace(
          "write " + buffer.name,
          fmt::format(
              "it writes outside '{}', which has {} elements: {} stray, the first at index {}",
              buffer.name, buffer.memory_type().count(), strays.count, strays.first));
    }
    return found;
  }

  void look_for_stray_reads(const Run& first) {
    for (const Poison poison : {Poison::highest, Poison::lowest}) {
      const Run run = run_with(poison);
      // A race changes the output too, but then the first run does not come again.
      if (run.hash != first.hash && (run.fails || first.fails) &&
          run_with(poison).hash == run.hash && run_with(Poison::nan).hash == first.hash) {
        faults_.emplace("read",
                        "it reads outside a buffer: the output changes with what lies around them");
        return;
      }
    }
  }

  void look_for_changed_inputs() {
    for (BufferId id = 0; id < plan_.buffers.size(); ++id) {
      const Buffer& buffer = plan_.buffers[id];
      if (buffer.role != Role::input) continue;
      const Tensor now = execution_.read(id);
      const auto given = input_for(buffer, workload_.inputs()).bytes();
      if (std::memcmp(given.data(), now.bytes().data(), given.size()) == 0) continue;
      const auto byte =
          std::mismatch(given.begin(), given.end(), now.bytes().begin()).first - given.begin();
      faults_.emplace("input " + buffer.name,
                      fmt::format("it changes the input '{}', first at {}", buffer.name,
                                  format_shape(unravel(byte / size_of(now.dtype()), now.shape()))));
    }
  }

  Execution& execution_;
  const Plan& plan_;
  const Workload& workload_;
  bool hashes_ = false;
  std::map<std::size_t, bool> fails_by_hash_;
  std::optional<Tensor> worst_output_;
  Drift worst_drift_;
  std::map<std::string, std::string> faults_;  ///< the first of each kind
};

}  // namespace

Inspection inspect(Execution& execution, const Plan& plan, const Workload& workload,
                   const InspectionOptions& options) {
  return Inspector(execution, plan, workload).inspect(options);
}

}  // namespace vkdrift
