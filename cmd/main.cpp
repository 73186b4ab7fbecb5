#include <exception>
#include <iostream>
#include <new>

#include "cmd/commands/commands.hpp"
#include "cmd/commands/report_files.hpp"
#include "cmd/diagnose/harness.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/platform/signals.hpp"

namespace {

using vkdrift::ExitCode;

int fail(std::string_view message, ExitCode code) {
  std::cerr << "vkdrift: " << vkdrift::plain_lines(message) << '\n';
  return static_cast<int>(code);
}

}  // namespace

int main(int argc, char** argv) {
  vkdrift::reserve_standard_streams();
  vkdrift::survive_file_size_limit();
  try {
    if (const auto parent = vkdrift::Parent::from_arguments(argc, argv))
      return vkdrift::serve_requests(*parent, vkdrift::diagnosis_jobs());
    const vkdrift::Invocation invocation{vkdrift::program_name(argc, argv),
                                         {argv + std::min(argc, 1), argv + argc}};
    vkdrift::remove_earlier_reports(invocation.arguments);
    const ExitCode code = vkdrift::run_command_line(vkdrift::all_commands(invocation), invocation);
    // A pager that quits has lost nothing, but a file on a full disk has.
    if (!std::cout.flush() && !vkdrift::output_has_reader())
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
