#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace vkdrift {

/// Something wrong in a user's file. Whoever knows the file, the line or the case adds it.
struct Mistake {
  std::string path;     ///< "cases[0].op"; empty for the file as a whole
  std::string message;  ///< "cause; cure"
  std::size_t line = 0;
  std::string case_name;
  /// The path of a key that is missing or misspelt, so that one slip is not reported as both.
  std::string wanted_key;

  /// "file:line: case 'name': path: message", as one harmless line.
  [[nodiscard]] std::string describe(std::string_view file) const;
};

/// One mistake or more. `what` is the first.
class BadInput : public std::runtime_error {
 public:
  explicit BadInput(std::vector<Mistake> mistakes);
  BadInput(std::string path, std::string message);

  [[nodiscard]] const std::vector<Mistake>& mistakes() const { return *mistakes_; }

 private:
  std::shared_ptr<const std::vector<Mistake>> mistakes_;
};

/// Lets independent checks all have their say.
class Mistakes {
 public:
  /// Returns whether `check` got through without a BadInput.
  template <typename Check>
  bool attempt(const Check& check) {
    if (is_full()) return false;
    try {
      check();
      return true;
    } catch (const BadInput& error) {
      for (const Mistake& mistake : error.mistakes()) add(mistake);
      return false;
    }
  }

  void add(Mistake mistake);
  void throw_if_any() const;
  [[nodiscard]] const std::vector<Mistake>& all() const { return found_; }

  /// Nobody reads more, and a file of the wrong kind can have millions.
  static constexpr std::size_t most = 100;
  [[nodiscard]] bool is_full() const { return found_.size() >= most; }

 private:
  std::vector<Mistake> found_;
};

/// Throws the mistakes of all items together.
template <typename Items, typename Check>
void check_each(const Items& items, const Check& check) {
  Mistakes mistakes;
  for (const auto& item : items) mistakes.attempt([&] { check(item); });
  mistakes.throw_if_any();
}

/// Throws a UsageError that lists the lines, if there are any.
void refuse_mistakes(const std::vector<std::string>& lines);

/// Likewise, for the mistakes in one file.
[[noreturn]] void refuse_file(std::string_view file, const BadInput& error);

}  // namespace vkdrift
