#include "kernels/platform/files.hpp"

#include <sys/resource.h>

#include <csignal>
#include <system_error>

#include "tests/support/files.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t entries_in(const TempFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
}

TEST_CASE("a file is replaced through its link, with nothing left beside it") {
  TempFolder folder;
  const fs::path file = folder.write("real.json", "old");
  fs::create_symlink(file, folder.path() / "link.json");
  check_writable(folder.path() / "new.json");
  write_atomically(folder.path() / "link.json", {"new", " text"});
  CHECK(read_file(file) == "new text");
  CHECK(entries_in(folder) == 2);
}

TEST_CASE("a replaced file keeps its permissions") {
  TempFolder folder;
  const fs::path file = folder.write("private.json", "old");
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file, mode);
  write_atomically(file, {"new"});
  CHECK(fs::status(file).permissions() == mode);
}

TEST_CASE("a write that fails halfway leaves the old file whole") {
  TempFolder folder;
  const fs::path file = folder.write("results.json", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tiny{.rlim_cur = 100, .rlim_max = before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const std::string message =
      message_of<std::system_error>([&] { write_atomically(file, {std::string(100000, 'x')}); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  CHECK_CONTAINS(message, "results.json: File too large");
  CHECK(read_file(file) == "old");
  CHECK(entries_in(folder) == 1);
}

TEST_CASE("a folder, or a file in a missing one, is not writable") {
  const TempFolder folder;
  CHECK_THROWS_AS(check_writable(folder.path()), std::system_error);
  CHECK_THROWS_AS(check_writable(folder.path() / "missing" / "results.json"), std::system_error);
}

}  // namespace
}  // namespace vkdrift::test
