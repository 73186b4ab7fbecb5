#include "cmd/judge/wrong_places.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <numeric>

namespace vkdrift {

void WrongPlaces::Spread::merge(const Spread& other) {
  if (other.low == SIZE_MAX) return;
  const std::size_t apart =
      low == SIZE_MAX ? 0 : std::max(low, other.low) - std::min(low, other.low);
  *this = {.low = std::min(low, other.low),
           .high = std::max(high, other.high),
           .step = std::gcd(std::gcd(step, other.step), apart)};
}

std::string WrongPlaces::Spread::describe(const std::string& unit, std::size_t extent) const {
  if (size() == extent) return "";
  if (low == high) return low + 1 == extent ? "the last " + unit : fmt::format("{} {}", unit, low);
  const std::string every = step > 1 ? fmt::format("one in every {} ", step) : "";
  if (high + step >= extent) return fmt::format("{}from {} {} on", every, unit, low);
  return fmt::format("{}from {} {} to {}", every, unit, low, high);
}

void WrongPlaces::add(std::size_t index, const Shape& shape) {
  ++count_;
  lanes_ |= 1U << index % 4;
  indices_.merge({index, index});
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    axes_[axis].merge({index % shape[axis], index % shape[axis]});
  }
}

void WrongPlaces::merge(const WrongPlaces& later) {
  count_ += later.count_;
  lanes_ |= later.lanes_;
  indices_.merge(later.indices_);
  for (std::size_t axis = 0; axis < max_rank; ++axis) axes_[axis].merge(later.axes_[axis]);
}

WrongPlaces::Region WrongPlaces::by_axes(const Shape& shape) const {
  if (shape.size() < 2) return {};
  std::size_t size = 1;
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::array<std::string, 3> units{"column", "row", fmt::format("axis-{} slice", axis)};
    std::string part =
        axes_[axis].describe(units[std::min<std::size_t>(shape.size() - 1 - axis, 2)], shape[axis]);
    if (!part.empty()) parts.push_back(std::move(part));
    size *= axes_[axis].size();
  }
  return {size, fmt::format("{}", fmt::join(parts, ", "))};
}

WrongPlaces::Region WrongPlaces::by_index(std::size_t elements) const {
  // Fewer could share their lanes by chance.
  constexpr std::size_t enough_for_lanes = 8;
  const auto lane_count = static_cast<std::size_t>(std::popcount(lanes_));
  if (indices_.step > 4 || indices_.step == 3 || lane_count == 4 || count_ < enough_for_lanes) {
    return {indices_.size(), indices_.describe("index", elements)};
  }
  std::vector<int> lanes;
  for (int lane = 0; lane < 4; ++lane) {
    if ((lanes_ >> lane & 1U) != 0) lanes.push_back(lane);
  }
  std::string text = lane_count == 1
                         ? fmt::format("every fourth element, lane {}", lanes[0])
                         : fmt::format("lanes {} of every four", fmt::join(lanes, " and "));
  const Spread whole_vectors{
      .low = indices_.low / 4 * 4,
      .high = indices_.high + 4 >= elements ? elements - 1 : indices_.high | 3U,
      .step = 1};
  if (const std::string range = whole_vectors.describe("index", elements); !range.empty())
    text += ", " + range;
  return {std::min(indices_.size(), ceil_div(whole_vectors.size(), 4) * lane_count), text};
}

std::string WrongPlaces::describe(const Shape& shape) const {
  const std::size_t elements = element_count(shape);
  if (count_ == 0 || elements == 1) return "";
  if (count_ == elements) return "everywhere";
  if (count_ == 1)
    return indices_.low + 1 == elements ? "the last element"
                                        : "at " + format_shape(unravel(indices_.low, shape));

  const Region box = by_axes(shape);
  const Region run = by_index(elements);
  // Columns at intervals are better told as lanes.
  Region region =
      box.size < run.size || (box.size == run.size && axes_[shape.size() - 1].step < 2) ? box : run;
  // Whole rows at the end are as likely a dispatch that was cut short.
  if (box.size == run.size && region.size == indices_.high - indices_.low + 1 && !box.text.empty())
    region.text += "; " + run.text;
  // The ends of a sample fall a little short of its range.
  const bool is_all = region.size >= elements - std::min(elements / 2, 4 * elements / count_) &&
                      count_ < region.size;
  if (2 * count_ < region.size) return is_all ? "scattered" : "scattered within: " + region.text;
  return is_all ? "nearly everywhere" : region.text;
}

}  // namespace vkdrift
