#pragma once

#include <string>

namespace vkdrift {

/// About three significant digits, with an exponent only for the very large and the very small.
std::string format_figure(double value);

/// "1.23 ms"
std::string format_duration(double nanoseconds);

/// A share of 0.5 as "50%". Only zero is shown as "0%".
std::string format_share(double share);

}  // namespace vkdrift
