#include "kernels/shader/compiler.hpp"
#include "tests/support/twins.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE("shaders as engines write them pass, and their wrong twins fail") {
  std::size_t rows = 0;
  for (const auto& file : std::filesystem::directory_iterator("tests/fixtures/engines")) {
    if (file.path().extension() != ".json") continue;
    if (file.path().stem() == "integer-dot" && std::stoi(glslang_version()) < 15) {
      CHECK_CONTAINS(message_of<UsageError>([&] { evaluate_file(file); }),
                     "install the Vulkan SDK");
      continue;
    }
    for (const Evaluation& one : evaluate_file(file)) {
      CHECK_MESSAGE(one.row.status == (one.row.variant == "wrong" ? Status::fail : Status::pass),
                    one.row.id, ": ", one.row.reason);
      ++rows;
    }
  }
  CHECK(rows >= 19);
}

}  // namespace
}  // namespace vkdrift::test
