#pragma once

#include <string>
#include <string_view>
#include <vector>

// The command line as plain data, from which the man page and the completions are made.

namespace vkdrift {

struct FlagHelp {
  std::string name;   ///< "--json"; without dashes for a positional argument
  std::string value;  ///< "FILE"; empty if it takes none
  std::string help;
  bool is_required = false;
  bool takes_many = false;

  [[nodiscard]] bool is_positional() const { return !name.starts_with('-'); }
  [[nodiscard]] bool takes_path() const {
    return value == "FILE" || value == "PATH" || value == "FOLDER";
  }
  /// Empty unless the values are a closed set.
  [[nodiscard]] std::vector<std::string_view> choices() const;
};

struct CommandHelp {
  std::string name;
  std::string summary;
  std::vector<FlagHelp> flags;
};

using Interface = std::vector<CommandHelp>;

struct Example {
  std::string_view command;
  std::string_view arguments;
  std::string_view purpose;
};

/// Of one command; for "", the first steps with the tool.
std::vector<Example> examples_of(std::string_view command);

/// The end of a --help.
std::string examples_text(std::string_view command);

}  // namespace vkdrift
