#include "cmd/results/merge.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace vkdrift {

namespace {

std::set<std::string> device_names(const Origin& origin) {
  std::set<std::string> names;
  for (const DeviceRecord& device : origin.devices) names.insert(device.name);
  return names;
}

/// Processors are left out, since the machines of one pool may differ in theirs.
std::string vulkan_device(const Origin& origin) {
  for (const DeviceRecord& device : origin.devices) {
    if (device.backend != "cpu") return " on " + device.name;
  }
  return "";
}

std::string describe(const Origin& origin) {
  return (origin.shard ? fmt::format("shard {}/{}", origin.shard->index, origin.shard->count)
                       : "the run") +
         vulkan_device(origin);
}

std::vector<std::string> absent_shards(const std::vector<Origin>& origins) {
  std::vector<std::string> gaps;
  std::map<std::tuple<std::string, std::size_t, std::string>, std::set<std::size_t>> series;
  std::map<std::string, std::set<std::string>> suites_by_device;
  for (const Origin& origin : origins) {
    if (!origin.shard) continue;
    series[{vulkan_device(origin), origin.shard->count, origin.shard->suite_hash}].insert(
        origin.shard->index);
    suites_by_device[vulkan_device(origin)].insert(origin.shard->suite_hash);
  }
  for (const auto& [key, present] : series) {
    const auto& [device, count, suite] = key;
    const std::string hint =
        suites_by_device[device].size() > 1
            ? fmt::format(
                  " for suite {}; the files differ in their configs, shaders, flags or seed", suite)
            : "";
    for (std::size_t index = 1; index <= count; ++index) {
      if (!present.contains(index))
        gaps.push_back(fmt::format("shard {}/{}{} is missing{}", index, count, device, hint));
    }
  }
  return gaps;
}

class Joiner {
 public:
  explicit Joiner(std::size_t rows) {
    merger_.results.origins.clear();
    merger_.results.rows.reserve(rows);
  }

  void add(ResultsFile file) {
    auto& origins = merger_.results.origins;
    const std::size_t first = origins.size();
    append(origins, file.results.origins);
    files_.resize(origins.size(), file.name);
    for (Row& row : file.results.rows) {
      row.origin += first;
      add_row(std::move(row));
    }
  }

  Merger finish() {
    const std::vector<Origin>& origins = merger_.results.origins;
    for (std::size_t i = 0; i < origins.size(); ++i) {
      if (origins[i].interrupted)
        merger_.gaps.push_back(
            fmt::format("{} in {} was interrupted", describe(origins[i]), files_[i]));
    }
    for (std::string& gap : absent_shards(origins)) merger_.gaps.push_back(std::move(gap));
    find_mixed_timing();
    group_by_case(merger_.results.rows);
    return std::move(merger_);
  }

 private:
  /// A baseline of those would leave some times ungated, and say nothing.
  void find_mixed_timing() {
    std::map<std::string, std::array<std::optional<std::size_t>, 2>> untimed_and_timed;
    for (const Row& row : merger_.results.rows) {
      const Origin& origin = merger_.results.origin_of(row);
      if (origin.shard && row.drift && row.status != Status::error)
        untimed_and_timed[origin.shard->suite_hash + vulkan_device(origin)][row.time ? 1 : 0] =
            row.origin;
    }
    for (const auto& [suite, origins] : untimed_and_timed) {
      const auto [untimed, timed] = origins;
      if (untimed && timed)
        merger_.conflicts.push_back(
            fmt::format("{} has times, and {} has none; run all shards with --no-timing, or none",
                        files_[*timed], files_[*untimed]));
    }
  }

  void add_row(Row row) {
    auto& [origins, rows] = merger_.results;
    const auto [place, is_new] = places_.try_emplace({row.id, row.device}, rows.size());
    if (is_new) {
      rows.push_back(std::move(row));
      return;
    }
    Row& kept = rows[place->second];
    const Origin& earlier = origins[kept.origin];
    const Origin& later = origins[row.origin];
    if (device_names(earlier) != device_names(later)) {
      ++merger_.shared_rows;
      if (needs_attention(row.status) && !needs_attention(kept.status)) kept = std::move(row);
    } else if (named_.insert({kept.origin, row.origin}).second) {
      const bool is_same_shard = later.shard && describe(earlier) == describe(later);
      merger_.conflicts.push_back(
          fmt::format("{} is repeated, in {} and in {}",
                      is_same_shard ? describe(later) : "the row " + row.id + " on " + row.device,
                      files_[kept.origin], files_[row.origin]));
    }
  }

  Merger merger_;
  std::vector<std::string> files_;  ///< of each origin
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
  std::set<std::pair<std::size_t, std::size_t>> named_;
};

}  // namespace

Merger merge_results(std::vector<ResultsFile> files) {
  std::size_t rows = 0;
  for (const ResultsFile& file : files) rows += file.results.rows.size();
  Joiner joiner(rows);
  for (ResultsFile& file : files) joiner.add(std::move(file));
  return joiner.finish();
}

std::size_t count_absent_shards(const Results& results) {
  return absent_shards(results.origins).size();
}

void group_by_case(std::vector<Row>& rows) {
  std::map<std::string, std::size_t> ranks;
  std::vector<std::tuple<std::size_t, Params, std::size_t>> order;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto rank =
        ranks.try_emplace(rows[i].suite + '/' + rows[i].case_name, ranks.size()).first->second;
    order.emplace_back(rank, rows[i].sweep, i);
  }
  std::sort(order.begin(), order.end());
  // In place, along the cycles of the permutation.
  for (std::size_t start = 0; start < rows.size(); ++start) {
    for (std::size_t at = start; std::get<2>(order[at]) != at;) {
      const std::size_t from = std::exchange(std::get<2>(order[at]), at);
      if (from == start) break;
      std::swap(rows[at], rows[from]);
      at = from;
    }
  }
}

}  // namespace vkdrift
