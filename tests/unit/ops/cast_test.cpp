#include <fmt/format.h>

#include <cmath>

#include "cmd/outcome.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string cast(std::string_view from, std::string_view to, std::string_view data) {
  const auto count = static_cast<std::size_t>(std::ranges::count(data, ',') + 1);
  return fmt::format(R"("op": "cast", "inputs": {{"x": {}}}, "attrs": {{"to": "{}"}})",
                     tensor_json(from, {count}, fmt::format(R"("data": [{}])", data)), to);
}

TEST_CASE("cast rounds to nearest with ties to even, and only the 8-bit floats saturate") {
  check_all_give(cast("f32", "f16", R"(2049, 2051, 65519, 65520, "0x1p-25", "0x3p-25", "nan")"),
                 {2048, 2052, 65504, HUGE_VAL, 0, 0x1p-23, NAN});
  check_all_give(cast("f32", "bf16", R"(257, 259, -3.4e38)"), {256, 260, -HUGE_VAL});
  check_all_give(cast("f32", "f8e4m3", R"(17, 19, 465, "-inf", "nan")"), {16, 20, 448, -448, NAN});
  check_all_give(cast("f16", "f8e5m2", R"(65504, "inf")"), {57344, 57344});
}

TEST_CASE("cast rounds a wide integer once") {
  // By way of f32, the first would become a tie.
  check_all_give(cast("i32", "bf16", "1077936129, -2147483648"), {0x1.02p30, -0x1p31});
  check_all_give(cast("u32", "f32", "4294967295, 16777217, 16777219"),
                 {0x1p32, 16777216, 16777220});
}

TEST_CASE("cast to an integer truncates and saturates, and NaN gives 0") {
  check_all_give(cast("f32", "i32", R"(-1.9, 3e9, "-inf", "nan")"), {-1, 0x1p31 - 1, -0x1p31, 0});
  check_all_give(cast("f32", "u32", "-1.9, 3e9, 5e9"), {0, 3e9, 0x1p32 - 1});
  check_all_give(cast("i32", "u8", "-1, 256"), {0, 255});
  check_all_give(cast("u32", "i16", "4294967295"), {32767});
  check_all_give(cast("f32", "bool", R"(-0.0, 0.1, "nan")"), {0, 1, 1});
}

TEST_CASE("a cast that truncates fails") {
  for (const char* to : {"f16", "bf16", "f8e4m3"})
    check_hazard(cast("f32", to, "1.9999"), "truncating");
  check_hazard(cast("i32", "f32", "16777219"), "truncating");
}

}  // namespace
}  // namespace vkdrift::test
