#include "kernels/ops/attention/geometry.hpp"

#include <cmath>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/attention/matrix.hpp"
#include "kernels/ops/attention/query_rounding.hpp"
#include "kernels/ops/attention/rescaling.hpp"
#include "kernels/ops/attention/weights.hpp"
#include "kernels/ops/matmul/geometry.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t block_keys = 64;
/// Partial sums are looked at after so many terms.
constexpr std::size_t dot_stride = 16;

AttentionFormats formats_of(const ReferenceRequest& request) {
  const Formats formats{matmul_arithmetic(request.problem, request.precision),
                        request.precision.storage};
  const auto factor_of = [&](const char* input) {
    const DType dtype = request.narrowest_format_of(input);
    const bool feeds_matrices = is_float(dtype) && size_of(dtype) == 2;
    return spacing_of(feeds_matrices ? dtype : formats.storage);
  };
  return {formats, factor_of("v"), factor_of("k"), request.admits_vulkan()};
}

Matrix squares_of(const Matrix& values) {
  Matrix squares(values.rows(), values.columns());
  squares.add_squares(values, 1);
  return squares;
}

/// Some rows of one group, with their scores for all keys.
class RowBlock {
 public:
  RowBlock(const AttentionGeometry& geometry, const AttentionFormats& formats,
           const NamedTensors& inputs, std::size_t first_row, std::size_t rows)
      : geometry_(geometry),
        formats_(formats),
        inputs_(inputs),
        first_row_(first_row),
        rows_(rows),
        first_key_(first_row / geometry.group_rows * geometry.keys) {}

  /// Also notes the results for which any q, k or v is not finite.
  void compute(Expectation* results, std::uint8_t* may_be_nan) {
    Matrix q(rows_, geometry_.dim);
    load("q", first_row_, rows_, geometry_.dim, [&](std::size_t i, std::size_t d, double value) {
      q[i][d] = value;
      rows_are_finite_[i] = rows_are_finite_[i] && std::isfinite(value);
    });
    const Matrix q_squares = squares_of(q);
    for (std::size_t key = 0; key < geometry_.keys; key += block_keys)
      score_tile(q, q_squares, key);
    std::vector<RowOfWeights> weighed;
    weighed.reserve(rows_);
    for (std::size_t i = 0; i < rows_; ++i)
      weighed.push_back(
          weigh({weights_[i], geometry_.keys}, {variances_[i], geometry_.keys}, formats_));
    const Matrix weight_squares = squares_of(weights_);
    QueryRounding rounding(q, geometry_.scale, formats_.queries, geometry_.v_dim);
    Rescaling rescaling(weights_, geometry_.keys, geometry_.v_dim);
    for (std::size_t key = 0; key < geometry_.keys; key += block_keys)
      sum_tile(weight_squares, key, rounding, rescaling);

    for (std::size_t i = 0; i < rows_; ++i) {
      for (std::size_t d = 0; d < geometry_.v_dim; ++d) {
        *results++ = expect(weighed[i], rounding, rescaling, i, d);
        *may_be_nan++ = rows_are_finite_[i] && keys_are_finite_ && columns_are_finite_[d] ? 0 : 1;
      }
    }
  }

