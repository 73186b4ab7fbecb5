#include "cmd/diagnose/trace.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "kernels/tensor/float_format.hpp"

namespace vkdrift {

namespace {

std::string_view format_name(const View& view) {
  return view.type.dtype == DType::f16 ? "half" : name_of(view.type.dtype);
}

bool overflows(double right, double got, DType dtype) {
  return std::isfinite(right) &&
         (std::isinf(got) || std::abs(right) >= spacing_of(dtype).overflow_threshold());
}

}  // namespace

std::vector<double> logical_values(const View& view, const Tensor& memory) {
  std::vector<double> values(view.type.count());
  gather(memory.bytes(), {memory.dtype(), view.type.shape}, view.layout).read(0, values);
  return values;
}

StageTrace trace_of(std::string name, const std::vector<double>& values) {
  StageTrace trace{std::move(name)};
  for (const double value : values) {
    if (std::isfinite(value)) {
      trace.low = std::min(trace.low, value);
      trace.high = std::max(trace.high, value);
    } else {
      ++(std::isnan(value) ? trace.nans : trace.infinities);
    }
  }
  return trace;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i]) != std::isnan(b[i])) return HUGE_VAL;
    if (a[i] != b[i]) largest = std::fmax(largest, std::abs(a[i] - b[i]));
  }
  return largest;
}

void FirstSigns::add(const std::string& kind, std::string sentence) {
  if (kinds_.insert(kind).second) sentences_.push_back(std::move(sentence));
}

void FirstSigns::look_at_constant(const View& view, double stored) {
  // In a chain, the name is "step: constant".
  const std::size_t colon = view.name.rfind(": ");
  const std::string name =
      colon == std::string::npos
          ? view.name
          : fmt::format("{} of '{}'", view.name.substr(colon + 2), view.name.substr(0, colon));
  if (is_float(view.type.dtype) && overflows(view.constant, stored, view.type.dtype))
    add("overflow",
        fmt::format(
            "The first overflow: the {}, {:.10g}, is too large for {} and is stored as {:g}.", name,
            view.constant, format_name(view), stored));
}

void FirstSigns::look_at_pass(const std::string& pass, const View& view, const Tensor& memory,
                              const std::vector<double>& got, const std::vector<double>& right,
                              const StageTrace& given) {
  const bool had_finite_inputs = given.nans + given.infinities == 0;
  if (!is_float(view.type.dtype)) return;
  const auto report = [&](const std::string& kind, auto holds) {
    std::size_t count = 0;
    std::size_t first = 0;
    for (std::size_t i = got.size(); i-- > 0;) {
      if (!holds(got[i], right.empty() ? got[i] : right[i])) continue;
      ++count;
      first = i;
    }
    if (count == 0) return;
    const bool is_inside = right.empty() || !std::isfinite(right[first]);
    add(kind,
        fmt::format("The first {}: pass '{}' gives {:g} at {} of '{}'{} ({} of {} elements).", kind,
                    pass, got[first], format_shape(unravel(first, view.type.shape)), view.name,
                    is_inside ? (had_finite_inputs ? ", from finite inputs"
                                                   : ", from inputs with an infinity and no NaN")
                              : fmt::format(", in {}, where {:.6g} is right", format_name(view),
                                            right[first]),
                    count, got.size()));
  };
  report("overflow", [&](double value, double want) {
    return overflows(want, value, view.type.dtype) || (std::isinf(value) && had_finite_inputs);
  });
  report("underflow", [&](double value, double want) {
    return value == 0 && want != 0 && std::abs(want) < spacing_of(view.type.dtype).smallest_normal;
  });
  if (look_for_unwritten(pass, view, memory)) return;
  report("NaN", [&](double value, double want) {
    return std::isnan(value) && (!std::isnan(want) || given.nans == 0);
  });
}

bool FirstSigns::look_for_unwritten(const std::string& pass, const View& view,
                                    const Tensor& memory) {
  const Places places(view.type.shape, view.layout);
  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t i = view.type.count(); is_float(view.type.dtype) && i-- > 0;) {
    if (!memory.is_poison(places.of_element(i))) continue;
    ++count;
    first = i;
  }
  if (count > 0)
    add("unwritten", fmt::format("After pass '{}', {} of the {} elements of '{}' are unwritten, "
                                 "the first at {}. They show as NaN.",
                                 pass, count, view.type.count(), view.name,
                                 format_shape(unravel(first, view.type.shape))));
  return count > 0;
}

void FirstSigns::look_at_padding(const std::string& pass, const View& view, const Tensor& memory) {
  if (view.layout != Layout::blocks_of_2x2()) return;
  std::vector<double> lanes(memory.count());
  memory.read(0, lanes);
  const Places places(view.type.shape, view.layout);
  for (std::size_t i = 0; i < view.type.count(); ++i) lanes[places.of_element(i)] = 0;
  std::erase(lanes, 0);
  if (!lanes.empty())
    add("padding", fmt::format("Pass '{}' leaves {} lanes of padding dirty, the first with {:g}. A "
                               "packed kernel that trusts them to be zero goes wrong.",
                               pass, lanes.size(), lanes[0]));
}

}  // namespace vkdrift
