#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace vkdrift {

struct ProgramEnd {
  int exit_code = 0;   ///< as a shell gives it: 128 and the number, after a signal
  std::string signal;  ///< its description, if one ended the program
};

/// Runs a user's program on this one's streams, and passes on the signals that would end this one.
/// An empty variable is unset. Throws std::system_error if it cannot start.
ProgramEnd run_program(std::vector<std::string> command,
                       const std::map<std::string, std::string>& variables,
                       const std::function<void()>& each_second);

}  // namespace vkdrift