 private:
  void load(const char* name, std::size_t first, std::size_t rows, std::size_t width,
            const auto& take) const {
    const Tensor& tensor = inputs_.at(name);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t d = 0; d < width; ++d)
        take(i, d, upcast(tensor.get((first + i) * width + d), DType::f32));
    }
  }

  /// A column for each key.
  Matrix load_keys(std::size_t first, std::size_t count) {
    Matrix k(geometry_.dim, block_keys);
    load("k", first_key_ + first, count, geometry_.dim,
         [&](std::size_t j, std::size_t d, double value) {
           k[d][j] = value;
           keys_are_finite_ = keys_are_finite_ && std::isfinite(value);
         });
    return k;
  }

  void score_tile(const Matrix& q, const Matrix& q_squares, std::size_t first) {
    const std::size_t count = std::min(block_keys, geometry_.keys - first);
    const Matrix k = load_keys(first, count);
    Matrix dots(rows_, block_keys);
    Matrix partial_squares = dots;
    Matrix squares = dots;
    for (std::size_t d = 0; d < geometry_.dim; d += dot_stride) {
      const std::size_t terms = std::min(dot_stride, geometry_.dim - d);
      dots.add_product(q, d, k, d, terms);
      partial_squares.add_squares(dots, static_cast<double>(terms));
    }
    squares.add_product(q_squares, 0, squares_of(k), 0, geometry_.dim);
    const Tensor* mask = geometry_.has_mask ? &inputs_.at("mask") : nullptr;
    for (std::size_t i = 0; i < rows_; ++i) {
      const std::size_t visible = geometry_.visible(first_row_ + i);
      const std::size_t mask_start = geometry_.mask_place(first_row_ + i, 0);
      for (std::size_t j = 0; j < count; ++j) {
        double added =
            mask != nullptr ? mask->get(mask_start + (first + j) * geometry_.mask_strides[3]) : 0;
        if (geometry_.mask_keeps) added = added != 0 ? 0 : -HUGE_VAL;
        rows_are_finite_[i] = rows_are_finite_[i] && added < HUGE_VAL;
        const SumTrace dot{.sum = dots[i][j],
                           .squares = squares[i][j],
                           .partial_squares = partial_squares[i][j],
                           .terms = static_cast<std::uint32_t>(geometry_.dim)};
        const bool is_seen = first + j < visible && added != -HUGE_VAL;
        weights_[i][first + j] = is_seen ? dot.sum * geometry_.scale + added : -HUGE_VAL;
        variances_[i][first + j] = variance_of_score(dot, added);
      }
    }
  }

  /// The query, the products and the sum round, then the scale up to three times, the mask, and
  /// the store.
  [[nodiscard]] double variance_of_score(const SumTrace& dot, double added) const {
    const double epsilon = spacing_of(formats_.formats.arithmetic).epsilon;
    const double kept = spacing_of(formats_.formats.storage).epsilon;
    const double scale = geometry_.scale;
    const double plain = dot.sum * scale;
    const double masked = plain + added;
    const double of_dot = (dot.worst_partial_squares() + 2 * dot.squares) * scale * scale;
    const double query_step = formats_.queries.epsilon * scale;
    return (query_step * query_step * dot.squares +
            epsilon * epsilon * (of_dot + 3 * plain * plain + masked * masked) +
            kept * kept * (plain * plain + (added != 0 ? masked * masked : 0))) /
           16;
  }

  /// A value that is not finite counts only where it has weight.
  void sum_tile(const Matrix& weight_squares, std::size_t first, QueryRounding& rounding,
                Rescaling& rescaling) {
    const std::size_t count = std::min(block_keys, geometry_.keys - first);
    Matrix v(block_keys, geometry_.v_dim);
    load("v", first_key_ + first, count, geometry_.v_dim,
         [&](std::size_t j, std::size_t d, double value) {
           if (std::isfinite(value)) {
             v[j][d] = value;
             largest_[d] = std::max(largest_[d], std::abs(value));
             return;
           }
           columns_are_finite_[d] = false;
           for (std::size_t i = 0; i < rows_; ++i)
             sums_[i][d] += weights_[i][first + j] > 0 ? value : 0;
         });
    const Matrix v_squares = squares_of(v);
    sums_.add_product(weights_, first, v, 0, count);
    partial_squares_.add_squares(sums_, static_cast<double>(count));
    squares_.add_product(weight_squares, first, v_squares, 0, count);
    spread_.add_product(variances_, first, v_squares, 0, count);
    rescaling.add_values(v, first, count);
    if (rounding.changes_scores())
      rounding.add_keys(load_keys(first, count), v, weights_, first, count);
  }

  /// See docs/accuracy.md.
  [[nodiscard]] Expectation expect(const RowOfWeights& row, const QueryRounding& rounding,
                                   const Rescaling& rescaling, std::size_t i, std::size_t d) const {
    const double value = sums_[i][d];
    if (!std::isfinite(value) || row.terms == 0) return {value};
    const auto terms = static_cast<double>(row.terms);
    // Rescaling rounds each partial sum once more. Hidden keys add nothing, and round nothing.
    const SumTrace trace{
        .sum = value,
        .magnitude = std::sqrt(terms * squares_[i][d]),
        .squares = squares_[i][d],
        .partial_squares = 2 * std::min(partial_squares_[i][d], terms * terms * squares_[i][d]),
        .running = value,
        .terms = static_cast<std::uint32_t>(row.terms),
        .is_biased = row.is_biased};
    const Formats& formats = formats_.formats;
    const bool is_narrow = formats_.weights.epsilon > f32_format.epsilon;
    const Expectation sum =
        expect_of_sum(trace, formats, is_narrow ? Terms::narrow_products : Terms::products);
    const double deviation = std::sqrt(spread_[i][d]) + std::abs(value) * std::sqrt(row.variance);
    const double error = sum.bound + deviations_in_bound * deviation +
                         rounding.effect_on(value, i, d) +
                         rescaling_error(formats_) * rescaling.effect_on(value, i, d) +
                         (row.common_error + formats_.weights.epsilon / 2) * std::abs(value) +
                         row.lost * (largest_[d] + std::abs(value)) +
                         (trace.magnitude > 0 ? std::sqrt(terms) + 5 : 0) *
                             spacing_of(formats.arithmetic).smallest_subnormal();
    return {.value = value,
            .bound = error + formats.storage_error(value, error),
            .flush_slack = sum.flush_slack,
            .lost_terms_error =
                row.terms >= 16
                    ? std::sqrt(std::max(trace.squares - value * value * row.squares, 0.0) / 16)
                    : 0};
  }

  const AttentionGeometry& geometry_;
  const AttentionFormats& formats_;
  const NamedTensors& inputs_;
  std::size_t first_row_;
  std::size_t rows_;
  std::size_t first_key_;
  Matrix weights_{rows_, geometry_.keys};  ///< at first the scores
  Matrix variances_ = weights_;
  Matrix sums_{rows_, geometry_.v_dim};
  Matrix squares_ = sums_;
  Matrix partial_squares_ = sums_;
  Matrix spread_ = sums_;  ///< the variance that the weights give a sum
  std::vector<double> largest_ = std::vector<double>(geometry_.v_dim);
  std::vector<bool> rows_are_finite_ = std::vector<bool>(rows_, true);
  std::vector<bool> columns_are_finite_ = std::vector<bool>(geometry_.v_dim, true);
  bool keys_are_finite_ = true;
};

