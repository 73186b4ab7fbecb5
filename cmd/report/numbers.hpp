#pragma once

#include <string>

namespace vkdrift {

/// About three significant digits, with an exponent only for the very large and the very small.
std::string format_figure(double value);

/// "1.23 ms"
std::string format_duration(double nanoseconds);

/// A share of 0.5 as "50%". Only zero is shown as "0%".
std::string format_share(double share);

/// A ratio of 1.034 as "+3.4%".
std::string format_change(double ratio);
/// "12.6 MB"
std::string format_bytes(std::size_t bytes);
/// Round values without their trailing zeros, for an axis.
std::string format_tick(double value);
std::string format_tick_duration(double nanoseconds);

}  // namespace vkdrift
