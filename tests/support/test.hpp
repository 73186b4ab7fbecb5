#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

namespace vkdrift::test {

inline std::string environment(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

/// How many random cases to draw in place of the `usual` number: VKDRIFT_TEST_DRAWS percent of it.
inline std::size_t draws(std::size_t usual) {
  return (usual * std::stoull(environment("VKDRIFT_TEST_DRAWS", "100")) + 99) / 100;
}

/// The message of the `Error` that `function` throws, or "" if it throws nothing.
template <typename Error, typename Function>
std::string message_of(Function function) {
  try {
    function();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

/// The value of an optional that the test cannot go on without.
template <typename T>
const T& required(const std::optional<T>& value) {
  if (!value) throw std::logic_error("a required value is absent");
  return *value;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace vkdrift::test

#define CHECK_CONTAINS(text, part)                                                \
  do {                                                                            \
    const std::string checked_text{std::string_view(text)};                       \
    CHECK_MESSAGE(vkdrift::test::contains(checked_text, part), std::string(part), \
                  " in: ", checked_text);                                         \
  } while (false)