class AttentionReference : public Reference {
 public:
  explicit AttentionReference(const ReferenceRequest& request)
      : expectations_(request.problem.output().count()), may_be_nan_(expectations_.size()) {
    if (expectations_.empty()) return;
    const AttentionGeometry geometry(request.problem);
    const AttentionFormats formats = formats_of(request);
    // So that a block's scores take a few megabytes, or those of four rows.
    constexpr std::size_t most_scores = 1 << 18;
    const std::size_t rows = std::clamp<std::size_t>(most_scores / (geometry.keys + 1) + 1, 4, 64);
    const std::size_t blocks = ceil_div(geometry.group_rows, rows);
    request.pool.for_each(geometry.groups * blocks, 1, [&](std::size_t index) {
      const std::size_t within = index % blocks * rows;
      const std::size_t first = index / blocks * geometry.group_rows + within;
      RowBlock(geometry, formats, request.inputs, first,
               std::min(rows, geometry.group_rows - within))
          .compute(&expectations_[first * geometry.v_dim], &may_be_nan_[first * geometry.v_dim]);
    });
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    std::copy_n(&expectations_[first], block.size(), block.begin());
  }

  /// A kernel may skip a hidden key, or give it the weight 0, which makes NaN of an infinity.
  [[nodiscard]] std::vector<Alternative> alternatives(std::size_t index) const override {
    if (may_be_nan_[index] == 0) return {};
    return {{.expectation = {NAN}}};
  }

 private:
  std::vector<Expectation> expectations_;
  std::vector<std::uint8_t> may_be_nan_;
};

}  // namespace

std::unique_ptr<Reference> make_attention_reference(const ReferenceRequest& request) {
  return std::make_unique<AttentionReference>(request);
}

}  // namespace vkdrift
