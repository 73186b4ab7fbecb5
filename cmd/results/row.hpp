#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/plan/params.hpp"
#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

enum class Status : std::uint8_t { pass, fail, known_failure, unexpected_pass, skipped, error };

inline constexpr std::array<std::string_view, 6> status_names{
    "pass", "fail", "known_failure", "unexpected_pass", "skipped", "error"};

constexpr std::string_view name_of(Status status) {
  return status_names[static_cast<std::size_t>(status)];
}

/// Whether a row of this status makes the run exit with an error.
constexpr bool needs_attention(Status status) {
  return status == Status::fail || status == Status::unexpected_pass || status == Status::error;
}

struct WorstElement {
  Shape index;
  double got = 0;
  double want = 0;
  double bound = 0;
};

/// How far an output is from the right one. docs/results.md defines each figure.
struct Drift {
  double max_ulp = 0;
  double max_abs = 0;
  double max_rel = 0;
  double rms = 0;
  double bias = 0;
  double bound_used = 0;
  std::size_t elements = 0;
  std::size_t mismatches = 0;
  std::size_t nan_mismatches = 0;
  std::size_t inf_mismatches = 0;
  std::size_t unwritten = 0;
  std::size_t flushed = 0;
  std::optional<WorstElement> worst;  ///< absent for an empty output
  std::string where;                  ///< the mismatches lie, in words
};

struct Repeats {
  std::size_t runs = 0;
  std::size_t distinct_outputs = 0;
  std::size_t failing_runs = 0;
};

struct Timing {
  double median_ns = 0;
  std::array<double, 2> ci95_ns{};
  std::vector<double> samples_ns;
  std::size_t batch = 1;  ///< runs per sample
  double gb_per_s = 0;
  std::optional<double> pack_ns;
  std::optional<double> unpack_ns;
};

/// The outcome of one trial, and the only input of reports.
struct Row {
  std::string id;
  std::string config;  ///< the path as it was given; empty for the embedded suite
  std::string suite;
  std::string case_name;
  std::string op;
  std::vector<std::pair<std::string, TensorType>> inputs;
  std::string backend;
  std::string device;
  std::string variant;
  std::string precision;
  Params sweep;
  Params params;
  Status status = Status::error;
  std::string reason;
  std::optional<bool> expected_used;  ///< absent unless the case has an expected tensor
  std::optional<Drift> drift;
  std::vector<std::string> faults;  ///< what the guards found
  std::vector<std::string> warnings;
  std::optional<Repeats> repeats;
  std::optional<Timing> time;
  std::string output_file;
};

struct DeviceRecord {
  std::string backend;
  std::string name;
  std::string driver;
  std::string api;
  std::string timer;
  std::optional<double> copy_gb_per_s;
};

struct Results {
  std::string tool_version;
  std::string tool_commit;
  std::string cpu;
  std::size_t threads = 0;
  std::int64_t seed = 0;
  bool interrupted = false;
  std::vector<DeviceRecord> devices;
  std::vector<Row> rows;
};

}  // namespace vkdrift
