#include "kernels/ops/matmul/product.hpp"

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/bounds.hpp"
#include "kernels/ops/sums.hpp"
#include "kernels/tensor/quantised.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t tile_side = 32;

using TileRow = std::array<double, tile_side>;
using Tile = std::array<TileRow, tile_side>;

constexpr std::size_t lane_count = 8;

/// A row of a tile of results: a SumTrace for each, laid out for vectors.
struct RowOfSums {
  TileRow values{};
  TileRow magnitudes{};
  TileRow squares{};
  TileRow partial_squares{};
  TileRow running{};
  TileRow running_from_bias{};
  TileRow raised_squares{};
  std::array<TileRow, lane_count> lanes{};
  std::array<bool, tile_side> is_biased{};

  [[nodiscard]] SumTrace trace(std::size_t j, std::size_t terms) const {
    return {values[j],          magnitudes[j], squares[j],
            partial_squares[j], running[j],    static_cast<std::uint32_t>(terms),
            is_biased[j]};
  }
};

/// Of roundings that are independent of the others.
void add_deviation(double deviation, Expectation& want) {
  if (deviation == 0) return;
  const double joint = std::hypot(want.deviation, deviation);
  want.bound += deviations_in_bound * (joint - want.deviation);
  want.deviation = joint;
}

class ProductReference : public Reference {
 public:
  ProductReference(Product product, ThreadPool& pool)
      : product_(std::move(product)),
        formats_(product_.formats),
        expectations_(product_.batches * product_.m * product_.n) {
    const std::size_t rows = ceil_div(product_.m, tile_side);
    const std::size_t columns = ceil_div(product_.n, tile_side);
    pool.for_ranges(product_.batches * rows * columns, 1,
                    [&](std::size_t index, std::size_t /*end*/) {
                      compute_tile(index / columns / rows, index / columns % rows * tile_side,
                                   index % columns * tile_side);
                    });
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    std::copy_n(&expectations_[first], block.size(), block.begin());
  }

 private:
  void load(const Product::Reader& read, std::size_t batch, std::array<std::size_t, 2> corner,
            std::array<std::size_t, 2> extents, Tile& values) const {
    for (std::size_t i = 0; i < extents[0]; ++i) {
      const auto run = std::span(values[i]).first(extents[1]);
      read(batch, corner[0] + i, corner[1], run);
      for (double& value : run) value = upcast(value, formats_.arithmetic);
    }
  }

  static double wrapped(double sum, double a, double b) {
    const auto whole = [](double value) {
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
    };
    return static_cast<std::int32_t>(whole(sum) + whole(a) * whole(b));
  }

  /// Adds the terms from `first` on.
  void accumulate(const TileRow& a, const Tile& b, std::size_t first, std::size_t terms,
                  RowOfSums& target) const {
    // A copy, which nothing else can point into.
    RowOfSums sums = target;
    const Rounding rounded(formats_.arithmetic);
    for (std::size_t k = 0; k < terms; ++k) {
      const double factor = a[k];
      if (formats_.arithmetic == DType::i32) {
        for (std::size_t j = 0; j < tile_side; ++j)
          sums.values[j] = wrapped(sums.values[j], factor, b[k][j]);
        continue;
      }
      for (std::size_t j = 0; j < tile_side; ++j) {
        const double term = factor * b[k][j];
        sums.values[j] += term;
        sums.magnitudes[j] += std::abs(term);
        sums.squares[j] += term * term;
        sums.running[j] = rounded(sums.running[j] + term);
        sums.lanes[k % lane_count][j] += term;
      }
      for (std::size_t j = 0; product_.bias && j < tile_side; ++j)
        sums.running_from_bias[j] = rounded(sums.running_from_bias[j] + factor * b[k][j]);
    }
    for (std::size_t j = 0; j < tile_side; ++j) {
      sums.partial_squares[j] += static_cast<double>(terms) * sums.values[j] * sums.values[j];
      SumTrace trace = sums.trace(j, first + terms);
      trace.look_for_bias(formats_.arithmetic);
      sums.is_biased[j] = trace.is_biased;
    }
    target = sums;
  }

  /// A kernel may sum a block's codes as they are stored, up to 15, and then take off 8 times the
  /// sum of a. This adds the squared partial sums of both.
  static void add_raised_block(const TileRow& a, const TileRow& scales, RowOfSums& sums) {
    static_assert(tile_side == quantised_block_length);
    SumTrace trace;
    for (const double factor : a) trace.add(factor, DType::f32);
    for (std::size_t j = 0; j < tile_side; ++j)
      sums.raised_squares[j] +=
          (15 * 15 + 8 * 8) * scales[j] * scales[j] * trace.worst_partial_squares();
  }

