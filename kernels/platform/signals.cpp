#include "kernels/platform/signals.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>

namespace vkdrift {

namespace {

volatile std::sig_atomic_t noted_signal = 0;

void note(int signal) { noted_signal = signal; }

}  // namespace

void survive_closed_pipes() { std::signal(SIGPIPE, SIG_IGN); }

void survive_file_size_limit() {
  // A program that this one starts would inherit SIG_IGN, and does not inherit a handler.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
}

void defer_interrupts() {
  std::signal(SIGINT, note);
  std::signal(SIGTERM, note);
  // nohup's choice stands.
  if (std::signal(SIGHUP, note) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

bool was_interrupted() { return noted_signal != 0; }

void obey_interrupt() {
  if (!was_interrupted()) return;
  std::signal(noted_signal, SIG_DFL);
  std::raise(noted_signal);
}

double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace vkdrift
