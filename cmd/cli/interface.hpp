#pragma once

#include <utility>
#include "cmd/cli/values.hpp"
#include "cmd/text/names.hpp"

// The command line as data. The parser, the help, the man page, the completions and the commands
// that rerun a row all follow from it.

namespace vkdrift {

struct Flag {
  std::string name;  ///< "--json"; without dashes for a positional argument; "folder,--output"
  Value value;
  std::string help;
  Names choices;  ///< for completion, if the values are a closed set
  std::string group = "Options";
  bool is_required = false;
  bool splits_at_commas = false;
  bool takes_rest = false;  ///< all after "--", word for word
  std::string needs;        ///< another flag
  int rerun_rank = 0;  ///< above 0 if a row's outcome depends on it: its order in a rerun command

  Flag required() && { return is_required = true, std::move(*this); }
  Flag with_commas() && { return splits_at_commas = true, std::move(*this); }
  Flag taking_rest() && { return takes_rest = true, std::move(*this); }
  Flag in_rerun(int rank) && { return rerun_rank = rank, std::move(*this); }

  [[nodiscard]] bool is_positional() const { return !name.starts_with('-'); }
  [[nodiscard]] bool takes_path() const {
    return value.type == "FILE" || value.type == "PATH" || value.type == "FOLDER";
  }
};

using Flags = std::vector<Flag>;

Flags operator+(Flags flags, const Flags& more);
/// Under this heading of the help.
Flags in_group(const std::string& group, Flags flags);

struct Command {
  std::string name;
  std::string summary;
  Flags flags;
  std::function<ExitCode()> run;  ///< it owns the variables of the flags

  /// With one name each.
  [[nodiscard]] Flags flags_by_name() const;
};

using Interface = std::vector<Command>;

struct Invocation {
  std::string program;
  Words arguments;
};

/// Parses the arguments and runs the command that they name.
ExitCode run_command_line(const Interface& interface, const Invocation& invocation);

/// vkdrift(1), in roff.
std::string man_page(const Interface& interface);
std::string bash_completion(const Interface& interface);
std::string zsh_completion(const Interface& interface);
std::string fish_completion(const Interface& interface);

struct Example {
  std::string_view command;
  std::string_view arguments;
  std::string_view purpose;
};

/// Of one command; for "", the first steps with the tool.
std::vector<Example> examples_of(std::string_view command);

}  // namespace vkdrift
