#include <fmt/format.h>

#include <cmath>

#include "cmd/outcome.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string rope(const std::string& inputs, std::string_view attrs = "") {
  return fmt::format(R"("op": "rope", "inputs": {{{}}}, "attrs": {{{}}})", inputs, attrs);
}

std::string at_position(const Shape& x, int position) {
  return fmt::format(R"("x": {}, "positions": {})", normal_json(x),
                     tensor_json("i32", {1}, fmt::format(R"("fill": {})", position)));
}

TEST_CASE("rope pairs halves or neighbours, and leaves what lies past rotary_dim") {
  const std::string quarter_turn = fmt::format(
      R"("x": {}, "cos": {}, "sin": {})",
      tensor_json("f32", {1, 1, 1, 5}, R"("data": [1, 2, 3, 4, 5])"),
      tensor_json("f32", {1, 1, 2}, R"("fill": 0)"), tensor_json("f32", {1, 1, 2}, R"("fill": 1)"));
  check_all_give(rope(quarter_turn, R"("rotary_dim": 4)"), {-3, -4, 1, 2, 5});
  check_all_give(rope(quarter_turn, R"("rotary_dim": 4, "interleaved": true)"), {-2, 1, -4, 3, 5});
}

TEST_CASE("angles in half fail in every precision, under both standards") {
  for (const char* standard : {"careful", "vulkan"})
    check_hazard(rope(at_position({1, 2, 1, 16}, 3001)), "half-angles",
                 {.precisions = {"f32", "f16"}, .standard = standard});
}

TEST_CASE("a rope that does not fit together is refused with the cause") {
  CHECK_CONTAINS(refusal_of(rope(R"("x": )" + normal_json({1, 1, 1, 4}))), R"(either "positions")");
  CHECK_CONTAINS(refusal_of(rope(at_position({1, 4}, 0))), "four axes");
  CHECK_CONTAINS(refusal_of(rope(at_position({1, 1, 2, 4}, 0))), "it must be [1, 2] or [2]");
  CHECK_CONTAINS(refusal_of(rope(at_position({1, 1, 1, 5}, 0))), "does not split into pairs");
  CHECK_CONTAINS(refusal_of(rope(at_position({1, 1, 1, 4}, 0), R"("rotary_dim": 6)")), "from 2 to");
}

}  // namespace
}  // namespace vkdrift::test
