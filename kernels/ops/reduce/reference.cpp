#include "kernels/ops/reduce/geometry.hpp"

#include <cmath>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/reduce/error_model.hpp"

namespace vkdrift {
namespace {

// Each summary takes terms in order with add(), and a later summary with merge().

struct Sum {
  double sum = 0;
  double magnitude = 0;

  void add(double term, std::size_t /*position*/) { merge({term, std::abs(term)}); }
  void merge(const Sum& later) {
    sum += later.sum;
    magnitude += later.magnitude;
  }
};

/// With an exponent of its own, since a long product can leave even f64's range on the way.
struct Product {
  double fraction = 1;
  double exponent = 0;

  void add(double term, std::size_t /*position*/) { merge({term, 0}); }
  void merge(const Product& later) {
    int shift = 0;
    fraction = std::frexp(fraction * later.fraction, &shift);
    exponent += later.exponent + (std::isfinite(fraction) ? shift : 0);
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
  const ErrorModel model(
      {.arithmetic = reduction.arithmetic(request.inputs.at("x").dtype(), request.precision),
       .storage = request.precision.storage},
      ReduceGeometry(reduction, request.problem).length);
  if (multiplies) {
    return make(Product{}, [model](const Product& all) { return model.product(all.value()); });
  }
  return make(Sum{}, [model, divides = reduction.divides](const Sum& all) {
    return divides ? model.mean(all.sum, all.magnitude) : model.sum(all.sum, all.magnitude);
  });
}

}  // namespace vkdrift
