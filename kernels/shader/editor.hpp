#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <vector>
#include "kernels/shader/instructions.hpp"

namespace vkdrift {

/// Rebuilds a module with some instructions of its functions replaced, and declares the types and
/// constants that the replacements need.
class SpirvEditor {
 public:
  using Id = std::uint32_t;
  using Words = std::vector<std::uint32_t>;

  /// A scalar or a vector. For any other type, `kind` is OpNop.
  struct Numbers {
    spv::Op kind = spv::OpNop;  ///< OpTypeFloat, OpTypeInt or OpTypeBool
    std::uint32_t bits = 0;
    std::uint32_t lanes = 1;
  };

  explicit SpirvEditor(const Spirv& spirv);

  /// `replace` returns false to keep an instruction, and otherwise has emitted its replacement.
  Spirv rewrite(const std::function<bool(spv::Op, std::span<const std::uint32_t>)>& replace);

  /// The whole instruction that gives an id; empty for a new one.
  [[nodiscard]] std::span<const std::uint32_t> definition(Id id) const;
  [[nodiscard]] Numbers numbers_of(Id type) const;
  [[nodiscard]] bool is_relaxed(Id id) const { return relaxed_.contains(id); }
  [[nodiscard]] bool is_precise(Id id) const { return precise_.contains(id); }
  /// The id of GLSL.std.450, or 0.
  [[nodiscard]] Id glsl() const { return glsl_; }

  /// Integers are unsigned.
  Id type(Numbers numbers);
  /// 32 bits in each lane.
  Id constant(Numbers numbers, std::uint32_t bits);
  /// Returns the result, which is a new id unless one is given.
  Id emit(spv::Op op, Id type, const Words& operands, Id result = 0);
  /// Keeps `to` from being contracted or regrouped if `from` is.
  void copy_precise(Id from, Id to);
  void emit_whole(std::span<const std::uint32_t> words) {
    functions_.insert(functions_.end(), words.begin(), words.end());
  }

 private:
  Id declare(spv::Op op, Words before_result, const Words& after_result);

  const Spirv& spirv_;
  Id next_id_;
  Id glsl_ = 0;
  std::map<Id, std::span<const std::uint32_t>> definitions_;
  std::set<Id> relaxed_;
  std::set<Id> precise_;
  std::map<Words, Id> declared_;  ///< by opcode and operands
  Words decorations_;
  Words declarations_;
  Words functions_;
};

}  // namespace vkdrift
