#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cmd/text/mistakes.hpp"

namespace vkdrift {

/// A user's JSON file that is safe to parse: well formed, and within the limits.
class JsonText {
 public:
  static constexpr std::size_t most_depth = 64;
  static constexpr std::size_t most_keys = 4096;
  static constexpr std::size_t most_values = std::size_t{1} << 24U;

  /// The items of the top level's list `streamed` count one at a time, for a reader that drops each
  /// before the next. Throws BadInput.
  explicit JsonText(std::string bytes, std::string_view streamed = "");

  [[nodiscard]] const std::string& strict() const { return text_; }

  /// The parser keeps the last of two equal keys and says nothing.
  [[nodiscard]] const Mistakes& repeated_keys() const { return repeated_keys_; }

  /// In the order of the file, each with the line of its path or of what is nearest around it.
  [[nodiscard]] std::vector<Mistake> located(std::vector<Mistake> mistakes) const;

 private:
  std::string text_;
  std::string streamed_;
  Mistakes repeated_keys_;
};

/// A file's bytes as strict JSON in UTF-8, with everything on the line where it was. Takes a
/// byte-order mark, UTF-16, comments, trailing commas, and Python's NaN and Infinity, which become
/// the strings "nan" and "inf". Other faults are left for the parser. Throws BadInput.
std::string strict_json(std::string bytes);

}  // namespace vkdrift
