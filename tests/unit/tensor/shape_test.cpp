#include "kernels/tensor/shape.hpp"

#include "kernels/tensor/strided_view.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE("shapes broadcast as in NumPy") {
  CHECK(broadcast({3, 1, 5}, {4, 1}) == Shape{3, 4, 5});
  CHECK(broadcast({}, {2}) == Shape{2});
  CHECK(broadcast({1}, {0, 0}) == Shape{0, 0});
  CHECK(!broadcast({2}, {3}));
  CHECK(!broadcast({2}, {0}));
}

TEST_CASE("limits on rank and size hold where the product overflows") {
  CHECK(!why_too_large({max_elements}));
  CHECK(why_too_large(Shape(9, 1)));
  CHECK(why_too_large({65536, 65536, 65536, 65536}));
  CHECK(why_too_large({0, 65536, 65536}));
}

TEST_CASE("views merge the axes that they can") {
  CHECK(broadcast_view({2, 3, 4}, {2, 3, 4}).extents == Shape{24});
  const StridedView rows = broadcast_view({3, 4}, {5, 2, 1, 3, 4});
  CHECK(rows.extents == Shape{12, 10});
  CHECK(rows.strides == Shape{1, 0});
}

TEST_CASE("a broadcast view agrees with coordinates, for every pattern of ones up to rank 8") {
  const Shape result{2, 3, 2, 1, 2, 3, 2, 2};
  std::size_t wrong = 0;
  for (unsigned pattern = 0; pattern < 256; ++pattern) {
    Shape operand = result;
    for (std::size_t axis = 0; axis < max_rank; ++axis) {
      if ((pattern >> axis & 1U) != 0) operand[axis] = 1;
    }
    const StridedView view = broadcast_view(operand, result);
    for (std::size_t position = 0; position < element_count(result); ++position) {
      const Shape coordinates = unravel(position, result);
      std::size_t offset = 0;
      for (std::size_t axis = 0; axis < max_rank; ++axis) {
        offset = offset * operand[axis] + coordinates[axis] % operand[axis];
      }
      wrong += view.offset(position) == offset ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a transposed view walks columns") {
  const StridedView view = transposed_view({2, 3}, {1, 0});
  Shape offsets;
  for (std::size_t i = 0; i < view.count(); ++i) offsets.push_back(view.offset(i));
  CHECK(offsets == Shape{0, 3, 1, 4, 2, 5});
}

}  // namespace
}  // namespace vkdrift::test
