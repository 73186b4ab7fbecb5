#pragma once

#include "cmd/capture/layer/device.hpp"
#include "cmd/capture/layer/folder.hpp"

namespace vkdrift::capture {

/// Decides which of a process's dispatches are kept, and counts the rest.
class Journal {
 public:
  explicit Journal(Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  std::uint64_t next_number() { return ++submitted_; }

  /// Throws with the cause unless a dispatch is worth copies that bring all those held to `bytes`.
  /// `earlier` ones with its key are in its command buffer.
  void check_room(const Snapshot& snapshot, std::size_t earlier, std::size_t bytes) const;

  /// After it has run.
  void add(const Device& device, const Snapshot& snapshot, std::uint64_t number);
  void omit(const std::string& name, const std::string& cause);
  void write_counts() { folder_.write_counts(); }

 private:
  /// A dispatch and its repeats.
  struct Kind {
    Folder::Line line = 0;  ///< that counts them
    std::size_t seen = 0;
    unsigned non_finite = 0;  ///< the kinds of it that its runs have written
  };

  /// Its own line; or that of the cause, where a limit or the disk forbids it.
  Folder::Line keep(const Snapshot& snapshot, Record record);
  Folder::Line line_for(const std::string& name, const std::string& cause);

  Settings settings_;
  Folder folder_;
  std::uint64_t submitted_ = 0;
  std::size_t kept_ = 0;
  std::map<std::string, Kind> kinds_;
  std::map<std::array<std::string, 2>, Folder::Line> omissions_;
  /// Runs whose copies a later run of the same command buffer has overwritten.
  std::map<const Snapshot*, std::uint64_t> overtaken_;
};

/// Null where the environment names no folder, or one that cannot be used. Hold lock_layer().
Journal* journal();

}  // namespace vkdrift::capture
