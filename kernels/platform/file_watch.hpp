#pragma once

#include <filesystem>
#include <map>
#include <set>

namespace vkdrift {

/// Notices saves by polling paths, so it survives editors that replace a file, and works on network
/// file systems. A path need not exist.
class FileWatch {
 public:
  using Paths = std::set<std::filesystem::path>;

  /// Of files that were read since the last wait. One that was saved meanwhile counts as changed.
  void add(const Paths& paths);

  /// Returns once some have changed and then rested. Throws Interrupted.
  Paths wait();

 private:
  using Time = std::filesystem::file_time_type;
  using Stamp = std::pair<Time, std::uintmax_t>;

  static Stamp stamp_of(const std::filesystem::path& path);

  std::map<std::filesystem::path, Stamp> stamps_;
  Time last_wait_ = Time::clock::now();
};

}  // namespace vkdrift
