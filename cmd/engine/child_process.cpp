#include "cmd/engine/child_process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <iostream>
#include <system_error>
#include <utility>
#include "cmd/engine/interrupt.hpp"

namespace vkdrift {

namespace {

/// Called before each read, which then does not block.
using Wait = std::function<void()>;

void send_message(int socket, const std::string& message) {
  const std::string framed = fmt::format("{:016x}{}", message.size(), message);
  for (std::size_t done = 0; done < framed.size();) {
    const ssize_t sent = send(socket, &framed[done], framed.size() - done, MSG_NOSIGNAL);
    // A closed socket shows at the next read.
    if (sent < 0 && errno != EINTR) return;
    done += std::max<ssize_t>(sent, 0);
  }
}

std::optional<std::string> receive_bytes(int socket, std::size_t size, const Wait& wait) {
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    wait();
    const ssize_t received = recv(socket, &bytes[done], size - done, 0);
    if (received == 0 || (received < 0 && errno != EINTR)) return std::nullopt;
    done += std::max<ssize_t>(received, 0);
  }
  return bytes;
}

std::optional<std::string> receive_message(int socket, const Wait& wait) {
  const std::optional<std::string> size = receive_bytes(socket, 16, wait);
  return size ? receive_bytes(socket, std::stoull(*size, nullptr, 16), wait) : std::nullopt;
}

Wait wait_at_most(int socket, double seconds) {
  return [socket, seconds, start = std::chrono::steady_clock::now()] {
    // In short steps, since a signal may come just before the poll.
    constexpr int step_ms = 50;
    pollfd watched{.fd = socket, .events = POLLIN};
    while (poll(&watched, 1, step_ms) <= 0) {
      if (was_interrupted()) throw Interrupted();
      if (std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() >
          seconds) {
        throw ChildLost(fmt::format("timed out after {:g} s", seconds));
      }
    }
  };
}

[[noreturn]] void run_child(pid_t parent, int socket,
                            const std::function<int(const Parent&)>& serve) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C reaches both processes, and is the parent's to handle.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  // Not exit(), which would run the parent's clean-up here too.
  _exit(getppid() == parent ? serve(Parent(socket)) : 1);
}

}  // namespace

std::optional<std::string> Parent::next_request() const {
  return receive_message(socket_, [] {});
}

void Parent::reply(const std::string& message) const { send_message(socket_, message); }

ChildProcess::ChildProcess(const std::function<int(const Parent&)>& serve) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to a worker");
  }
  std::cout.flush();
  const pid_t parent = getpid();
  pid_ = fork();
  const int fork_error = errno;
  close(ends[pid_ == 0 ? 0 : 1]);
  if (pid_ == 0) run_child(parent, ends[1], serve);
  socket_ = ends[0];
  if (pid_ < 0) {
    close(socket_);
    throw std::system_error(fork_error, std::generic_category(), "cannot start a worker");
  }
}

ChildProcess::~ChildProcess() {
  reap();
  close(socket_);
}

int ChildProcess::reap() {
  int status = 0;
  if (pid_ == 0) return status;
  // A child that is already exiting keeps its own status.
  kill(pid_, SIGKILL);
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status;
}

std::string ChildProcess::call(const std::string& request, double timeout_seconds) {
  if (was_interrupted()) throw Interrupted();
  send_message(socket_, request);
  if (auto reply = receive_message(socket_, wait_at_most(socket_, timeout_seconds)))
    return *std::move(reply);
  const int status = reap();
  if (was_interrupted()) throw Interrupted();
  throw ChildLost(WIFSIGNALED(status)
                      ? fmt::format("the worker died of signal {} ({})", WTERMSIG(status),
                                    strsignal(WTERMSIG(status)))
                      : fmt::format("the worker exited with code {}", WEXITSTATUS(status)));
}

bool ChildProcess::finish(double timeout_seconds) {
  shutdown(socket_, SHUT_WR);
  try {
    receive_message(socket_, wait_at_most(socket_, timeout_seconds));
  } catch (const ChildLost&) {
    return false;
  } catch (const Interrupted&) {
    return false;
  }
  return reap() == 0;
}

}  // namespace vkdrift
