#include "kernels/files/atomic_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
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

void write_parts(const fs::path& file, const fs::path& shown,
                 std::initializer_list<std::string_view> parts) {
  std::ofstream stream(file, std::ios::binary);
  for (const std::string_view part : parts) stream << part;
  stream.close();
  if (!stream) fail(shown, errno);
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
    draft_ = target_.parent_path() / fmt::format(".vkdrift-{}.part", getpid());
  }
  ~Draft() {
    std::error_code ignored;
    fs::remove(draft_, ignored);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void write(std::initializer_list<std::string_view> parts) const {
    write_parts(draft_, shown_, parts);
  }

  void commit() const {
    std::error_code error;
    fs::rename(draft_, target_, error);
    if (error) fail(shown_, error.value());
  }

 private:
  fs::path shown_;
  fs::path target_;
  fs::path draft_;
};

}  // namespace

void check_writable(const fs::path& path) {
  if (!is_stream(path)) Draft(path).write({});
}

void write_atomically(const fs::path& path, std::initializer_list<std::string_view> parts) {
  if (is_stream(path)) {
    write_parts(path, path, parts);
    return;
  }
  const Draft draft(path);
  draft.write(parts);
  draft.commit();
}

}  // namespace vkdrift
