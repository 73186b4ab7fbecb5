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
        totals_[first + element].add(values.get(geometry_.value_offset(update, element)), formats_);
      }
    }
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i) {
      RunningTotal total = totals_[first + i];
      if (total.terms == 0) total.sum = fallback_;
      block[i] = total.expectation(formats_);
    }
  }

 private:
  ScatterGeometry geometry_;
  Formats formats_;
  double fallback_ = 0;
  std::vector<RunningTotal> totals_;
};

}  // namespace

std::unique_ptr<Reference> make_scatter_reference(const ReferenceRequest& request) {
  return std::make_unique<ScatterReference>(request);
}

}  // namespace vkdrift
