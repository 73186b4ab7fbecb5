#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <vector>
#include "kernels/plan/behaviours.hpp"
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
  Spirv rewrite(const std::function<bool(spv::Op, Instruction)>& replace);

  /// The whole instruction that gives an id; empty for a new one.
  [[nodiscard]] Instruction definition(Id id) const;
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
  void emit_whole(Instruction words) { append(functions_, words); }

  /// A type, a constant or a variable. The first gives an equal one again.
  Id declare(spv::Op op, const Words& before_result, const Words& after_result);
  Id declare_anew(spv::Op op, Words before_result, const Words& after_result);
  void annotate(spv::Op op, const Words& operands) { append(decorations_, op, operands); }
  void add_capability(spv::Capability capability) {
    append(capabilities_, spv::OpCapability, {capability});
  }
  void add_to_interfaces(Id variable) { interface_.push_back(variable); }

 private:
  const Spirv& spirv_;
  Id next_id_;
  Id glsl_ = 0;
  std::map<Id, Instruction> definitions_;
  std::set<Id> relaxed_;
  std::set<Id> precise_;
  std::map<Words, Id> declared_;  ///< by opcode and operands
  Words capabilities_;
  Words interface_;
  Words decorations_;
  Words declarations_;
  Words functions_;
};

// Rounding spelled out in integer instructions, which no compiler takes for a no-op. Each takes and
// gives an f32 scalar or vector of `lanes`.

/// As emulated_half.
SpirvEditor::Id emit_half_rounding(SpirvEditor& editor, SpirvEditor::Id value, std::uint32_t lanes,
                                   Behaviours behaviours);
SpirvEditor::Id emit_f32_flush(SpirvEditor& editor, SpirvEditor::Id value, std::uint32_t lanes);
/// The f32 `sum` of two halves, one step nearer to zero where it swallowed a term of the other
/// sign. It then truncates to the same half as the exact sum.
SpirvEditor::Id emit_sum_toward_zero(SpirvEditor& editor, SpirvEditor::Id sum,
                                     std::array<SpirvEditor::Id, 2> terms, std::uint32_t lanes);

}  // namespace vkdrift
