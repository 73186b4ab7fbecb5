#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

/// Saves outputs as NumPy files named by row number, so no name from a config reaches a path.
class OutputFolder {
 public:
  /// Creates the folder. Throws std::system_error if it cannot be written.
  /// `results_file` may be empty; the paths are then relative to the working directory.
  OutputFolder(std::filesystem::path folder, const std::filesystem::path& results_file);

  /// `index` counts the row's outputs. Returns the file's path relative to the results file.
  [[nodiscard]] std::string save(std::size_t row_number, std::size_t index,
                                 const Tensor& output) const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path from_results_;
};

}  // namespace vkdrift
