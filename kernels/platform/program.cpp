#include "kernels/platform/program.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include "kernels/platform/null_ended.hpp"

namespace vkdrift {
namespace {

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (const char* const* entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) {
    if (!value.empty()) entries.emplace_back(name).append("=").append(value);
  }
  return entries;
}

}  // namespace

ProgramEnd run_program(std::vector<std::string> command,
                       const std::map<std::string, std::string>& variables,
                       const std::function<void()>& each_second) {
  // They stay blocked afterwards, so that a second Ctrl-C does not cost the capture.
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &awaited, &before);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  std::vector<std::string> entries = environment_with(variables);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command.at(0).c_str(), nullptr, &attributes,
                                 null_ended(command).data(), null_ended(entries).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);

  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    const timespec second{1, 0};
    siginfo_t sender{};
    const int signal = sigtimedwait(&awaited, &sender, &second);
    if (signal < 0) each_second();
    // A terminal's signal has reached the program too.
    if (signal > 0 && signal != SIGCHLD && sender.si_code <= 0) kill(pid, signal);
  }
  if (!WIFSIGNALED(status)) return {WEXITSTATUS(status)};
  return {128 + WTERMSIG(status), strsignal(WTERMSIG(status))};
}

}  // namespace vkdrift
