#include "cmd/cli/values.hpp"

#include <fmt/core.h>
#include "cmd/text/whole_text.hpp"

namespace vkdrift {

Value switch_value(bool& is_on) {
  return {"", [&](const std::string& text) { is_on = text == "true"; },
          [&] { return is_on ? Words{"true"} : Words{}; }};
}

Value text_value(std::string& text, std::string type) {
  return {std::move(type), [&](const std::string& given) { text = given; },
          [&] { return Words{text}; }};
}

Value path_value(std::string& path, std::string type) {
  return {std::move(type), [&](const std::string& given) {
            if (given.empty()) throw BadValue("the value is empty");
            path = given;
          }};
}

Value text_values(Words& texts, std::string type, int most) {
  return {std::move(type), [&](const std::string& text) { texts.push_back(text); },
          [&] { return texts; }, most};
}

Value seconds_value(double& seconds) {
  const auto set = [&](const std::string& text) {
    seconds = whole_text_as<double>(text).value_or(0);
    if (!(seconds > 0)) throw BadValue(text, "a number of seconds above 0");
  };
  return {"SECONDS", set, [&] { return Words{fmt::format("{}", seconds)}; }};
}

Value percent_value(std::function<void(double share)> set) {
  return {"PERCENT", [set = std::move(set)](const std::string& text) {
            const std::string number = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
            const double percent = whole_text_as<double>(number).value_or(-1);
            if (!(percent >= 0)) throw BadValue(text, "a percentage of 0 or more");
            set(percent / 100);
          }};
}

std::int64_t whole_number_in(const std::string& text, std::int64_t low, std::int64_t high) {
  const std::optional<std::int64_t> number = whole_text_as<std::int64_t>(text);
  if (!number) throw BadValue(text, "a whole number that fits in 64 bits");
  if (*number < low || *number > high)
    throw BadValue(fmt::format("Value {} not in range {} to {}", *number, low, high));
  return *number;
}

}  // namespace vkdrift
