#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace vkdrift {

/// Samples that were taken in one go, on buffers of their own.
struct Round {
  std::size_t samples = 0;
  double calibration_ns = 0;  ///< what the fixed workload took beside them
};

enum class Stop : std::uint8_t { tight, budget };
inline constexpr std::array<std::string_view, 2> stop_names{"tight", "budget"};

/// Reasons to read a time with care.
enum class TimeFlag : std::uint8_t { fits_in_cache, near_timer_floor, drifted, busy_machine };
inline constexpr std::array<std::string_view, 4> time_flag_names{
    "fits_in_cache", "near_timer_floor", "drifted", "busy_machine"};

struct Timing {
  double median_ns = 0;
  std::array<double, 2> ci95_ns{};
  std::vector<double> samples_ns;
  std::size_t batch = 1;  ///< runs per sample
  double gb_per_s = 0;
  std::optional<double> pack_ns;
  std::optional<double> unpack_ns;
  std::vector<Round> rounds;       ///< they divide the samples among them, unless there are none
  std::size_t rounds_dropped = 0;  ///< since the machine was busy
  std::optional<Stop> stopped;
  std::vector<TimeFlag> flags;
  bool cold_cache = false;
  std::optional<double> floor_ns;  ///< what as many passes take if they have nothing to do
  std::optional<double> bandwidth_share;
  /// Each sample was taken beside the one at its place in another row's time. Not stored.
  bool is_paired = false;
};

}  // namespace vkdrift
