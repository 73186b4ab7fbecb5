#pragma once

#include <span>
#include <string>

#include "cmd/results/row.hpp"

namespace vkdrift {

/// For each file, the source around the rows' findings, with their lines marked and their messages
/// under those.
std::string marked_listings(std::span<const Row> rows);

}  // namespace vkdrift
