#include "kernels/ops/matmul/geometry.hpp"

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/bounds.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t tile_side = 32;

using TileRow = std::array<double, tile_side>;
using Tile = std::array<TileRow, tile_side>;

/// A tile of results, with what their bounds need.
struct Sums {
  Tile values{};
  Tile magnitudes{};
};

class MatmulReference : public Reference {
 public:
  explicit MatmulReference(const ReferenceRequest& request)
      : geometry_(request.problem),
        formats_{.arithmetic = matmul_arithmetic(request.problem, request.precision),
                 .storage = request.precision.storage},
        inputs_(request.inputs),
        expectations_(geometry_.outputs()) {
    const std::size_t rows = ceil_div(geometry_.m, tile_side);
    const std::size_t columns = ceil_div(geometry_.n, tile_side);
    request.pool.for_ranges(
        geometry_.batches() * rows * columns, 1, [&](std::size_t index, std::size_t /*end*/) {
          compute_tile(index / columns / rows, index / columns % rows * tile_side,
                       index % columns * tile_side);
        });
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    std::copy_n(&expectations_[first], block.size(), block.begin());
  }

 private:
  void load(const char* name, const MatrixView& view, std::size_t offset, std::size_t rows,
            std::size_t columns, Tile& values) const {
    const Tensor& tensor = inputs_.at(name);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) {
        values[i][j] = upcast(tensor.get(offset + i * view.row_stride + j * view.column_stride),
                              formats_.arithmetic);
      }
    }
  }

  static double wrapped(double sum, double a, double b) {
    const auto whole = [](double value) {
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
    };
    return static_cast<std::int32_t>(whole(sum) + whole(a) * whole(b));
  }

  void accumulate(const Tile& a, const Tile& b, std::size_t rows, std::size_t terms,
                  Sums& sums) const {
    for (std::size_t i = 0; i < rows; ++i) {
      TileRow values = sums.values[i];
      TileRow magnitudes = sums.magnitudes[i];
      for (std::size_t k = 0; k < terms; ++k) {
        const double factor = a[i][k];

        if (formats_.arithmetic == DType::i32) {
          for (std::size_t j = 0; j < tile_side; ++j)
            values[j] = wrapped(values[j], factor, b[k][j]);
          continue;
        }
        for (std::size_t j = 0; j < tile_side; ++j) {
          values[j] += factor * b[k][j];
          magnitudes[j] += std::abs(factor * b[k][j]);
        }
      }
      sums.values[i] = values;
      sums.magnitudes[i] = magnitudes;
    }
  }

  void compute_tile(std::size_t batch, std::size_t row, std::size_t column) {
    const std::size_t rows = std::min(tile_side, geometry_.m - row);
    const std::size_t columns = std::min(tile_side, geometry_.n - column);
    Sums sums;
    Tile a{};
    Tile b{};
    for (std::size_t k = 0; k < geometry_.k; k += tile_side) {
      const std::size_t terms = std::min(tile_side, geometry_.k - k);
      load("a", geometry_.a, geometry_.a.offset(batch, row, k), rows, terms, a);
      load("b", geometry_.b, geometry_.b.offset(batch, k, column), terms, columns, b);
      accumulate(a, b, rows, terms, sums);
    }
    Tile bias{};
    if (geometry_.has_bias)
      load("bias", geometry_.bias, geometry_.bias.offset(batch, row, column), rows, columns, bias);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) {
        expectations_[(batch * geometry_.m + row + i) * geometry_.n + column + j] =
            expect(sums, i, j, bias[i][j]);
      }
    }
  }

  [[nodiscard]] double activate(double value) const {
    if (geometry_.activation == Activation::none || std::isnan(value)) return value;
    return std::clamp(value, 0.0, geometry_.activation == Activation::relu ? HUGE_VAL : 6.0);
  }

  /// See docs/accuracy.md.
  [[nodiscard]] Expectation expect(const Sums& sums, std::size_t i, std::size_t j,
                                   double bias) const {
    if (formats_.arithmetic == DType::i32)
      return {.value = activate(wrapped(sums.values[i][j], bias, 1))};
    const double sum = sums.values[i][j] + bias;
    const double value = activate(sum);
    if (!std::isfinite(sum)) return {.value = value};
    const auto terms = static_cast<double>(geometry_.k);
    const double magnitude = sums.magnitudes[i][j] + std::abs(bias);
    const double roundings = std::min(terms, std::sqrt(terms) + 4) + (geometry_.has_bias ? 1 : 0);
    const double underflows =
        magnitude == 0 ? 0 : (formats_.arithmetic == DType::f16 ? roundings : terms);
    const double before = formats_.addition_error(roundings, magnitude) +
                          underflows * spacing_of(formats_.arithmetic).smallest_subnormal();
    const double error = std::max(activate(sum + before) - value, value - activate(sum - before));
    return {.value = value,
            .bound = error + formats_.storage_error(value, error),
            .flush_slack = formats_.sum_flush_slack(terms + 1, magnitude)};
  }

  MatmulGeometry geometry_;
  Formats formats_;
  const NamedTensors& inputs_;
  std::vector<Expectation> expectations_;
};

}  // namespace

std::unique_ptr<Reference> make_matmul_reference(const ReferenceRequest& request) {
  return std::make_unique<MatmulReference>(request);
}

}  // namespace vkdrift
