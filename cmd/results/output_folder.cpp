#include "cmd/results/output_folder.hpp"

#include <fmt/core.h>

#include <system_error>
#include <utility>

#include "kernels/platform/files.hpp"
#include "kernels/tensor/npy.hpp"

namespace vkdrift {
namespace {

namespace fs = std::filesystem;

std::string file_name(std::size_t row_number, std::size_t index = 0) {
  return fmt::format("{:04}{}.npy", row_number, index > 0 ? fmt::format("-{}", index + 1) : "");
}

}  // namespace

OutputFolder::OutputFolder(fs::path folder, const fs::path& results_file)
    : folder_(std::move(folder)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw std::system_error(error, "cannot create the folder " + folder_.string());
  check_writable(folder_ / file_name(1));
  from_results_ = fs::relative(folder_, (fs::current_path() / results_file).parent_path());
}

std::string OutputFolder::save(std::size_t row_number, std::size_t index,
                               const Tensor& output) const {
  const std::string name = file_name(row_number, index);
  write_atomically(folder_ / name, {npy_bytes(output)});
  return (from_results_ / name).lexically_normal().generic_string();
}

}  // namespace vkdrift
