#pragma once

#include <span>
#include <spirv_cross/spirv.hpp>
#include "kernels/shader/compiler.hpp"

namespace vkdrift {

using Instruction = std::span<const std::uint32_t>;

constexpr std::size_t spirv_header_words = 5;
/// The header's word that is above every id.
constexpr std::size_t spirv_id_bound = 3;

/// OpNop for no words.
inline spv::Op opcode_of(Instruction words) {
  return words.empty() ? spv::OpNop : static_cast<spv::Op>(words[0] & spv::OpCodeMask);
}

inline void append(Spirv& spirv, spv::Op op, const Spirv& operands) {
  spirv.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
  append(spirv, operands);
}

/// Calls `visit(opcode, words)` for each instruction of a valid module.
template <typename Visit>
void for_each_instruction(const Spirv& spirv, Visit visit) {
  for (std::size_t at = spirv_header_words; at < spirv.size();) {
    const std::size_t length = spirv[at] >> spv::WordCountShift;
    visit(static_cast<spv::Op>(spirv[at] & spv::OpCodeMask), std::span(spirv).subspan(at, length));
    at += length;
  }
}

}  // namespace vkdrift
