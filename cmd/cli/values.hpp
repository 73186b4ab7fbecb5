#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace vkdrift {

using Words = std::vector<std::string>;

/// An argument that is not of the kind that its flag takes.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  BadValue(const std::string& text, const std::string& wanted)
      : std::runtime_error("'" + text + "' is not " + wanted) {}
};

/// What a flag takes, bound to a variable that must outlive it.
struct Value {
  std::string type;                             ///< "FILE"; empty for a switch
  std::function<void(const std::string&)> set;  ///< for each argument; throws BadValue
  std::function<Words()> get;                   ///< the arguments that give the variable's value
  int most = 1;                                 ///< of arguments; -1 for any number
};

Value switch_value(bool& is_on);
Value text_value(std::string& text, std::string type = "TEXT");
/// Not empty, so that an unset shell variable does not pass for leaving the flag out.
Value path_value(std::string& path, std::string type = "FILE");
Value text_values(Words& texts, std::string type, int most = -1);
Value seconds_value(double& seconds);
/// "2" and "2%" both give 0.02.
Value percent_value(std::function<void(double share)> set);

/// In decimal, so that 010 is not octal.
std::int64_t whole_number_in(const std::string& text, std::int64_t low = INT64_MIN,
                             std::int64_t high = INT64_MAX);

template <typename Whole>
Value whole_value(Whole& number, std::int64_t low = INT64_MIN, std::int64_t high = INT64_MAX) {
  return {"N", [=, &number](const std::string& text) { number = whole_number_in(text, low, high); },
          [&] { return Words{std::to_string(number)}; }};
}

}  // namespace vkdrift
