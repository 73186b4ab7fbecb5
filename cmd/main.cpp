#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <iostream>
#include <new>

#include "cmd/cli/cli.hpp"
#include "cmd/outcome.hpp"
#include "cmd/text/plain_text.hpp"

namespace {

using vkdrift::ExitCode;

int fail(std::string_view message, ExitCode code) {
  std::cerr << "vkdrift: " << vkdrift::plain_lines(message) << '\n';
  return static_cast<int>(code);
}

/// A pager that quits has lost nothing, but a file on a full disk has.
bool output_is_lost() {
  struct stat output{};
  return !std::cout.flush() && fstat(STDOUT_FILENO, &output) == 0 && !S_ISFIFO(output.st_mode) &&
         !S_ISSOCK(output.st_mode);
}

}  // namespace

int main(int argc, char** argv) {
  // So that a limit on file size is an error, after which the draft is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const ExitCode code = vkdrift::run_command_line(argc, argv);
    if (output_is_lost())
      return fail("cannot write to standard output; is the disk full?", ExitCode::environment);
    return static_cast<int>(code);
  } catch (const vkdrift::UsageError& error) {
    return fail(error.what(), ExitCode::bad_usage);
  } catch (const std::bad_alloc&) {
    return fail("the host is out of memory", ExitCode::environment);
  } catch (const std::exception& error) {
    return fail(error.what(), ExitCode::environment);
  }
}
