#pragma once

#include <filesystem>
#include <map>
#include <utility>

#include "cmd/config/node.hpp"
#include "kernels/tensor/npy.hpp"

namespace vkdrift {

/// The files that one config names.
class UserFiles {
 public:
  explicit UserFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Relative to the config.
  [[nodiscard]] std::filesystem::path path_in(const Node& node) const;

  /// Reads each file once, however many cases name it.
  const NpySummary& summary_of(const Node& node, DType asked);

  /// One for each file whose values change on the way in.
  [[nodiscard]] const std::vector<Mistake>& notes() const { return notes_; }

 private:
  std::filesystem::path folder_;
  std::map<std::pair<std::filesystem::path, DType>, NpySummary> summaries_;
  std::vector<Mistake> notes_;
};

}  // namespace vkdrift
