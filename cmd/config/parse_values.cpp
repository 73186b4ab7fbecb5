#include "cmd/config/parse_values.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "kernels/tensor/float_format.hpp"

namespace vkdrift {
namespace {

constexpr std::int64_t i32_min = std::numeric_limits<std::int32_t>::min();
constexpr std::int64_t i32_max = std::numeric_limits<std::int32_t>::max();

double parse_float(const Node& node, DType dtype) {
  double value = 0;
  bool overflowed = false;
  if (node.is_string()) {
    const std::string text = node.string();
    char* end = nullptr;
    errno = 0;
    value = std::strtod(text.c_str(), &end);
    overflowed = errno == ERANGE && std::isinf(value);
    if (text.empty() || end != text.data() + text.size()) {
      node.fail(
          R"(not a number; write one, or "nan", "inf", "-inf" or a hex float like "0x1.8p-3")");
    }
  } else {
    value = node.number();
  }
  const FloatFormat& spacing = spacing_of(dtype);
  if (overflowed || (std::isfinite(value) && std::isinf(spacing.round(value)))) {
    node.fail(fmt::format(R"(too large for {}; write at most {:.8g}, or "inf")", name_of(dtype),
                          spacing.largest()));
  }
  return value;
}

double parse_finite(const Node& node, DType dtype) {
  const double value = parse_float(node, dtype);
  if (!std::isfinite(value)) node.fail("not finite; write an ordinary number");
  return value;
}

/// FNV-1a.
std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf2'9ce4'8422'2325U;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100'0000'01b3U;
  return hash;
}

void parse_range(const Node& node, DType dtype, RandomSpec& spec) {
  node.allow_only({"dist", "seed", "low", "high"});
  const bool logarithmic = spec.distribution == Distribution::log_uniform;
  const auto limit = [&](const std::string& key, double fallback) {
    const std::optional<Node> given = logarithmic ? node.require(key, "above 0") : node.find(key);
    if (!given) return fallback;
    return is_float(dtype) ? parse_finite(*given, dtype)
                           : static_cast<double>(given->integer(i32_min, i32_max + 1));
  };
  spec.low = limit("low", is_float(dtype) ? -1 : 0);
  spec.high = limit("high", is_float(dtype) ? 1 : 100);
  if (spec.low > spec.high || (spec.low == spec.high && !is_float(dtype))) {
    node.fail(
        fmt::format("there is no value from {} up to {}; put high above low", spec.low, spec.high));
  }
  if (logarithmic && spec.low < f32_format.smallest_subnormal() / 2) {
    node.fail("log-uniform needs a low above 0; raise it");
  }
}

void parse_normal(const Node& node, RandomSpec& spec) {
  node.allow_only({"dist", "seed", "mean", "std"});
  if (const auto mean = node.find("mean")) spec.mean = parse_finite(*mean, DType::f32);
  if (const auto deviation = node.find("std")) {
    spec.deviation = parse_finite(*deviation, DType::f32);
    if (spec.deviation < 0) deviation->fail("a deviation cannot be negative; write 0 or more");
  }
}

}  // namespace

double parse_element(const Node& node, DType dtype) {
  if (is_float(dtype)) return parse_float(node, dtype);
  if (dtype == DType::i32) return static_cast<double>(node.integer(i32_min, i32_max));
  return node.boolean() ? 1 : 0;
}

RandomSpec parse_random(const Node& node, DType dtype, std::string_view tensor_name) {
  RandomSpec spec{.seed = hash_of(tensor_name)};
  if (const auto seed = node.find("seed")) spec.seed = static_cast<std::uint64_t>(seed->integer());
  if (const auto dist = node.find("dist")) {
    spec.distribution = static_cast<Distribution>(
        dist->choice("distribution", {"uniform", "normal", "log-uniform", "special"}));
  }
  if (!node.find("dist") && (node.find("mean") || node.find("std")))
    node.fail(R"("mean" and "std" describe a normal distribution; add "dist": "normal")");
  if (spec.distribution == Distribution::special) {
    node.allow_only({"dist", "seed"});
  } else if (spec.distribution == Distribution::normal) {
    parse_normal(node, spec);
  } else {
    parse_range(node, dtype, spec);
  }
  return spec;
}

}  // namespace vkdrift
