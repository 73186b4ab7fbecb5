#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cmd/text/mistakes.hpp"

namespace vkdrift {

using Takers = std::map<std::string, std::function<void(nlohmann::ordered_json&&)>, std::less<>>;

/// A user's JSON file that is safe to parse: well formed, and within the limits.
class JsonText {
 public:
  static constexpr std::size_t most_depth = 64;
  static constexpr std::size_t most_keys = 4096;
  static constexpr std::size_t most_values = std::size_t{1} << 24U;

  /// Throws BadInput.
  explicit JsonText(std::string bytes);
  /// Parses it too, into `tree`, for a file that may be huge. The items of the top level's lists
  /// that `take` names go there one at a time instead, and count so against the limit.
  JsonText(std::string bytes, nlohmann::ordered_json& tree, const Takers& take);

  [[nodiscard]] const std::string& strict() const { return text_; }

  /// The parser keeps the last of two equal keys and says nothing.
  [[nodiscard]] const Mistakes& repeated_keys() const { return repeated_keys_; }

  /// In the order of the file, each with the line of its path or of what is nearest around it.
  [[nodiscard]] std::vector<Mistake> located(std::vector<Mistake> mistakes) const;

 private:
  std::string text_;
  std::set<std::string, std::less<>> streamed_;
  Mistakes repeated_keys_;
};

/// A file's bytes as strict JSON in UTF-8, with everything on the line where it was. Takes a
/// byte-order mark, UTF-16, comments, trailing commas, and Python's NaN and Infinity, which become
/// the strings "nan" and "inf". Other faults are left for the parser. Throws BadInput.
std::string strict_json(std::string bytes);

}  // namespace vkdrift
