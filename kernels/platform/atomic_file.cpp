#include "kernels/platform/files.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fcntl.h>
#include <cerrno>
#include <random>
#include <system_error>

namespace vkdrift {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, int error_number) {
  throw std::system_error(error_number, std::generic_category(), "cannot write " + path.string());
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

/// With `flags` for open. `sync` waits until the disk has the bytes.
void write_parts(const fs::path& file, int flags, bool sync, const fs::path& shown,
                 std::initializer_list<std::string_view> parts) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (descriptor < 0) fail(shown, errno);
  int error = 0;
  for (std::string_view part : parts) {
    while (error == 0 && !part.empty()) {
      const ssize_t written = write(descriptor, part.data(), part.size());
      if (written < 0 && errno != EINTR) error = errno;
      part.remove_prefix(std::max<ssize_t>(written, 0));
    }
  }
  if (error == 0 && sync && fsync(descriptor) != 0 && errno != EINVAL) error = errno;
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (error != 0) fail(shown, error);
}

/// A file beside the target, since renaming is atomic only within a file system.
class Draft {
 public:
  explicit Draft(const fs::path& path) : shown_(path) {
    // Through any link, so that the link stays one.
    std::error_code error;
    target_ = fs::weakly_canonical(path, error);
    if (error) fail(path, error.value());
    if (fs::is_directory(target_, error) || !target_.has_filename()) fail(path, EISDIR);
    // Two containers that share a folder can have the same process id.
    draft_ = target_.parent_path() /
             fmt::format(".vkdrift-{}-{:08x}.part", getpid(), std::random_device()());
    old_ = fs::status(target_, error);
  }
  ~Draft() {
    std::error_code ignored;
    fs::remove(draft_, ignored);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void write(std::initializer_list<std::string_view> parts) const {
    // After a power cut, the new name could otherwise be there without the new bytes.
    write_parts(draft_, O_CREAT | O_EXCL, fs::exists(old_), shown_, parts);
  }

  void commit() const {
    std::error_code error;
    if (fs::exists(old_)) fs::permissions(draft_, old_.permissions(), error);
    fs::rename(draft_, target_, error);
    if (error) fail(shown_, error.value());
  }

 private:
  fs::path shown_;
  fs::path target_;
  fs::path draft_;
  fs::file_status old_;
};

}  // namespace

void check_writable(const fs::path& path) {
  if (!is_stream(path)) return Draft(path).write({"a byte shows a full disk"});
  if (access(path.c_str(), W_OK) != 0) fail(path, errno);
}

std::size_t file_size_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

void write_atomically(const fs::path& path, std::initializer_list<std::string_view> parts) {
  if (is_stream(path)) {
    write_parts(path, 0, false, path, parts);
    return;
  }
  const Draft draft(path);
  draft.write(parts);
  draft.commit();
}

}  // namespace vkdrift
