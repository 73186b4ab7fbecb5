#include "kernels/platform/disk_cache.hpp"

#include <fstream>

#include "tests/support/files.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a cache entry is found by its key, and a damaged one is absent until it is stored") {
  const TempFolder folder;
  DiskCache cache(folder.path());
  CHECK(!cache.find("key"));
  const std::string value("a\0b", 3);
  cache.store("key", value);
  CHECK(DiskCache(folder.path()).find("key") == value);
  CHECK(!cache.find("other key"));

  const fs::path file = fs::directory_iterator(folder.path())->path();
  const std::string whole = read_file(file);
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() - 1), whole + "c",
                                     whole.substr(0, whole.size() - 1) + "c"}) {
    std::ofstream(file, std::ios::binary) << damaged;
    CHECK(!cache.find("key"));
    cache.store("key", value);
    CHECK(cache.find("key") == value);
  }
}

TEST_CASE("a full cache loses its oldest entries, and no file of anyone else's") {
  TempFolder folder;
  const fs::path notes = folder.write("notes.txt", std::string(5000, 'x'));
  for (const char* key : {"first", "second", "third", "fourth"}) {
    for (const auto& entry : fs::directory_iterator(folder.path()))
      fs::last_write_time(entry, entry.last_write_time() - std::chrono::hours(1));
    DiskCache(folder.path(), 2500).store(key, std::string(1000, 'x'));
  }
  const DiskCache cache(folder.path());
  CHECK(!cache.find("first"));
  CHECK(cache.find("second"));
  CHECK(cache.find("fourth"));
  CHECK(fs::exists(notes));
}

TEST_CASE("a cache that cannot be written keeps nothing, and does not fail") {
  TempFolder folder;
  DiskCache cache(folder.write("a file", "") / "below it");
  cache.store("key", "value");
  CHECK(!cache.find("key"));
}

}  // namespace
}  // namespace vkdrift::test
