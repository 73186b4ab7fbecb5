#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

namespace vkdrift {

/// The child died or ran out of time. The message says which.
class ChildLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class ChildTimedOut : public ChildLost {
 public:
  using ChildLost::ChildLost;
};

/// The child's end of the conversation.
class Parent {
 public:
  /// Nothing unless a ChildProcess gave these arguments.
  static std::optional<Parent> from_arguments(int argc, const char* const* argv);

  /// Nothing once the parent is done.
  [[nodiscard]] std::optional<std::string> next_request() const;
  void reply(const std::string& message) const;

 private:
  explicit Parent(int socket) : socket_(socket) {}

  int socket_;
};

/// This program, started again to answer requests. It never outlives the thread that started it.
class ChildProcess {
 public:
  ChildProcess();
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Throws ChildLost or Interrupted, after which the child is of no more use.
  std::string call(const std::string& request, double timeout_seconds);

  /// Lets the child end by itself, and returns whether it did so with exit code 0.
  bool finish(double timeout_seconds);

 private:
  /// Kills the child if need be, and returns its wait status.
  int reap();

  int pid_ = 0;
  int socket_ = -1;
};

/// This program's file.
std::filesystem::path executable_path();

/// As the user typed it. The archive's launcher is a script, which cannot set argv[0].
std::string program_name(int argc, const char* const* argv);

/// Empty for a variable that is not set.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}
/// Sets a variable that is not set yet.
void suggest_environment(const char* name, const char* value);

/// Points closed standard streams at /dev/null, since the next file or socket would become one.
void reserve_standard_streams();

/// Whether standard output is a pipe or a socket, whose reader is free to leave.
bool output_has_reader();

}  // namespace vkdrift
