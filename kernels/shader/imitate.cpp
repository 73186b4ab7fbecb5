#include "kernels/shader/rewrite.hpp"

#include <spirv_cross/GLSL.std.450.h>
#include "kernels/shader/editor.hpp"
#include "kernels/shader/matrices.hpp"

namespace vkdrift {

namespace {

using Id = SpirvEditor::Id;
using Words = SpirvEditor::Words;

class Imitator {
 public:
  Imitator(const Spirv& spirv, Behaviours behaviours) : editor_(spirv), behaviours_(behaviours) {}

  Spirv rewrite() {
    return editor_.rewrite([this](spv::Op op, Instruction words) {
      if (op == spv::OpImageWrite) return write_image(words);
      if (op == spv::OpSMod || op == spv::OpSRem) return take_remainder(words);
      if (op >= spv::OpFOrdEqual && op <= spv::OpFUnordGreaterThanEqual) return compare(words);
      if (op == spv::OpConvertSToF || op == spv::OpConvertUToF) return convert_integer(op, words);
      const bool is_arithmetic = op == spv::OpFAdd || op == spv::OpFSub || op == spv::OpFMul ||
                                 op == spv::OpFDiv || op == spv::OpVectorTimesScalar ||
                                 op == spv::OpDot;
      const bool is_function = op == spv::OpExtInst && words[3] == editor_.glsl();
      if (!is_arithmetic && !is_function && op != spv::OpFConvert && op != spv::OpQuantizeToF16 &&
          op != spv::OpLoad)
        return false;
      compute(op, words, is_arithmetic);
      return true;
    });
  }

 private:
  [[nodiscard]] SpirvEditor::Numbers numbers_of_value(Id value) const {
    const Instruction words = editor_.definition(value);
    return words.size() > 2 ? editor_.numbers_of(words[1]) : SpirvEditor::Numbers{};
  }

  static bool is_float(SpirvEditor::Numbers numbers, std::uint32_t bits) {
    return numbers.kind == spv::OpTypeFloat && numbers.bits == bits;
  }
  static bool is_sum(spv::Op op) { return op == spv::OpFAdd || op == spv::OpFSub; }
  Id f32_type(std::uint32_t lanes) { return editor_.type({spv::OpTypeFloat, 32, lanes}); }
  Id as_half(Id value, std::uint32_t lanes) {
    return emit_half_rounding(editor_, value, lanes, behaviours_);
  }

  [[nodiscard]] bool calls(Instruction words, GLSLstd450 function) const {
    return opcode_of(words) == spv::OpExtInst && words[3] == editor_.glsl() && words[4] == function;
  }

  [[nodiscard]] bool is_mediump(Instruction words) const {
    return behaviours_.has(Behaviour::mediump_half) && editor_.is_relaxed(words[2]) &&
           is_float(editor_.numbers_of(words[1]), 32);
  }

  bool take_remainder(Instruction words) {
    if (!behaviours_.has(Behaviour::unsigned_mod)) return false;
    const Id type = editor_.type(editor_.numbers_of(words[1]));
    const Id a = editor_.emit(spv::OpBitcast, type, {words[3]});
    const Id b = editor_.emit(spv::OpBitcast, type, {words[4]});
    editor_.emit(spv::OpBitcast, words[1], {editor_.emit(spv::OpUMod, type, {a, b})}, words[2]);
    return true;
  }

  bool compare(Instruction words) {
    const SpirvEditor::Numbers operand = numbers_of_value(words[3]);
    if (!behaviours_.has(Behaviour::flush_f32) || !is_float(operand, 32)) return false;
    Words changed(words.begin(), words.end());
    for (const std::size_t i : {3, 4})
      changed[i] = emit_f32_flush(editor_, words[i], operand.lanes);
    editor_.emit_whole(changed);
    return true;
  }

  bool convert_integer(spv::Op op, Instruction words) {
    const SpirvEditor::Numbers result = editor_.numbers_of(words[1]);
    if (!behaviours_.change_halves() || !is_float(result, 16)) return false;
    const Id wide = editor_.emit(op, f32_type(result.lanes), {words[3]});
    editor_.emit(spv::OpFConvert, words[1], {as_half(wide, result.lanes)}, words[2]);
    return true;
  }

  bool write_image(Instruction words) {
    const auto format = editor_.definition(editor_.definition(words[1])[1])[8];
    const bool holds_halves = format == spv::ImageFormatRgba16f ||
                              format == spv::ImageFormatRg16f || format == spv::ImageFormatR16f;
    if (!behaviours_.change_halves() || !holds_halves || !is_float(numbers_of_value(words[3]), 32))
      return false;
    Words changed(words.begin(), words.end());
    changed[3] = as_half(words[3], numbers_of_value(words[3]).lanes);
    editor_.emit_whole(changed);
    return true;
  }

