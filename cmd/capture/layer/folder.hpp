#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <set>
#include <span>

#include "cmd/capture/record.hpp"
#include "kernels/platform/folder_lock.hpp"

namespace vkdrift::capture {

/// A process's files in the folder of a capture. They are usable at any moment, since a line
/// follows the files that it names.
class Folder {
 public:
  using Line = std::size_t;
  using Files = std::map<std::string, std::span<const std::byte>>;

  /// Throws if it cannot start a journal.
  Folder(const std::filesystem::path& path, std::size_t most_bytes);

  /// All or none of those that are not there yet.
  bool add_files(const Files& files);
  /// After a failure to write, it is the line that tells of that.
  Line add_line(const Record& record);
  void count(Line line, std::uint64_t more);
  void write_counts();

  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] std::string words_for_no_room() const;

 private:
  struct Count {
    std::size_t offset = 0;
    std::uint64_t value = 0;
  };

  bool write_at(std::FILE* file, std::size_t offset, std::string_view text);

  std::filesystem::path path_;
  std::size_t most_bytes_;
  std::optional<FolderLock> lock_;  ///< against a config being written too soon
  std::size_t bytes_ = 0;
  std::FILE* journal_ = nullptr;
  std::FILE* reserve_ = nullptr;
  std::size_t end_ = 0;
  std::size_t reserved_ = 0;
  std::vector<Count> counts_;
  std::set<Line> changed_;
  bool has_failed_ = false;
};

}  // namespace vkdrift::capture
