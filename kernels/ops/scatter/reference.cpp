#include "kernels/ops/scatter/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kernels/ops/bounds.hpp"
#include "kernels/ops/scatter/geometry.hpp"

namespace vkdrift {
namespace {

class ScatterReference : public Reference {
 public:
  explicit ScatterReference(const ReferenceRequest& request)
      : geometry_(request.problem),
        formats_{.arithmetic = scatter_arithmetic(request.problem, request.precision),
                 .storage = request.precision.storage},
        totals_(geometry_.outputs) {
    if (geometry_.has_default) {
      fallback_ = upcast(request.inputs.at("default").get(0), formats_.arithmetic);
    }
    const auto* indices = request.inputs.at("indices").data<std::int32_t>();
    const Tensor& values = request.inputs.at(geometry_.values_name);
    for (std::size_t update = 0; update < geometry_.updates; ++update) {
      const std::size_t first = geometry_.slot_of(indices, update) * geometry_.slice_size;
      for (std::size_t element = 0; element < geometry_.slice_size; ++element) {
        add(totals_[first + element], values.get(geometry_.value_offset(update, element)));
      }
    }
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i) block[i] = expect(totals_[first + i]);
  }

 private:
  struct Total {
    double sum = 0;
    double magnitude = 0;
    double terms = 0;
  };

  void add(Total& total, double value) const {
    value = upcast(value, formats_.arithmetic);
    total.sum += value;
    total.magnitude += std::abs(value);
    total.terms += 1;
    if (formats_.arithmetic == DType::i32) {
      total.sum = static_cast<std::int32_t>(static_cast<std::int64_t>(total.sum));
    }
  }

  [[nodiscard]] Expectation expect(const Total& total) const {
    const double value = total.terms == 0 ? fallback_ : total.sum;
    if (formats_.arithmetic == DType::i32) return {.value = value};
    // One running total, in an order that nobody fixes. See docs/accuracy.md.
    const double roundings = std::clamp(total.terms - 1, 0.0, 4 * std::sqrt(total.terms));
    const double error = formats_.addition_error(roundings, total.magnitude);
    return {.value = value,
            .bound = error + formats_.storage_error(value, error),
            .flush_slack = formats_.sum_flush_slack(total.terms, total.magnitude)};
  }

  ScatterGeometry geometry_;
  Formats formats_;
  double fallback_ = 0;
  std::vector<Total> totals_;
};

}  // namespace

std::unique_ptr<Reference> make_scatter_reference(const ReferenceRequest& request) {
  return std::make_unique<ScatterReference>(request);
}

}  // namespace vkdrift
