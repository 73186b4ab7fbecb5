#pragma once

#include <algorithm>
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

#include "cmd/results/finding.hpp"
#include "cmd/results/inspection.hpp"
#include "cmd/results/timing.hpp"
#include "kernels/plan/params.hpp"
#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

/// In a run, and in a file of results.
constexpr std::size_t most_rows = 1'000'000;

/// What a file had that this version does not write: JSON by JSON pointer.
using OtherKeys = std::map<std::string, std::string>;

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

/// A picture of an output, with its last axis across and the others down.
struct WrongMap {
  std::array<std::size_t, 2> size{};  ///< down and across, in elements
  std::array<std::size_t, 2> cell{};  ///< likewise
  std::vector<std::string> lines;     ///< per cell, '.' or the ninths of it that are wrong
};

/// The least and the greatest figures of several runs of a row whose sums depend on thread order.
struct DriftRange {
  std::array<double, 2> max_abs{};
  std::array<double, 2> rms{};
};

/// Errors of 0, up to 1/2 ULP, up to 1, 2, 4 ... 1024, and more.
constexpr std::size_t ulp_bins = 14;

/// How far an output is from the right one. docs/results.md defines each figure.
struct Drift {
  double max_ulp = 0;
  double max_abs = 0;
  double max_rel = 0;
  double rms = 0;
  double bias = 0;
  double bound_used = 0;
  std::optional<double> nmse;  ///< absent in older files
  /// The whole tensor's error as a share of what rounding explains, or of an `nmse` tolerance.
  double total_used = 0;
  double max_finite_ulp = 0;  ///< not stored
  std::size_t elements = 0;
  std::size_t mismatches = 0;
  std::size_t nan_mismatches = 0;
  std::size_t inf_mismatches = 0;
  std::size_t unwritten = 0;
  std::size_t flushed = 0;
  std::optional<WorstElement> worst;       ///< absent for an empty output
  std::string where;                       ///< the mismatches lie, in words
  std::vector<std::size_t> ulp_histogram;  ///< without the empty bins at its end
  std::optional<WrongMap> wrong_map;
  std::optional<DriftRange> range;

  [[nodiscard]] bool is_wrong() const { return mismatches > 0 || total_used > 1; }
};

struct Repeats {
  std::size_t runs = 0;
  std::size_t distinct_outputs = 0;
  std::size_t failing_runs = 0;
};

/// Figures without noise.
struct Costs {
  std::size_t passes = 0;
  std::size_t bytes = 0;  ///< of the buffers that each pass reads and writes
  std::optional<std::size_t> instructions;
  std::optional<std::size_t> registers;
  std::string shader_hash;
};

struct InputRecord {
  std::string name;
  TensorType type;
  std::string hash;                   ///< of the values as stored
  std::optional<std::uint64_t> seed;  ///< of a random one, with --seed added
};

struct OutputRecord {
  std::string name;
  Drift drift;
  std::string output_file;
};

/// Of a row whose case is a program's dispatch.
struct CapturedRow {
  std::size_t dispatch = 0;
  std::size_t count = 1;
  std::string device;
  bool is_original = false;  ///< and no edit of it. Only such a row has the rest.
  /// Of the program's own worst output; absent if that could not be judged.
  std::optional<Drift> drift;
  std::optional<bool> same_bytes;  ///< as the replay's
  std::string non_finite;          ///< what the program made of finite values, in words
};

/// The outcome of one trial, and the only input of reports.
struct Row {
  std::string id;
  std::string config;  ///< the path as it was given; empty for the embedded suite
  std::string suite;
  std::string case_name;
  std::string op;
  std::vector<InputRecord> inputs;
  std::string backend;
  std::string device;
  std::string variant;
  std::string precision;
  Params sweep;
  Params params;
  Status status = Status::error;
  std::string reason;
  std::optional<bool> expected_used;  ///< absent unless the case has an expected tensor
  std::vector<OutputRecord> outputs;  ///< a file has none for a single one
  std::optional<Drift> drift;         ///< the worst output's, as is `output_file`
  /// Not stored: files have the sentences for those of guards and for warnings.
  std::vector<Finding> findings;
  std::vector<LineFinding> line_findings;
  std::optional<Inspected> inspected;
  std::optional<CapturedRow> captured;
  std::vector<std::string> faults;
  std::vector<std::string> warnings;
  bool cannot_judge = false;  ///< no bound tells right from wrong here, as a warning explains
  std::optional<Repeats> repeats;
  std::optional<Timing> time;
  std::string output_file;
  std::optional<Costs> costs;
  std::vector<std::string> emulate;
  std::string standard;    ///< empty for the default
  std::size_t origin = 0;  ///< its place in Results::origins
  OtherKeys other_keys;

  void set_error(std::string why) {
    status = Status::error;
    reason = std::move(why);
  }
  /// There must be one.
  [[nodiscard]] const OutputRecord& worst_output() const {
    return *std::ranges::max_element(outputs, {}, [](const OutputRecord& output) {
      return std::pair(output.drift.is_wrong(), output.drift.bound_used);
    });
  }
};

}  // namespace vkdrift
