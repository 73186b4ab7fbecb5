#include "kernels/shader/compiler.hpp"
#include "tests/support/twins.hpp"

namespace vkdrift::test {
namespace {

/// Returns how many rows it checked.
std::size_t check_verdicts_in(const std::filesystem::path& folder) {
  std::size_t rows = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".json") continue;
    if (file.path().stem() == "integer-dot" && std::stoi(glslang_version()) < 15) {
      CHECK_CONTAINS(message_of<UsageError>([&] { evaluate_file(file); }),
                     "install the Vulkan SDK");
      continue;
    }
    for (const Evaluation& one : evaluate_file(file)) {
      const Row& row = one.row;
      CHECK_MESSAGE(row.status == (contains(row.id, "/wrong") ? Status::fail : Status::pass),
                    row.id, ": ", row.reason);
      CHECK(!row.cannot_judge);
      ++rows;
    }
  }
  return rows;
}

TEST_CASE("shaders as engines write them pass, and their wrong twins fail") {
  CHECK(check_verdicts_in("tests/fixtures/engines") >= 19);
}

TEST_CASE("a lost block of weights and frequencies in half fail, and their right twins pass") {
  CHECK(check_verdicts_in("tests/fixtures/models") == 4);
}

TEST_CASE("long sums, deep chains, equal terms and stock formulas get the right verdicts") {
  CHECK(check_verdicts_in("tests/fixtures/verdicts") == 30);
}

}  // namespace
}  // namespace vkdrift::test