  void compute_tile(std::size_t batch, std::size_t row, std::size_t column) {
    const std::size_t rows = std::min(tile_side, product_.m - row);
    const std::size_t columns = std::min(tile_side, product_.n - column);
    std::vector<RowOfSums> sums(rows);
    Tile bias{};
    if (product_.bias) load(product_.bias, batch, {row, column}, {rows, columns}, bias);
    for (std::size_t i = 0; i < rows; ++i) sums[i].running_from_bias = bias[i];
    Tile a{};
    Tile b{};
    for (std::size_t k = 0; k < product_.k; k += tile_side) {
      const std::size_t terms = std::min(tile_side, product_.k - k);
      load(product_.a, batch, {row, k}, {rows, terms}, a);
      load(product_.b, batch, {k, column}, {terms, columns}, b);
      for (std::size_t i = 0; i < rows; ++i) accumulate(a[i], b, k, terms, sums[i]);
      if (!product_.scales) continue;
      load(product_.scales, batch, {k, column}, {1, columns}, b);
      for (std::size_t i = 0; i < rows; ++i) add_raised_block(a[i], b[0], sums[i]);
    }
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) {
        expectations_[product_.place(batch, row + i, column + j)] = expect(sums[i], j, bias[i][j]);
      }
    }
  }

  [[nodiscard]] double activate(double value) const {
    if (product_.activation == Activation::none || std::isnan(value)) return value;
    return std::clamp(value, 0.0, product_.activation == Activation::relu ? HUGE_VAL : 6.0);
  }

  /// Equal weights round alike, which a share of the sum covers.
  void add_factor_roundings(const SumTrace& trace, Expectation& want) const {
    const double epsilon = spacing_of(formats_.storage).epsilon;
    want.bound += epsilon / 2 * std::abs(trace.sum);
    add_deviation(epsilon / 4 * std::sqrt(trace.squares), want);
  }

  /// See docs/accuracy.md.
  [[nodiscard]] Expectation expect(const RowOfSums& sums, std::size_t j, double bias) const {
    if (formats_.arithmetic == DType::i32)
      return {.value = activate(wrapped(sums.values[j], bias, 1))};
    const double sum = sums.values[j] + bias;
    const double value = activate(sum);
    if (!std::isfinite(sum)) return {.value = value};

    SumTrace trace = sums.trace(j, product_.k);
    std::array<double, lane_count> lanes{};
    for (std::size_t lane = 0; lane < lane_count; ++lane) lanes[lane] = sums.lanes[lane][j];
    trace.add_lanes(lanes);
    if (product_.bias) {
      // A kernel may start from the bias, and then every partial sum holds it.
      trace.partial_squares = std::pow(
          std::sqrt(trace.worst_partial_squares()) + std::abs(bias) * std::sqrt(trace.terms), 2);
      trace.magnitude += std::abs(bias);
      ++trace.terms;
    }
    Expectation plain = expect_of_sum(trace, formats_, product_.terms);
    if (product_.bias) {
      trace.running = sums.running_from_bias[j] - bias;
      trace.look_for_bias(formats_.arithmetic);
      plain = for_either_running_sum(expect_of_sum(trace, formats_, product_.terms),
                                     plain.running_error);
    }

    if (product_.rounds_factors) add_factor_roundings(trace, plain);
    add_deviation(spacing_of(formats_.arithmetic).epsilon / 4 * std::sqrt(sums.raised_squares[j]),
                  plain);

    const auto terms = static_cast<double>(product_.k);
    const double underflows = formats_.arithmetic == DType::f16
                                  ? std::min<double>(trace.terms, std::sqrt(terms) + 5)
                                  : terms;
    const double before = plain.bound + (trace.magnitude == 0 ? 0 : underflows) *
                                            spacing_of(formats_.arithmetic).smallest_subnormal();
    const double error = std::max(activate(sum + before) - value, value - activate(sum - before));
    const bool is_clipped =
        activate(sum + before) != sum + before || activate(sum - before) != sum - before;
    const bool has_activation = product_.activation != Activation::none;
    return {
        .value = value,
        .bound = error + formats_.storage_error(value, error),
        .flush_slack = formats_.sum_flush_slack(terms + 1, trace.magnitude),
        .deviation = is_clipped ? 0 : plain.deviation,
        .running_error =
            has_activation ? activate(sum + plain.running_error) - value : plain.running_error,
        .lost_terms_error = product_.bias && !has_activation && product_.k >= 16
                                ? std::max(std::abs(trace.sum) / 16, std::sqrt(trace.squares / 16))
                                : 0};
  }

  Product product_;
  Formats formats_;
  std::vector<Expectation> expectations_;
};

}  // namespace

Expectation for_either_running_sum(Expectation want, double other) {
  if (std::abs(want.running_error) <= want.bound) {
    want.running_error = other;
  } else if (std::abs(other) > want.bound) {
    want.bound += std::abs(other - want.running_error) / 2;
    want.running_error = (other + want.running_error) / 2;
  }
  return want;
}

Terms terms_of_products(DType a, DType b) {
  const auto is_narrow = [](DType dtype) { return size_of(dtype) < 4 || is_quantised(dtype); };
  return is_narrow(a) && is_narrow(b) ? Terms::narrow_products : Terms::products;
}

std::unique_ptr<Reference> make_product_reference(Product product, ThreadPool& pool) {
  return std::make_unique<ProductReference>(std::move(product), pool);
}

}  // namespace vkdrift
