#include "kernels/platform/disk_cache.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "kernels/platform/files.hpp"
#include "kernels/platform/process.hpp"
#include "kernels/tensor/hash.hpp"

namespace vkdrift {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".vkdrift-cache";

/// Starts an entry. It shows damage, and an entry of another key with the same hash.
std::string seal_of(std::string_view key, std::string_view value) {
  return hash_of(std::string(key) + hash_of(value));
}

}  // namespace

DiskCache DiskCache::of_user() {
  if (const char* folder = std::getenv("VKDRIFT_CACHE")) return DiskCache(folder);
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", "vkdrift"), {"HOME", ".cache/vkdrift"}}) {
    if (const fs::path base = environment(variable); base.is_absolute())
      return DiskCache(base / below);
  }
  return DiskCache({});
}

fs::path DiskCache::path_of(std::string_view key) const {
  return folder_ / hash_of(key).append(extension);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  std::error_code absent;
  if (folder_.empty() || !fs::is_regular_file(path_of(key), absent)) return std::nullopt;
  try {
    const std::string entry = read_whole_file(path_of(key), capacity_);
    std::string value = entry.substr(std::min(entry.size(), seal_of({}, {}).size()));
    if (!entry.starts_with(seal_of(key, value))) return std::nullopt;
    return value;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

void DiskCache::store(std::string_view key, std::string_view value) {
  if (folder_.empty()) return;
  try {
    if (!std::exchange(has_made_room_, true)) {
      fs::create_directories(folder_);
      evict_oldest();
    }
    write_atomically(path_of(key), {seal_of(key, value), value});
  } catch (const std::system_error&) {
    folder_.clear();
  }
}

void DiskCache::evict_oldest() const {
  // Another process may remove any entry meanwhile.
  std::error_code gone;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == extension)
      entries.emplace_back(entry.last_write_time(gone), entry.path());
  }
  std::sort(entries.rbegin(), entries.rend());
  std::uintmax_t total = 0;
  for (const auto& entry : entries) {
    const std::uintmax_t size = fs::file_size(entry.second, gone);
    total += gone ? 0 : size;
    if (total > capacity_) fs::remove(entry.second, gone);
  }
}

}  // namespace vkdrift
