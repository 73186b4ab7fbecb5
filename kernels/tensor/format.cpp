#include "kernels/tensor/format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/tensor/half.hpp"

namespace vkdrift {
namespace {

template <typename Element, typename Value = Element>
double decode_as(const std::byte* data, std::size_t index) {
  return static_cast<Value>(reinterpret_cast<const Element*>(data)[index]);
}

template <typename Element>
Element cast_to(double value) {
  return static_cast<Element>(value);
}

template <auto convert>
void encode_by(std::span<const double> values, std::byte* data, std::size_t first) {
  std::ranges::transform(values, reinterpret_cast<decltype(convert(0))*>(data) + first, convert);
}

/// Rounds to odd, so that rounding on to a narrower format is as good as rounding once.
float sticky_float(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || std::isnan(value)) return nearest;
  const std::uint32_t overshoot = std::abs(nearest) > std::abs(value) ? 1 : 0;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - overshoot) | 1U);
}

Half to_half(double value) { return Half(sticky_float(value)); }
std::uint8_t to_bool(double value) { return value != 0 ? 1 : 0; }

/// A bfloat16 is the upper half of an f32.
double decode_bfloat16(const std::byte* data, std::size_t index) {
  const std::uint32_t bits = reinterpret_cast<const std::uint16_t*>(data)[index];
  return std::bit_cast<float>(bits << 16U);
}

std::uint16_t to_bfloat16(double value) {
  if (std::isnan(value)) return 0x7fc0;
  const auto bits = std::bit_cast<std::uint32_t>(sticky_float(value));
  return (bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U;
}

constexpr auto format_rows = std::to_array<Format>({
    {.dtype = DType::f32,
     .name = "f32",
     .kind = Format::Kind::real,
     .block_bytes = 4,
     .decode = decode_as<float>,
     .encode = encode_by<cast_to<float>>,
     .spacing = f32_format,
     .poison = {0x7fe5'a5a5, {0x7fd5'5a00, 0x7f55'5a00, 0xff55'5a00}},
     .numpy = "<f4",
     .glsl = {"float"},
     .image = "rgba32f"},
    {.dtype = DType::f16,
     .name = "f16",
     .kind = Format::Kind::real,
     .block_bytes = 2,
     .decode = decode_as<Half, float>,
     .encode = encode_by<to_half>,
     .spacing = f16_format,
     .poison = {0x7fa5, {0x7f00, 0x7b00, 0xfb00}},
     .numpy = "<f2",
     .glsl = {"float16_t", "uint16_t"},
     .image = "rgba16f"},
    {.dtype = DType::bf16,
     .name = "bf16",
     .kind = Format::Kind::real,
     .block_bytes = 2,
     .decode = decode_bfloat16,
     .encode = encode_by<to_bfloat16>,
     .spacing = {0x1p-7, 0x1p-126, 0x1p127},
     .poison = {0x7fe5, {0x7f81, 0x7f00, 0xff00}},
     .glsl = {"uint16_t"},
     .image = "rgba16ui"},
    {.dtype = DType::i32,
     .name = "i32",
     .kind = Format::Kind::integer,
     .block_bytes = 4,
     .decode = decode_as<std::int32_t>,
     .encode = encode_by<cast_to<std::int32_t>>,
     .poison = {0xa5a5'a5a5, {0x5a5a'5a00, 0x7f55'5a00, 0x8055'5a00}},
     .numpy = "<i4",
     .glsl = {"int"},
     .image = "rgba32i"},
    {.dtype = DType::boolean,
     .name = "bool",
     .kind = Format::Kind::truth,
     .block_bytes = 1,
     .decode = decode_as<std::uint8_t>,
     .encode = encode_by<to_bool>,
     .poison = {0xa5, {0x40, 0x40, 0}},
     .numpy = "|b1",
     .glsl = {"uint8_t", "int8_t"},
     .image = "rgba8ui"},
});

}  // namespace

constinit const std::span<const Format> all_formats = format_rows;

}  // namespace vkdrift
