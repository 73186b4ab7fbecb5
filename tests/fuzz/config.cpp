// Any bytes must give cases or a UsageError.

#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cmd/config/loader.hpp"
#include "cmd/outcome.hpp"
#include "tests/fuzz/json_mutator.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // Indices are made and checked on loading, and large ones would only be slow.
  setenv("VKDRIFT_MEMORY_MIB", "1", 0);
  static vkdrift::ThreadPool pool(1);
  try {
    vkdrift::ConfigLoader loader(0, pool);
    loader.add_text({reinterpret_cast<const char*>(data), size}, "tests/fixtures/fuzzed.json");
    std::ignore = loader.finish().at(0).document->respelled();
  } catch (const vkdrift::UsageError&) {
    return 0;
  }
  return 0;
}
