#include "cmd/report/numbers.hpp"

#include <fmt/core.h>

#include <cmath>

namespace vkdrift {

std::string format_figure(double value) {
  const double size = std::abs(value);
  if (size == 0 || !std::isfinite(size)) return fmt::format("{:g}", value);
  if (size < 0.0005 || size >= 1e6) return fmt::format("{:.1e}", value);
  if (size < 0.095) return fmt::format("{:.2g}", value);
  if (size < 9.995) return fmt::format("{:.2f}", value);
  return fmt::format("{:.{}f}", value, size < 99.95 ? 1 : 0);
}

std::string format_duration(double nanoseconds) {
  for (const char* unit : {"ns", "us", "ms"}) {
    if (nanoseconds < 999.5) return fmt::format("{} {}", format_figure(nanoseconds), unit);
    nanoseconds /= 1000;
  }
  return format_figure(nanoseconds) + " s";
}

std::string format_share(double share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share >= 10 ? ">999%" : fmt::format("{:.0f}%", share * 100);
}

}  // namespace vkdrift
