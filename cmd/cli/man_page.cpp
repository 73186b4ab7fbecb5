#include <fmt/core.h>

#include "cmd/cli/interface.hpp"
#include "cmd/version.hpp"

namespace vkdrift {
namespace {

constexpr std::string_view opening = R"(.SH NAME
vkdrift \- accuracy drift and timings of kernel variants, on Vulkan and the CPU
.SH SYNOPSIS
.B vkdrift
.I command
.RI [ arguments ]
.SH DESCRIPTION
.B vkdrift
loads JSON configs, runs every variant of each kernel on Vulkan compute and on the CPU,
checks it against an f64 reference with a derived error bound, and times it.
.B \-\-help
and
.B \-\-version
do the usual.
.SH COMMANDS
)";

constexpr std::string_view closing = R"(.SH EXIT STATUS
.TP
.B 0
Every row passed, failed as known, or was skipped, and at least one ran.
.TP
.B 1
A row failed or passed unexpectedly, or the gate found a regression.
.TP
.B 2
Bad usage, config or shader. Nothing ran.
.TP
.B 3
The device or the environment failed.
.SH ENVIRONMENT
.TP
.B VKDRIFT_CACHE
The folder for compiled shaders and pipelines; empty for none.
The default is vkdrift in $XDG_CACHE_HOME or in ~/.cache.
.TP
.B VKDRIFT_MEMORY_MIB
The memory that a row's tensors may need, in place of the limit that vkdrift finds.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I share/doc/vkdrift/README.md
The manual, with the formats of configs and results.
.TP
.I share/vkdrift/config.schema.json
A JSON Schema for editors.
)";

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '\'') {
      escaped += "\\(aq";
    } else {
      escaped += c == '-' ? "\\-" : std::string(1, c);
    }
  }
  return escaped;
}

std::string section_of(const Command& command) {
  std::string usage;
  std::string flags;
  for (const Flag& flag : command.flags_by_name()) {
    if (flag.is_positional()) {
      const std::string word = flag.name + (flag.value.most != 1 ? " ..." : "");
      usage += flag.is_required ? " " + word : " [" + word + "]";
    }
    flags += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}{}.\n", roff(flag.name),
                         roff(flag.is_positional() ? "" : flag.value.type), roff(flag.help),
                         flag.is_required && !flag.is_positional() ? " (required)" : "");
  }
  std::string examples;
  for (const Example& example : examples_of(command.name))
    examples += fmt::format("vkdrift {} {}\n", example.command, roff(example.arguments));
  return fmt::format(".SS vkdrift {}{}\n{}.\n{}.PP\n.EX\n{}.EE\n", command.name, usage,
                     roff(command.summary), flags, examples);
}

}  // namespace

std::string man_page(const Interface& interface) {
  std::string page =
      fmt::format(".TH VKDRIFT 1 \"\" \"vkdrift {}\"\n.nh\n.ad l\n{}", tool_version(), opening);
  for (const Command& command : interface) page += section_of(command);
  return page.append(closing);
}

}  // namespace vkdrift
