#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/tensor/float_format.hpp"
#include "kernels/tensor/half.hpp"

// ggml's block formats. A value is its block's scale times a whole code.

namespace vkdrift {

constexpr std::size_t quantised_block_length = 32;

struct Q4Block {
  Half scale;
  /// Byte j has code j in its low bits and code j + 16 in its high ones, each raised by 8.
  std::array<std::uint8_t, 16> nibbles;

  static constexpr double lowest = -8;
  static constexpr double highest = 7;
  /// The value of the largest size gets the code that has no opposite.
  static double scale_for(double extreme) { return extreme / lowest; }

  [[nodiscard]] int code(std::size_t i) const { return (nibbles[i % 16] >> i / 16 * 4 & 15) - 8; }
  /// In a block that starts as zeros.
  void put(std::size_t i, int code) { nibbles[i % 16] |= (code + 8) << i / 16 * 4; }
};

struct Q8Block {
  Half scale;
  std::array<std::int8_t, 32> codes;

  static constexpr double lowest = -127;
  static constexpr double highest = 127;
  static double scale_for(double extreme) { return std::abs(extreme) / highest; }

  [[nodiscard]] int code(std::size_t i) const { return codes[i]; }
  void put(std::size_t i, int code) { codes[i] = static_cast<std::int8_t>(code); }
};

template <typename Block>
double dequantise(const std::byte* data, std::size_t index) {
  const Block& block = reinterpret_cast<const Block*>(data)[index / quantised_block_length];
  return static_cast<double>(static_cast<float>(block.scale)) *
         block.code(index % quantised_block_length);
}

/// Takes the scale as ggml does, and then the nearest codes. A NaN or an infinity makes NaN of its
/// whole block.
template <typename Block>
void quantise(std::span<const double> values, std::byte* data, std::size_t first) {
  Block* block = reinterpret_cast<Block*>(data) + first / quantised_block_length;
  for (; !values.empty(); values = values.subspan(quantised_block_length), ++block) {
    double extreme = 0;
    for (const double value : values.first(quantised_block_length))
      extreme = std::abs(value) > std::abs(extreme) || std::isnan(value) ? value : extreme;
    const double scale = f16_format.round(Block::scale_for(extreme));
    const bool has_codes = std::isnormal(scale);
    *block = {.scale = Half(std::isfinite(scale) ? static_cast<float>(scale) : NAN)};
    for (std::size_t i = 0; i < quantised_block_length; ++i) {
      const double code = has_codes ? std::nearbyint(values[i] / scale) : 0;
      block->put(i, static_cast<int>(std::clamp(code, Block::lowest, Block::highest)));
    }
  }
}

}  // namespace vkdrift
