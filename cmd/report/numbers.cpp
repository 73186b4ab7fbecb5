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

std::string format_change(double ratio) {
  const double percent = (ratio - 1) * 100;
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 9.95 ? 1 : 0);
}

std::string format_bytes(std::size_t bytes) {
  auto size = static_cast<double>(bytes);
  for (const char* unit : {"B", "kB", "MB"}) {
    if (size < 999.5) return fmt::format("{:.3g} {}", size, unit);
    size /= 1000;
  }
  return format_figure(size) + " GB";
}

std::string format_tick(double value) { return fmt::format("{:.4g}", value); }

std::string format_tick_duration(double nanoseconds) {
  for (const char* unit : {"ns", "µs", "ms"}) {
    if (nanoseconds < 999.5) return fmt::format("{:.3g} {}", nanoseconds, unit);
    nanoseconds /= 1000;
  }
  return fmt::format("{:.3g} s", nanoseconds);
}

}  // namespace vkdrift
