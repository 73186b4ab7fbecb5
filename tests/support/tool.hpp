#pragma once

#include <string>

#include "tests/support/files.hpp"

namespace vkdrift::test {

struct Finished {
  int exit_code;
  std::string out;
  std::string err;
};

/// A temporary working directory in which shell commands find the vkdrift that was built beside
/// the tests. $PROJECT is the folder that the tests were started in.
class Workspace : public TempFolder {
 public:
  [[nodiscard]] Finished shell(const std::string& command) const;
};

}  // namespace vkdrift::test
