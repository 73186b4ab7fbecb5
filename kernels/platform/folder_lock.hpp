#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace vkdrift {

/// Advisory, and gone with its process. A file system without locks refuses none.
class FolderLock {
 public:
  enum Kind : std::uint8_t { shared = LOCK_SH, sole = LOCK_EX };

  FolderLock(const std::filesystem::path& folder, Kind kind)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)),
        is_refused_(flock(descriptor_, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK) {}
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  [[nodiscard]] bool is_refused() const { return is_refused_; }

 private:
  int descriptor_;
  bool is_refused_;
};

}  // namespace vkdrift
