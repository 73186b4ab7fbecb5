#include "kernels/interpreter/instructions/families.hpp"

namespace vkdrift::interpreter {
namespace {

std::optional<std::uint64_t> specialised(Lowering& code) {
  const auto id = code.module.decoration(code.word(2), spv::DecorationSpecId);
  if (!id || !code.setting.specialisation.contains(*id)) return std::nullopt;
  return code.setting.specialisation.at(*id);
}

void define_all_as(Lowering& code, const Value& value) {
  code.define(Terms(code.scalars_of(code.word(1)).size(), code.constant(value, uint32)));
}

/// As the instruction that it holds.
void lower_constant_expression(Lowering& code) {
  const Statement outer = code.statement();
  Spirv words{outer[3] & spv::OpCodeMask, outer[1], outer[2]};
  append(words, outer.words.subspan(4));
  const spv::Op op = opcode_of(words);
  if (operation_for(op) == nullptr &&
      !is_one_of(op, {spv::OpVectorShuffle, spv::OpCompositeExtract, spv::OpCompositeInsert,
                      spv::OpQuantizeToF16, static_cast<spv::Op>(4460)}))
    throw UnknownInstruction(op);
  const Statement inner{words, outer.number, outer.file, outer.line};
  if (operation_for(op) == nullptr) {
    code.lower(inner);
  } else {
    // Without the check of a divisor, since both sides of a constant `?:` are worked out.
    code.enter(inner);
    code.define_elementwise(*operation_for(op), 3);
  }
  code.enter(outer);
}

}  // namespace

bool lower_constant(Lowering& code) {
  switch (code.op()) {
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue:
      define_all_as(code, {specialised(code).value_or(1) != 0 ? 1U : 0U});
      return true;
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse:
      define_all_as(code, {specialised(code).value_or(0) != 0 ? 1U : 0U});
      return true;
    case spv::OpConstant:
    case spv::OpSpecConstant: {
      const std::uint64_t high = code.statement().size() > 4 ? code.word(4) : 0;
      const std::uint64_t bits = specialised(code).value_or(high << 32U | code.word(3));
      define_all_as(code, {bits & mask_of(code.result_scalar().width)});
      return true;
    }
    case spv::OpConstantNull:
      define_all_as(code, {});
      return true;
    case spv::OpUndef:
      define_all_as(code, unset_value);
      return true;
    case spv::OpSpecConstantOp:
      lower_constant_expression(code);
      return true;
    default:
      return false;
  }
}

}  // namespace vkdrift::interpreter
