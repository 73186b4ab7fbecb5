#include "kernels/ops/scatter/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/ops/sums.hpp"

namespace vkdrift {

std::unique_ptr<Reference> make_scatter_reference(const ReferenceRequest& request) {
  const ScatterGeometry geometry(request.problem);
  const Formats formats{.arithmetic = scatter_arithmetic(request.problem, request.precision),
                        .storage = request.precision.storage};
  const double fallback =
      geometry.has_default ? upcast(request.inputs.at("default").get(0), formats.arithmetic) : 0;
  const auto* indices = request.inputs.at("indices").data<std::int32_t>();
  const Tensor& values = request.inputs.at(geometry.values_name);
  std::vector<SumTrace> totals(geometry.outputs);
  for (std::size_t update = 0; update < geometry.updates; ++update) {
    const std::size_t first = geometry.slot_of(indices, update) * geometry.slice_size;
    for (std::size_t element = 0; element < geometry.slice_size; ++element)
      totals[first + element].add(values.get(geometry.value_offset(update, element)),
                                  formats.arithmetic);
  }
  return reference_by_element([formats, fallback, totals = std::move(totals)](std::size_t i) {
    return expect_of_total(totals[i].terms > 0 ? totals[i] : SumTrace{.sum = fallback}, formats);
  });
}

}  // namespace vkdrift
