#pragma once

#include <sys/types.h>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

namespace vkdrift {

/// The child died or ran out of time. The message says which.
class ChildLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The child's end of the conversation.
class Parent {
 public:
  explicit Parent(int socket) : socket_(socket) {}

  /// Nothing once the parent is done.
  [[nodiscard]] std::optional<std::string> next_request() const;
  void reply(const std::string& message) const;

 private:
  int socket_;
};

/// A forked copy of this process that answers requests, and never outlives it. No other thread may
/// exist when one is made.
class ChildProcess {
 public:
  /// `serve` runs in the child, and gives its exit code.
  explicit ChildProcess(const std::function<int(const Parent&)>& serve);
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

  pid_t pid_ = 0;
  int socket_ = -1;
};

}  // namespace vkdrift
