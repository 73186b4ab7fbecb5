#include "kernels/ops/attention/matrix.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/attention/matrix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Four rows by one vector at a time.
void add_matrix_product(Matrix& sums, const Matrix& a, std::size_t a_first, const double* b,
                        std::size_t terms) {
  const hn::CappedTag<double, Matrix::block_columns> tag;
  const std::size_t width = sums.columns();
  const std::size_t pitch = a.columns();
  for (std::size_t row = 0; row < sums.rows(); row += Matrix::block_rows) {
    const double* factors = a[row] + a_first;
    for (std::size_t column = 0; column < width; column += hn::Lanes(tag)) {
      double* place = sums[row] + column;
      auto first = hn::LoadU(tag, place);
      auto second = hn::LoadU(tag, place + width);
      auto third = hn::LoadU(tag, place + 2 * width);
      auto fourth = hn::LoadU(tag, place + 3 * width);
      for (std::size_t k = 0; k < terms; ++k) {
        const auto others = hn::LoadU(tag, b + k * width + column);
        first = hn::MulAdd(hn::Set(tag, factors[k]), others, first);
        second = hn::MulAdd(hn::Set(tag, factors[pitch + k]), others, second);
        third = hn::MulAdd(hn::Set(tag, factors[2 * pitch + k]), others, third);
        fourth = hn::MulAdd(hn::Set(tag, factors[3 * pitch + k]), others, fourth);
      }
      hn::StoreU(first, tag, place);
      hn::StoreU(second, tag, place + width);
      hn::StoreU(third, tag, place + 2 * width);
      hn::StoreU(fourth, tag, place + 3 * width);
    }
  }
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(add_matrix_product);

void Matrix::add_squares(const Matrix& other, double weight) {
  for (std::size_t i = 0; i < values_.size(); ++i)
    values_[i] += weight * other.values_[i] * other.values_[i];
}

void Matrix::add_product(const Matrix& a, std::size_t a_first, const Matrix& b, std::size_t b_first,
                         std::size_t terms) {
  HWY_DYNAMIC_DISPATCH(add_matrix_product)(*this, a, a_first, b[b_first], terms);
}

}  // namespace vkdrift
#endif
