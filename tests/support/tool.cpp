#include "tests/support/tool.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>

namespace vkdrift::test {

Finished Workspace::shell(const std::string& command) const {
  namespace fs = std::filesystem;
  TempFolder capture;
  const std::string script = capture.write("script", command).string();
  const std::string line = fmt::format(
      R"(cd '{0}' && PROJECT='{1}' PATH='{2}':"$PATH" sh '{3}' </dev/null >'{3}.out' 2>'{3}.err')",
      path().string(), fs::current_path().string(),
      fs::read_symlink("/proc/self/exe").parent_path().string(), script);
  const int status = std::system(line.c_str());
  return {.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          .out = read_file(script + ".out"),
          .err = read_file(script + ".err")};
}

}  // namespace vkdrift::test
