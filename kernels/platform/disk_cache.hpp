#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace vkdrift {

/// Results that can be made again, kept in a folder that several processes may share. An entry that
/// is damaged is absent, and one that cannot be written is not kept: nothing here fails a run.
class DiskCache {
 public:
  static constexpr std::uintmax_t default_capacity = std::uintmax_t{256} << 20U;

  /// With an empty folder it keeps nothing.
  explicit DiskCache(std::filesystem::path folder, std::uintmax_t capacity = default_capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  /// In $VKDRIFT_CACHE, or else in the user's cache folder.
  static DiskCache of_user();

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value);

 private:
  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;
  void evict_oldest() const;

  std::filesystem::path folder_;
  std::uintmax_t capacity_;
  bool has_made_room_ = false;
};

}  // namespace vkdrift
