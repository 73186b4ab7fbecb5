// Any bytes must give an NpyError, or a tensor of the type that its summary promised.

#include "kernels/tensor/npy.hpp"

#include <cstdint>
#include <cstdlib>
#include <sstream>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream file(std::string(reinterpret_cast<const char*>(data), size));
  vkdrift::NpySummary summary;
  try {
    summary = vkdrift::summarise_npy(file);
  } catch (const vkdrift::NpyError&) {
    return 0;
  }
  if (vkdrift::read_npy(file.seekg(0), vkdrift::DType::f32).type() != summary.type) std::abort();
  return 0;
}
