#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <spirv_cross/spirv.hpp>
#include <string_view>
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

/// The literal string that starts at a word.
inline std::string_view string_at(Instruction words, std::size_t first) {
  const auto bytes = std::as_bytes(words.subspan(std::min(first, words.size())));
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return text.substr(0, text.find('\0'));
}

inline Spirv words_of(std::string_view text) {
  Spirv words(text.size() / sizeof(std::uint32_t) + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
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

/// The type of each id that has one.
inline std::map<std::uint32_t, std::uint32_t> types_of(const Spirv& spirv) {
  std::map<std::uint32_t, std::uint32_t> types;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(op, &has_result, &has_type);
    if (has_type) types[words[2]] = words[1];
  });
  return types;
}

/// Whether an instruction with this opcode, and with this first operand if one is given, is there.
inline bool has_instruction(const Spirv& spirv, spv::Op wanted,
                            std::optional<std::uint32_t> operand = {}) {
  bool found = false;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    found = found || (op == wanted && (!operand || words[1] == *operand));
  });
  return found;
}

}  // namespace vkdrift
