#include "kernels/ops/reduce/geometry.hpp"

#include <bit>
#include <cmath>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/reduce/error_model.hpp"
#include "kernels/tensor/variety.hpp"

namespace vkdrift {
namespace {

// Each summary takes terms in order with add(), and a later summary with merge().

/// With an exponent of its own, since a long product can leave even f64's range on the way.
struct Product {
  double fraction = 1;
  double exponent = 0;
  double distances = 0;  ///< the squared ones of the factors' sizes from 1
  Variety variety;

  void add(double term, std::size_t /*position*/) {
    multiply(term);
    distances += (std::abs(term) - 1) * (std::abs(term) - 1);
    variety.add(term);
  }
  void merge(const Product& later) {
    multiply(later.fraction);
    exponent += later.exponent;
    distances += later.distances;
    variety.merge(later.variety);
  }
  void multiply(double factor) {
    int shift = 0;
    fraction = std::frexp(fraction * factor, &shift);
    exponent += std::isfinite(fraction) ? shift : 0;
  }
  [[nodiscard]] double value() const {
    return std::ldexp(fraction, static_cast<int>(std::clamp(exponent, -500.0, 500.0)));
  }
};

template <bool multiplies>
struct Wrapping {
  std::uint32_t bits = multiplies ? 1 : 0;

  void add(double term, std::size_t /*position*/) {
    merge({static_cast<std::uint32_t>(static_cast<std::int64_t>(term))});
  }
  void merge(const Wrapping& later) { bits = multiplies ? bits * later.bits : bits + later.bits; }
};

template <bool smallest>
struct Extremum {
  double best = NAN;  ///< of the terms that are not NaN
  std::size_t position = 0;
  bool has_nan = false;
  bool has_zero = false;
  bool has_nonzero = false;

  void add(double term, std::size_t at) {
    merge({term, at, std::isnan(term), term == 0, term != 0});
  }
  void merge(const Extremum& later) {
    const bool better = smallest ? later.best < best : later.best > best;
    if (better || (std::isnan(best) && !std::isnan(later.best))) {
      best = later.best;
      position = later.position;
    }
    has_nan = has_nan || later.has_nan;
    has_zero = has_zero || later.has_zero;
    has_nonzero = has_nonzero || later.has_nonzero;
  }

  [[nodiscard]] double result(Fold fold, DType output) const {
    if (fold == Fold::position) return static_cast<double>(position);
    if (output == DType::boolean) return (smallest ? !has_zero : has_nonzero) ? 1 : 0;
    if (has_nan) return NAN;
    if (!std::isnan(best)) return best;
    if (output == DType::i32) return smallest ? INT32_MAX : INT32_MIN;
    return smallest ? HUGE_VAL : -HUGE_VAL;
  }
};

constexpr std::size_t chunk_size = 65536;

/// Summarises each output's terms in parallel chunks.
template <typename Summary>
std::unique_ptr<Reference> summarising(const Reduction& reduction, const ReferenceRequest& request,
                                       std::function<Expectation(const Summary&)> finish) {
  const ReduceGeometry geometry(reduction, request.problem);
  const Tensor& x = request.inputs.at("x");
  const DType arithmetic = reduction.arithmetic(x.dtype(), request.precision);
  const std::size_t chunks = ceil_div(geometry.length, chunk_size);
  const std::size_t stride = geometry.rows.strides[0];
  const std::size_t grain = ceil_div(chunk_size, std::max<std::size_t>(geometry.length, 1));
  std::vector<Summary> summaries(geometry.outputs * chunks);
  request.pool.for_each(summaries.size(), grain, [&](std::size_t index) {
    const std::size_t start = index % chunks * chunk_size;
    Summary summary;
    geometry.rows.for_each_run(
        index / chunks * geometry.length + start, std::min(chunk_size, geometry.length - start),
        [&](std::size_t done, std::size_t offset, std::size_t length) {
          for (std::size_t i = 0; i < length; ++i)
            summary.add(upcast(x.get(offset + i * stride), arithmetic), start + done + i);
        });
    summaries[index] = summary;
  });
  return reference_by_element(
      [chunks, finish = std::move(finish), summaries = std::move(summaries)](std::size_t i) {
        Summary total;
        for (const Summary& chunk : std::span(summaries).subspan(i * chunks, chunks))
          total.merge(chunk);
        return finish(total);
      });
}

/// A running sum cannot be split, so each output is one task.
std::unique_ptr<Reference> tracing_sums(const Reduction& reduction, const ReferenceRequest& request,
                                        const ErrorModel& model) {
  const ReduceGeometry geometry(reduction, request.problem);
  const Tensor& x = request.inputs.at("x");
  const DType arithmetic = reduction.arithmetic(x.dtype(), request.precision);
  const std::size_t stride = geometry.rows.strides[0];
  const std::size_t lanes = std::clamp<std::size_t>(std::bit_floor(geometry.length / 4), 1, 1024);
  std::vector<Expectation> sums(geometry.outputs);
  request.pool.for_ranges(
      sums.size(), ceil_div(chunk_size, geometry.length + 1),
      [&](std::size_t begin, std::size_t end) {
        std::vector<double> totals;
        for (std::size_t output = begin; output < end; ++output) {
          SumTrace trace;
          totals.assign(lanes, 0);
          geometry.rows.for_each_run(output * geometry.length, geometry.length,
                                     [&](std::size_t done, std::size_t offset, std::size_t length) {
                                       for (std::size_t i = 0; i < length; ++i) {
                                         const double term = x.get(offset + i * stride);
                                         trace.add(term, arithmetic);
                                         totals[(done + i) & (lanes - 1)] += term;
                                       }
                                     });
          trace.add_lanes(totals);
          sums[output] = reduction.divides ? model.mean(trace) : model.sum(trace);
        }
      });
  return reference_by_element([sums = std::move(sums)](std::size_t i) { return sums[i]; });
}

}  // namespace

std::unique_ptr<Reference> make_reduce_reference(const Reduction& reduction,
                                                 const ReferenceRequest& request) {
  const auto make = [&]<typename Summary>(Summary, auto finish) {
    return summarising<Summary>(reduction, request, finish);
  };
  const DType output = request.problem.output().dtype;
  if (reduction.selects()) {
    const auto finish = [fold = reduction.fold, output](const auto& all) {
      return Expectation{all.result(fold, output)};
    };
    return reduction.smallest ? make(Extremum<true>{}, finish) : make(Extremum<false>{}, finish);
  }
  const bool multiplies = reduction.fold == Fold::product;
  if (output == DType::i32) {
    const auto finish = [](const auto& all) {
      return Expectation{static_cast<double>(static_cast<std::int32_t>(all.bits))};
    };
    return multiplies ? make(Wrapping<true>{}, finish) : make(Wrapping<false>{}, finish);
  }
  const Formats formats{
      .arithmetic = reduction.arithmetic(request.inputs.at("x").dtype(), request.precision),
      .storage = request.precision.storage};
  const std::size_t length = ReduceGeometry(reduction, request.problem).length;
  const ErrorModel model(formats, length);
  if (!multiplies) return tracing_sums(reduction, request, model);
  const double least_distances =
      16 * spacing_of(formats.arithmetic).epsilon * static_cast<double>(length);
  return make(Product{}, [=](const Product& all) {
    Expectation product = model.product(
        all.value(), all.variety.count() > Variety::most / 2 && all.distances > least_distances);
    if (length >= 16) product.lost_terms_error = product.value * std::sqrt(all.distances / 16);
    return product;
  });
}

}  // namespace vkdrift
