#include "kernels/platform/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <csignal>
#include <cstring>
#include <functional>
#include <system_error>
#include "kernels/platform/null_ended.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {

namespace {

constexpr std::string_view child_flag = "--worker-socket";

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
  return [socket, seconds, start = wall_seconds()] {
    // In short steps, since a signal may come just before the poll.
    constexpr int step_ms = 50;
    pollfd watched{.fd = socket, .events = POLLIN};
    while (poll(&watched, 1, step_ms) <= 0) {
      if (was_interrupted()) throw Interrupted();
      if (wall_seconds() - start > seconds)
        throw ChildTimedOut(fmt::format("timed out after {:g} s", seconds));
    }
  };
}

/// The kernel's link holds even if the file has been replaced. It is of no use without /proc, or
/// where the dynamic loader was run by hand.
const char* own_executable() {
  constexpr const char* link = "/proc/self/exe";
  if (getauxval(AT_BASE) != 0 && access(link, X_OK) == 0) return link;
  return reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

std::optional<Parent> Parent::from_arguments(int argc, const char* const* argv) {
  if (argc != 3 || argv[1] != child_flag) return std::nullopt;
  // A parent that died before this has closed the socket, which ends the child too.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, argv[0]);
  // Ctrl-C reaches both processes, and is the parent's to handle.
  std::signal(SIGINT, SIG_IGN);
  const int socket = std::atoi(argv[2]);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  return Parent(socket);
}

std::optional<std::string> Parent::next_request() const {
  return receive_message(socket_, [] {});
}

void Parent::reply(const std::string& message) const { send_message(socket_, message); }

ChildProcess::ChildProcess() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot connect to a worker");
  socket_ = ends[0];
  fcntl(socket_, F_SETFD, FD_CLOEXEC);
  std::string file = own_executable();
  std::vector<std::string> words{"vkdrift", std::string(child_flag), std::to_string(ends[1])};
  // qemu-user leaves exec to the kernel, which may not know this program's architecture.
  if (const std::string emulator = environment("VKDRIFT_EMULATOR"); !emulator.empty()) {
    words[0] = executable_path();
    words.insert(words.begin(), file = emulator);
  }
  const int error =
      posix_spawnp(&pid_, file.c_str(), nullptr, nullptr, null_ended(words).data(), environ);
  close(ends[1]);
  if (error == 0) return;
  close(socket_);
  throw std::system_error(error, std::generic_category(), "cannot start a worker");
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

std::filesystem::path executable_path() {
  return std::filesystem::weakly_canonical(own_executable());
}

std::string program_name(int argc, const char* const* argv) {
  if (const char* launcher = std::getenv("VKDRIFT_COMMAND")) return launcher;
  return argc > 0 ? argv[0] : "vkdrift";
}

void suggest_environment(const char* name, const char* value) { setenv(name, value, 0); }

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

bool output_has_reader() {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 &&
         (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode));
}

}  // namespace vkdrift
