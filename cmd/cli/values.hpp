#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "cmd/results/results.hpp"

// The values of flags. Each gives nothing for a text that is not wholly such a value.

namespace vkdrift {

/// In decimal. CLI11 alone would read 010 as octal, and clamp a number that is too large.
std::optional<std::int64_t> whole_number_in(std::string_view text);

std::optional<double> number_in(std::string_view text);

/// "2" and "2%" are both 0.02.
std::optional<double> share_in(std::string_view percentage);

/// "I/N"
std::optional<Shard> shard_in(std::string_view text);

}  // namespace vkdrift
