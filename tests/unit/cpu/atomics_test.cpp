// Sums of ones, which are exact, from threads that meet on few addresses. They also run under TSan.

#include <fmt/core.h>

#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

constexpr std::size_t terms = 400'000;

TEST_CASE("threads that scatter into one slot lose no update") {
  for (const std::string_view dtype : {"f32", "i32"}) {
    check_all_give(fmt::format(R"("op": "scatter_nd", "attrs": {{"shape": [2]}},
                                  "inputs": {{"indices": {}, "updates": {}}})",
                               tensor_json("i32", {terms, 1}, R"("fill": 1)"),
                               tensor_json(dtype, {terms}, R"("fill": 1)")),
                   {0, terms}, {.backends = {"cpu"}});
  }
}

TEST_CASE("threads that split a dot product lose no share of it") {
  check_all_give(fmt::format(R"("op": "matmul", "inputs": {{"a": {}, "b": {}}})",
                             tensor_json("f32", {1, terms}, R"("fill": 1)"),
                             tensor_json("f32", {terms, 2}, R"("fill": 1)")),
                 {terms, terms}, {.backends = {"cpu"}});
}

}  // namespace
}  // namespace vkdrift::test
