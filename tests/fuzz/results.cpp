// Any bytes must give a BadInput, or results that can be written and read again.

#include <cstdint>

#include "cmd/results/json.hpp"
#include "tests/fuzz/json_mutator.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  vkdrift::Results results;
  try {
    results = vkdrift::results_from_json({reinterpret_cast<const char*>(data), size});
  } catch (const vkdrift::BadInput&) {
    return 0;
  }
  if (vkdrift::results_from_json(results_to_json(results)).rows.size() != results.rows.size())
    std::abort();
  return 0;
}
