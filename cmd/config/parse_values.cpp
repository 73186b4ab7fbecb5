#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "cmd/config/keys.hpp"
#include "kernels/tensor/float_format.hpp"

namespace vkdrift {
namespace {

/// `beyond` admits the end of a range that leaves its end out.
double parse_integer(const Node& node, DType dtype, std::int64_t beyond = 0) {
  const auto [lowest, highest] = format_of(is_integer(dtype) ? dtype : DType::i32).range;
  return static_cast<double>(node.integer(std::llrint(lowest), std::llrint(highest) + beyond));
}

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
  if (std::isinf(value) && !spacing.has_infinity)
    node.fail(
        fmt::format("{} has no infinity; write at most {}", name_of(dtype), spacing.largest()));
  if (overflowed || (std::isfinite(value) && std::isinf(spacing.round(value)))) {
    node.fail(fmt::format(R"(too large for {}; write at most {:.8g}, or "inf")", name_of(dtype),
                          spacing.largest()));
  }
  return value;
}

/// FNV-1a.
std::uint64_t seed_from(std::string_view text) {
  std::uint64_t hash = 0xcbf2'9ce4'8422'2325U;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100'0000'01b3U;
  return hash;
}

void parse_range(const Node& node, DType dtype, RandomSpec& spec) {
  key::ranged_stream.check(node);
  const bool logarithmic = spec.distribution == Distribution::log_uniform;
  const auto limit = [&](const auto& key, double fallback) {
    const std::optional<Node> given = logarithmic ? key.in(node) : node.find(key);
    if (!given) return fallback;
    return is_float(dtype) ? parse_finite(*given, dtype) : parse_integer(*given, dtype, 1);
  };
  spec.low = limit(key::low, is_float(dtype) ? -1 : 0);
  spec.high = limit(key::high, is_float(dtype) ? 1 : 100);
  if (spec.low > spec.high || (spec.low == spec.high && !is_float(dtype))) {
    node.fail(
        fmt::format("there is no value from {} up to {}; put high above low", spec.low, spec.high));
  }
  if (logarithmic && spec.low < f32_format.smallest_subnormal() / 2) {
    node.fail("log-uniform needs a low above 0; raise it");
  }
}

}  // namespace

std::string parse_name(const Node& node) {
  std::string name = node.string();
  if (name.empty()) node.fail("the name is empty; write one");
  if (std::ranges::any_of(name, [](unsigned char c) { return std::iscntrl(c) != 0; }))
    node.fail("the name holds a control character; remove it");
  return name;
}

DType parse_dtype(const Node& node) { return node.pick("dtype", all_formats).dtype; }

DType parse_written_dtype(const Node& node) {
  const DType dtype = parse_dtype(node);
  if (is_quantised(dtype))
    node.fail(R"(only an input can be quantised; for blocks that a shader writes, use "u8")");
  return dtype;
}

double parse_finite(const Node& node, DType dtype) {
  const double value = parse_float(node, dtype);
  if (!std::isfinite(value)) node.fail("not finite; write an ordinary number");
  return value;
}

double parse_element(const Node& node, DType dtype) {
  if (is_float(dtype)) return parse_float(node, dtype);
  if (is_integer(dtype)) return parse_integer(node, dtype);
  return node.boolean() ? 1 : 0;
}

RandomSpec parse_random(const Node& node, DType dtype, std::string_view tensor_name) {
  RandomSpec spec;
  spec.seed = node.find(key::seed) ? key::seed(node) : seed_from(tensor_name);
  spec.distribution = key::dist(node, spec.distribution);
  if (!node.find(key::dist) && (node.find(key::mean) || node.find(key::deviation)))
    node.fail(R"("mean" and "std" describe a normal distribution; add "dist": "normal")");
  if (spec.distribution == Distribution::special) {
    key::any_stream.check(node);
  } else if (spec.distribution == Distribution::normal) {
    key::normal_stream.check(node);
    spec.mean = key::mean(node, spec.mean);
    spec.deviation = key::deviation(node, spec.deviation);
  } else {
    parse_range(node, dtype, spec);
  }
  return spec;
}

}  // namespace vkdrift
