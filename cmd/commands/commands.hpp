#pragma once

#include "cmd/cli/interface.hpp"

// Each command is in the file of its name, with its flags.

namespace vkdrift {

Command run_command(const Invocation& invocation);
Command inspect_command(const Invocation& invocation);
Command capture_command();
Command compare_command(const Invocation& invocation);
Command report_command(const Invocation& invocation);
Command merge_command(const Invocation& invocation);
Command probe_command();
Command explain_command();
Command shrink_command();
Command repro_command();
Command list_command();
Command devices_command();
Command init_command(const Invocation& invocation);
Command tune_command(const Invocation& invocation);
Command shader_command();
Command generate_command();

/// In the order of the help.
inline Interface all_commands(const Invocation& invocation) {
  return {run_command(invocation),
          inspect_command(invocation),
          capture_command(),
          compare_command(invocation),
          report_command(invocation),
          merge_command(invocation),
          probe_command(),
          explain_command(),
          shrink_command(),
          repro_command(),
          list_command(),
          devices_command(),
          init_command(invocation),
          tune_command(invocation),
          shader_command(),
          generate_command()};
}

}  // namespace vkdrift
