#pragma once

#include <cstdint>
#include <stdexcept>

namespace vkdrift {

enum class ExitCode : std::uint8_t { ok = 0, failed = 1, bad_usage = 2, environment = 3 };

/// A mistake in the arguments or in a file that they name, found before anything runs.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace vkdrift
