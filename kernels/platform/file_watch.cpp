#include "kernels/platform/file_watch.hpp"

#include <thread>
#include <utility>

#include "kernels/platform/signals.hpp"

namespace vkdrift {

FileWatch::Stamp FileWatch::stamp_of(const std::filesystem::path& path) {
  std::error_code absent;
  return {last_write_time(path, absent), file_size(path, absent)};
}

void FileWatch::add(const Paths& paths) {
  for (const std::filesystem::path& path : paths) {
    const Stamp stamp = stamp_of(path);
    stamps_.emplace(path, stamp.first > last_wait_ ? Stamp() : stamp);
  }
}

FileWatch::Paths FileWatch::wait() {
  Paths changed;
  for (bool has_moved = false; changed.empty() || has_moved;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (was_interrupted()) throw Interrupted();
    last_wait_ = Time::clock::now();
    has_moved = false;
    for (auto& [path, known] : stamps_) {
      const Stamp stamp = stamp_of(path);
      if (std::exchange(known, stamp) == stamp) continue;
      changed.insert(path);
      has_moved = true;
    }
  }
  return changed;
}

}  // namespace vkdrift