  Id evaluate_in_half(spv::Op op, Instruction words) {
    const std::uint32_t lanes = editor_.numbers_of(words[1]).lanes;
    Words operands(words.begin() + 3, words.end());
    for (Id& operand : operands)
      operand = editor_.emit(spv::OpFConvert, f32_type(numbers_of_value(operand).lanes), {operand});
    Id value = editor_.emit(op, f32_type(lanes), operands);
    if (is_sum(op) && behaviours_.has(Behaviour::toward_zero)) {
      const Id addend = op == spv::OpFSub
                            ? editor_.emit(spv::OpFNegate, f32_type(lanes), {operands[1]})
                            : operands[1];
      value = emit_sum_toward_zero(editor_, value, {operands[0], addend}, lanes);
    }
    return editor_.emit(spv::OpFConvert, words[1], {as_half(value, lanes)});
  }

  /// A sum takes other sums and products as they are, so that the driver can still regroup and
  /// fuse them. Vulkan lets it skip their flush just so.
  Id flushed_operand(spv::Op op, Instruction words, Id operand) {
    const auto raw = unflushed_.find(operand);
    if (is_sum(op) && raw != unflushed_.end() && !editor_.is_precise(words[2])) return raw->second;
    return emit_f32_flush(editor_, operand, numbers_of_value(operand).lanes);
  }

  /// The instruction with other operands, where a behaviour acts on those.
  Id evaluate(spv::Op op, Instruction words, bool is_arithmetic) {
    const SpirvEditor::Numbers result = editor_.numbers_of(words[1]);
    Words operands(words.begin() + 3, words.end());
    const bool changes_halves = behaviours_.change_halves();

    if (changes_halves && op == spv::OpQuantizeToF16) return as_half(words[3], result.lanes);
    if (changes_halves && is_arithmetic && is_float(result, 16)) return evaluate_in_half(op, words);
    const bool narrows =
        calls(words, GLSLstd450PackHalf2x16) || (op == spv::OpFConvert && is_float(result, 16));
    for (std::size_t i = op == spv::OpExtInst ? 2 : 0; op != spv::OpLoad && i < operands.size();
         ++i) {
      const SpirvEditor::Numbers operand = numbers_of_value(operands[i]);
      if (!is_float(operand, 32)) continue;
      if (behaviours_.has(Behaviour::flush_f32))
        operands[i] = flushed_operand(op, words, operands[i]);
      if ((changes_halves && narrows) || is_mediump(words))
        operands[i] = as_half(operands[i], operand.lanes);
    }
    for (const auto& [plain, dropping] : {std::pair(GLSLstd450FMin, GLSLstd450NMin),
                                          {GLSLstd450FMax, GLSLstd450NMax},
                                          {GLSLstd450FClamp, GLSLstd450NClamp}}) {
      if (behaviours_.has(Behaviour::drop_nan) && calls(words, plain)) operands[1] = dropping;
    }
    const Id value = editor_.emit(op, words[1], operands);
    editor_.copy_precise(words[2], value);
    return value;
  }

  void compute(spv::Op op, Instruction words, bool is_arithmetic) {
    const SpirvEditor::Numbers result = editor_.numbers_of(words[1]);
    const bool rounds = is_mediump(words);
    const bool is_touched =
        op == spv::OpLoad ? rounds
                          : result.kind == spv::OpTypeFloat || calls(words, GLSLstd450PackHalf2x16);
    if (!is_touched) return editor_.emit_whole(words);
    if (behaviours_.has(Behaviour::elide_round_trip) && calls(words, GLSLstd450UnpackHalf2x16) &&
        calls(editor_.definition(words[5]), GLSLstd450PackHalf2x16)) {
      editor_.emit(spv::OpCopyObject, words[1], {editor_.definition(words[5])[5]}, words[2]);
      return;
    }
    Id value = evaluate(op, words, is_arithmetic);
    const bool widens = calls(words, GLSLstd450UnpackHalf2x16) ||
                        (op == spv::OpFConvert && is_float(numbers_of_value(words[3]), 16));
    if (is_float(result, 32)) {
      if (!rounds && (is_sum(op) || op == spv::OpFMul) && !editor_.is_precise(words[2]))
        unflushed_[words[2]] = value;
      if (behaviours_.has(Behaviour::flush_f32) && op != spv::OpLoad)
        value = emit_f32_flush(editor_, value, result.lanes);
      if (rounds || (widens && behaviours_.has(Behaviour::flush)))
        value = as_half(value, result.lanes);
    }
    editor_.emit(spv::OpCopyObject, words[1], {value}, words[2]);
  }

  SpirvEditor editor_;
  Behaviours behaviours_;
  std::map<Id, Id> unflushed_;
};

}  // namespace

Spirv imitating(const Spirv& spirv, Behaviours behaviours) {
  if (!behaviours.any()) return spirv;
  // A compiler sees a round trip or a sum through variables and calls, so those go first. A mediump
  // variable rounds, though, and the optimiser may not know cooperative matrices.
  const bool looks_through =
      behaviours.has(Behaviour::elide_round_trip) ||
      (behaviours.has(Behaviour::flush_f32) && !behaviours.has(Behaviour::mediump_half));
  const Spirv source = looks_through && !has_cooperative_matrices(spirv) ? flattened(spirv) : spirv;
  return Imitator(source, behaviours).rewrite();
}

}  // namespace vkdrift
