#include "kernels/vulkan/capabilities.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <tuple>

namespace vkdrift {
namespace {

bool contains_in_any_case(std::string_view text, std::string_view part) {
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  return part.empty() ||
         std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

auto merit(const Capabilities& device) {
  static constexpr std::array<std::string_view, 5> worst_first{"cpu", "other", "virtual",
                                                               "integrated", "discrete"};
  const auto rank =
      std::find(worst_first.begin(), worst_first.end(), device.info.type) - worst_first.begin();
  return std::tuple(device.unusable.empty(), rank, device.device_memory);
}

}  // namespace

std::optional<std::size_t> choose_device(const std::vector<Capabilities>& devices,
                                         std::string_view wanted) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(wanted.begin(), wanted.end(), index);
  // A number of three digits or more is a model, as in "4090". A shorter one is only an index,
  // so that a missing device 1 is not answered with some device that has a 1 in its name.
  if (error == std::errc() && end == wanted.end() && wanted.size() < 3) {
    return index < devices.size() ? std::optional(index) : std::nullopt;
  }

  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (!contains_in_any_case(devices[i].info.name, wanted)) continue;
    if (!best || merit(devices[i]) > merit(devices[*best])) best = i;
  }
  return best;
}

}  // namespace vkdrift
