#include "cmd/judge/wrong_places.hpp"
#include <functional>
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

/// In two halves that are merged, as in a parallel check.
std::string where(const Shape& shape, const std::function<bool(std::size_t)>& is_wrong) {
  std::array<WrongPlaces, 2> halves;
  const std::size_t count = element_count(shape);
  for (std::size_t i = 0; i < count; ++i) {
    if (is_wrong(i)) halves[2 * i / count].add(i, shape);
  }
  halves[0].merge(halves[1]);
  return halves[0].describe(shape);
}

TEST_CASE("wrong elements are described by the smallest simple region") {
  CHECK(where({9, 7}, [](auto) { return false; }) == "");
  CHECK(where({9, 7}, [](auto) { return true; }) == "everywhere");
  CHECK(where({9, 7}, [](auto i) { return i != 20; }) == "nearly everywhere");
  CHECK(where({9, 7}, [](auto i) { return i == 20; }) == "at [2, 6]");
  CHECK(where({9, 7}, [](auto i) { return i % 7 == 6; }) == "the last column");
  CHECK(where({9, 8}, [](auto i) { return i % 8 == 7; }) == "the last column");
  CHECK(where({9, 7}, [](auto i) { return i >= 56; }) == "the last row; from index 56 on");
  CHECK(where({3, 9, 7}, [](auto i) { return i / 63 == 1 && i % 7 < 2; }) ==
        "axis-0 slice 1, from column 0 to 1");
  CHECK(where({70001}, [](auto i) { return i >= 65536; }) == "from index 65536 on");
  CHECK(where({1001}, [](auto i) { return i % 4 == 3; }) == "every fourth element, lane 3");
  CHECK(where({16, 16}, [](auto i) { return i % 4 == 1; }) == "every fourth element, lane 1");
  CHECK(where({1001}, [](auto i) { return i % 4 >= 2 && i > 500; }) ==
        "lanes 2 and 3 of every four, from index 500 on");
  CHECK(where({1001}, [](auto i) { return i % 64 == 63; }) == "one in every 64 from index 63 on");
  CHECK(where({10007}, [](auto i) { return i * i % 101 < 5; }) == "scattered");
}

}  // namespace
}  // namespace vkdrift::test
