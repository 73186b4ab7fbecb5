#include "kernels/ops/reduce/reference.hpp"

#include <cmath>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/reduce/error_model.hpp"
#include "kernels/ops/reduce/geometry.hpp"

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
    merge({static_cast<std::uint32_t>(static_cast<std::int32_t>(term))});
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

/// Summarises each output's terms in parallel chunks.
template <typename Summary>
class ReduceReference : public Reference {
 public:
  using Finish = std::function<Expectation(const Summary&)>;

  ReduceReference(const Reduction& reduction, const ReferenceRequest& request, Finish finish)
      : geometry_(reduction, request.problem),
        finish_(std::move(finish)),
        chunks_(ceil_div(geometry_.length, chunk_size)),
        summaries_(geometry_.outputs * chunks_) {
    const Tensor& x = request.inputs.at("x");
    const DType arithmetic = reduction.arithmetic(x.dtype(), request.precision);
    const std::size_t grain = ceil_div(chunk_size, std::max<std::size_t>(geometry_.length, 1));
    request.pool.for_ranges(summaries_.size(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        summaries_[i] = summarise(x, arithmetic, i / chunks_, i % chunks_);
    });
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i) {
      Summary total;
      for (std::size_t chunk = 0; chunk < chunks_; ++chunk)
        total.merge(summaries_[(first + i) * chunks_ + chunk]);
      block[i] = finish_(total);
    }
  }

 private:
  static constexpr std::size_t chunk_size = 65536;

  [[nodiscard]] Summary summarise(const Tensor& x, DType arithmetic, std::size_t output,
                                  std::size_t chunk) const {
    const std::size_t start = chunk * chunk_size;
    const std::size_t stride = geometry_.rows.strides[0];
    Summary summary;
    geometry_.rows.for_each_run(
        output * geometry_.length + start, std::min(chunk_size, geometry_.length - start),
        [&](std::size_t done, std::size_t offset, std::size_t length) {
          for (std::size_t i = 0; i < length; ++i)
            summary.add(upcast(x.get(offset + i * stride), arithmetic), start + done + i);
        });
    return summary;
  }

  ReduceGeometry geometry_;
  Finish finish_;
  std::size_t chunks_;
  std::vector<Summary> summaries_;
};

}  // namespace

std::unique_ptr<Reference> make_reduce_reference(const Reduction& reduction,
                                                 const ReferenceRequest& request) {
  const auto make = [&]<typename Summary>(Summary, auto finish) -> std::unique_ptr<Reference> {
    return std::make_unique<ReduceReference<Summary>>(reduction, request, finish);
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
