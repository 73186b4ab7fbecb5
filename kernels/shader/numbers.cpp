#include "kernels/shader/reflection.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "kernels/tensor/half.hpp"

namespace vkdrift {

std::optional<std::uint64_t> encode_number(double value, NumberType type) {
  if (type.kind == NumberKind::real) {
    const auto single = static_cast<float>(value);
    if (type.size == 2) return std::bit_cast<std::uint16_t>(Half(single));
    if (type.size == 4) return std::bit_cast<std::uint32_t>(single);
    return std::bit_cast<std::uint64_t>(value);
  }
  const double span =
      type.kind == NumberKind::boolean ? 2 : std::ldexp(1, static_cast<int>(8 * type.size));
  const double low = type.kind == NumberKind::signed_integer ? -span / 2 : 0;
  if (std::trunc(value) != value || value < low || value >= low + span) return std::nullopt;
  return value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                   : static_cast<std::uint64_t>(value);
}

double decode_number(std::uint64_t bits, NumberType type) {
  if (type.kind == NumberKind::real) {
    if (type.size == 2)
      return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
    if (type.size == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return std::bit_cast<double>(bits);
  }
  if (type.kind != NumberKind::signed_integer) return static_cast<double>(bits);
  const std::size_t spare = 64 - 8 * type.size;
  return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
}

std::string glsl_name(NumberType type) {
  constexpr std::array names{"float", "int", "uint", "bool"};
  const char* name = names[static_cast<std::size_t>(type.kind)];
  return type.size == 4 ? name : fmt::format("{}{}_t", name, 8 * type.size);
}

}  // namespace vkdrift
