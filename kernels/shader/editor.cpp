#include "kernels/shader/editor.hpp"

#include <string_view>

namespace vkdrift {

SpirvEditor::SpirvEditor(const Spirv& spirv) : spirv_(spirv), next_id_(spirv[spirv_id_bound]) {
  for_each_instruction(spirv, [this](spv::Op op, Instruction words) {
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(op, &has_result, &has_type);
    if (has_result) definitions_[words[has_type ? 2 : 1]] = words;
    if (op == spv::OpDecorate && words[2] == spv::DecorationRelaxedPrecision)
      relaxed_.insert(words[1]);
    if (op == spv::OpDecorate && words[2] == spv::DecorationNoContraction)
      precise_.insert(words[1]);
    if (op == spv::OpExtInstImport && string_at(words, 2) == "GLSL.std.450") glsl_ = words[1];
    // These may be declared only once.
    if (op >= spv::OpTypeBool && op <= spv::OpTypeVector) {
      Words key{op};
      key.insert(key.end(), words.begin() + 2, words.end());
      declared_[key] = words[1];
    }
  });
}

Spirv SpirvEditor::rewrite(const std::function<bool(spv::Op, Instruction)>& replace) {
  Spirv globals;
  for_each_instruction(spirv_, [&](spv::Op op, Instruction words) {
    if (functions_.empty() && op != spv::OpFunction) {
      append(globals, words);
    } else if (!replace(op, words)) {
      emit_whole(words);
    }
  });
  Spirv result(spirv_.begin(), spirv_.begin() + spirv_header_words);
  globals.insert(globals.begin(), result.begin(), result.end());
  append(result, capabilities_);
  for_each_instruction(globals, [&](spv::Op op, Instruction words) {
    if (op == spv::OpDecorate) append(result, std::exchange(decorations_, {}));
    Words operands(words.begin() + 1, words.end());
    for (const Id variable : op == spv::OpEntryPoint ? interface_ : Words()) {
      if (!contains(words.subspan(3 + words_of(string_at(words, 3)).size()), variable))
        operands.push_back(variable);
    }
    append(result, op, operands);
  });
  append(result, declarations_);
  append(result, functions_);
  result[spirv_id_bound] = next_id_;
  return result;
}

Instruction SpirvEditor::definition(Id id) const {
  const auto found = definitions_.find(id);
  return found != definitions_.end() ? found->second : Instruction();
}

SpirvEditor::Numbers SpirvEditor::numbers_of(Id type) const {
  const auto words = definition(type);
  const spv::Op op = opcode_of(words);
  if (op == spv::OpTypeFloat || op == spv::OpTypeInt) return {op, words[2]};
  if (op != spv::OpTypeVector) return {};
  Numbers numbers = numbers_of(words[2]);
  numbers.lanes = words[3];
  return numbers;
}

SpirvEditor::Id SpirvEditor::declare(spv::Op op, const Words& before_result,
                                     const Words& after_result) {
  Words key{op};
  append(key, before_result);
  append(key, after_result);
  Id& id = declared_[key];
  if (id == 0) id = declare_anew(op, before_result, after_result);
  return id;
}

SpirvEditor::Id SpirvEditor::declare_anew(spv::Op op, Words before_result,
                                          const Words& after_result) {
  before_result.push_back(next_id_);
  append(before_result, after_result);
  append(declarations_, op, before_result);
  return next_id_++;
}

SpirvEditor::Id SpirvEditor::type(Numbers numbers) {
  if (numbers.lanes > 1)
    return declare(spv::OpTypeVector, {}, {type({numbers.kind, numbers.bits}), numbers.lanes});
  if (numbers.kind == spv::OpTypeBool) return declare(numbers.kind, {}, {});
  return declare(numbers.kind, {},
                 numbers.kind == spv::OpTypeInt ? Words{numbers.bits, 0} : Words{numbers.bits});
}

SpirvEditor::Id SpirvEditor::constant(Numbers numbers, std::uint32_t bits) {
  if (numbers.lanes == 1) return declare(spv::OpConstant, {type(numbers)}, {bits});
  return declare(spv::OpConstantComposite, {type(numbers)},
                 Words(numbers.lanes, constant({numbers.kind, numbers.bits}, bits)));
}

SpirvEditor::Id SpirvEditor::emit(spv::Op op, Id type, const Words& operands, Id result) {
  Words all{type, result != 0 ? result : next_id_++};
  append(all, operands);
  append(functions_, op, all);
  return all[1];
}

void SpirvEditor::copy_precise(Id from, Id to) {
  if (is_precise(from)) append(decorations_, spv::OpDecorate, {to, spv::DecorationNoContraction});
}

}  // namespace vkdrift
