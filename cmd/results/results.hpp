#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include "cmd/results/row.hpp"

namespace vkdrift {

struct DeviceRecord {
  std::string backend;
  std::string name;
  std::string driver;
  std::string api;
  std::string timer;
  std::optional<double> copy_gb_per_s;
  std::string type;  ///< as in DeviceInfo; empty where a file does not say
  OtherKeys other_keys;
};

constexpr std::size_t most_shards = 10000;

struct Shard {
  std::size_t index = 1;  ///< from 1
  std::size_t count = 1;
  std::string suite_hash;  ///< of the seed, the configs, their shaders and the ids of all shards
};

/// What is known of one invocation of the tool.
struct Origin {
  std::string tool_version;
  std::string tool_commit;
  std::map<std::string, std::string> built_with;
  std::string cpu;
  std::size_t threads = 0;
  std::int64_t seed = 0;
  std::string started;
  std::vector<std::string> arguments;
  std::optional<Shard> shard;
  bool interrupted = false;
  std::vector<DeviceRecord> devices;
  OtherKeys other_keys;
};

/// One run, or several that were merged.
struct Results {
  std::vector<Origin> origins{Origin{}};
  std::vector<Row> rows;

  [[nodiscard]] const Origin& origin_of(const Row& row) const { return origins.at(row.origin); }
  /// An empty record if the file has none for the row.
  [[nodiscard]] const DeviceRecord& device_of(const Row& row) const;
  /// Those of all origins, each once.
  [[nodiscard]] std::vector<DeviceRecord> devices() const;
  /// Whether some row has run on more than one device, so that an id is no longer a name.
  [[nodiscard]] bool is_matrix() const;
  [[nodiscard]] bool was_interrupted() const;
  [[nodiscard]] bool has_times() const {
    return std::ranges::any_of(rows, [](const Row& row) { return row.time.has_value(); });
  }
  /// Does nothing to a row without a time, or from a device whose copy was not measured.
  void set_bandwidth_share(Row& row) const;
};

struct ResultsFile {
  std::string name;
  Results results;
};

/// The CPU back end, or a Vulkan driver that runs on it.
bool is_processor(const DeviceRecord& device);

}  // namespace vkdrift
