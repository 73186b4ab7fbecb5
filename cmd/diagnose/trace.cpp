#include "cmd/diagnose/trace.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "kernels/tensor/float_format.hpp"
#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {

namespace {

const char* format_name(const Buffer& buffer) {
  return buffer.type.dtype == DType::f16 ? "half" : "f32";
}

bool overflows(double right, double got, DType dtype) {
  return std::isfinite(right) &&
         (std::isinf(got) || std::abs(right) >= spacing_of(dtype).overflow_threshold());
}

}  // namespace

std::vector<double> logical_values(const Buffer& buffer, const Tensor& memory) {
  std::vector<double> values(buffer.type.count());
  const PackedLayout layout(buffer.type.shape);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = memory.get(buffer.layout == Layout::packed ? layout.lane_of(i) : i);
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

void Findings::add(const std::string& kind, std::string sentence) {
  if (kinds_.insert(kind).second) sentences_.push_back(std::move(sentence));
}

void Findings::look_at_constant(const Buffer& buffer, double stored) {
  // In a chain, the name is "step: constant".
  const std::size_t colon = buffer.name.rfind(": ");
  const std::string name =
      colon == std::string::npos
          ? buffer.name
          : fmt::format("{} of '{}'", buffer.name.substr(colon + 2), buffer.name.substr(0, colon));
  if (is_float(buffer.type.dtype) && overflows(buffer.constant, stored, buffer.type.dtype))
    add("overflow",
        fmt::format(
            "The first overflow: the {}, {:.10g}, is too large for {} and is stored as {:g}.", name,
            buffer.constant, format_name(buffer), stored));
}

void Findings::look_at_pass(const std::string& pass, const Buffer& buffer, const Tensor& memory,
                            const std::vector<double>& got, const std::vector<double>& right,
                            bool had_finite_inputs) {
  if (!is_float(buffer.type.dtype)) return;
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
                    pass, got[first], format_shape(unravel(first, buffer.type.shape)), buffer.name,
                    is_inside ? ", from finite inputs"
                              : fmt::format(", in {}, where {:.6g} is right", format_name(buffer),
                                            right[first]),
                    count, got.size()));
  };
  report("overflow", [&](double value, double want) {
    return overflows(want, value, buffer.type.dtype) || (std::isinf(value) && had_finite_inputs);
  });
  report("underflow", [&](double value, double want) {
    return value == 0 && want != 0 &&
           std::abs(want) < spacing_of(buffer.type.dtype).smallest_normal;
  });
  if (look_for_unwritten(pass, buffer, memory)) return;
  report("NaN", [&](double value, double want) {
    return std::isnan(value) && (!std::isnan(want) || had_finite_inputs);
  });
}

bool Findings::look_for_unwritten(const std::string& pass, const Buffer& buffer,
                                  const Tensor& memory) {
  const PackedLayout layout(buffer.type.shape);
  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t i = buffer.type.count(); is_float(buffer.type.dtype) && i-- > 0;) {
    if (!memory.is_poison(buffer.layout == Layout::packed ? layout.lane_of(i) : i)) continue;
    ++count;
    first = i;
  }
  if (count > 0)
    add("unwritten", fmt::format("After pass '{}', {} of the {} elements of '{}' are unwritten, "
                                 "the first at {}. They show as NaN.",
                                 pass, count, buffer.type.count(), buffer.name,
                                 format_shape(unravel(first, buffer.type.shape))));
  return count > 0;
}

void Findings::look_at_padding(const std::string& pass, const Buffer& buffer,
                               const Tensor& memory) {
  if (buffer.layout != Layout::packed) return;
  std::vector<double> lanes(memory.count());
  memory.read(0, lanes);
  const PackedLayout layout(buffer.type.shape);
  for (std::size_t i = 0; i < buffer.type.count(); ++i) lanes[layout.lane_of(i)] = 0;
  std::erase(lanes, 0);
  if (!lanes.empty())
    add("padding", fmt::format("Pass '{}' leaves {} lanes of padding dirty, the first with {:g}. A "
                               "packed kernel that trusts them to be zero goes wrong.",
                               pass, lanes.size(), lanes[0]));
}

}  // namespace vkdrift
