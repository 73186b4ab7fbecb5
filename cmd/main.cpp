#include <exception>
#include <iostream>

#include "cmd/cli.hpp"
#include "cmd/outcome.hpp"

namespace {

int fail(const std::exception& error, vkdrift::ExitCode code) {
  std::cerr << "vkdrift: " << error.what() << '\n';
  return static_cast<int>(code);
}

}  // namespace

int main(int argc, char** argv) {
  using vkdrift::ExitCode;
  try {
    return static_cast<int>(vkdrift::run_command_line(argc, argv));
  } catch (const vkdrift::UsageError& error) {
    return fail(error, ExitCode::bad_usage);

  } catch (const std::exception& error) {
    return fail(error, ExitCode::environment);
  }
}
