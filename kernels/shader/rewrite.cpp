#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/instructions.hpp"

#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

namespace vkdrift {

namespace {

constexpr spv_target_env environment = SPV_ENV_UNIVERSAL_1_6;

Spirv run(spvtools::Optimizer& optimizer, const Spirv& spirv) {
  std::string messages;
  optimizer.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                   const char* message) { messages += message; });
  Spirv result;
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  if (!optimizer.Run(spirv.data(), spirv.size(), &result, options)) throw ShaderError(messages);
  return result;
}

}  // namespace

Spirv with_defaults(const Spirv& spirv, const std::vector<SpecConstant>& constants) {
  if (constants.empty()) return spirv;
  const Spirv module = ungrouped(spirv);
  std::map<std::uint32_t, std::uint64_t> bits_by_result;
  Spirv result(module.begin(), module.begin() + spirv_header_words);
  for_each_instruction(module, [&](spv::Op op, Instruction words) {
    Spirv operands(words.begin() + 1, words.end());
    if (op == spv::OpDecorate && words[2] == spv::DecorationSpecId) {
      const auto found = std::ranges::find(constants, words.back(), &SpecConstant::id);
      if (found != constants.end()) bits_by_result[words[1]] = found->bits;
    }
    if (op >= spv::OpSpecConstantTrue && op <= spv::OpSpecConstant &&
        bits_by_result.contains(words[2])) {
      const std::uint64_t bits = bits_by_result[words[2]];
      if (op != spv::OpSpecConstant)
        op = bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
      if (operands.size() > 2) operands[2] = static_cast<std::uint32_t>(bits);
      if (operands.size() > 3) operands[3] = static_cast<std::uint32_t>(bits >> 32U);
    }
    append(result, op, operands);
  });
  return result;
}

Spirv frozen(const Spirv& spirv) {
  spvtools::Optimizer optimizer(environment);
  optimizer.RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
      .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
  return run(optimizer, spirv);
}

Spirv flattened(const Spirv& spirv) {
  spvtools::Optimizer optimizer(environment);
  optimizer.RegisterPass(spvtools::CreateDeadBranchElimPass())
      .RegisterPass(spvtools::CreateMergeReturnPass())
      .RegisterPass(spvtools::CreateInlineExhaustivePass())
      .RegisterPass(spvtools::CreateEliminateDeadFunctionsPass())
      .RegisterPass(spvtools::CreateSSARewritePass());
  return run(optimizer, spirv);
}

Spirv optimised(const Spirv& spirv) {
  spvtools::Optimizer optimizer(environment);
  optimizer.RegisterPerformancePasses();
  return run(optimizer, frozen(spirv));
}

Spirv ungrouped(const Spirv& spirv) {
  if (!has_instruction(spirv, spv::OpDecorationGroup)) return spirv;
  // SPIRV-Tools' pass for this never ends on a module that names a member.
  std::map<std::uint32_t, std::vector<Instruction>> groups;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op == spv::OpDecorationGroup) groups[words[1]] = {};
  });
  Spirv result(spirv.begin(), spirv.begin() + spirv_header_words);
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    const bool is_for_members = op == spv::OpGroupMemberDecorate;
    const bool may_name_group =
        is_for_members ||
        is_one_of(op, {spv::OpName, spv::OpDecorate, spv::OpDecorationGroup, spv::OpGroupDecorate});
    if (!may_name_group || !groups.contains(words[1])) return append(result, words);
    if (op == spv::OpDecorate) groups[words[1]].push_back(words.subspan(2));
    if (!is_for_members && op != spv::OpGroupDecorate) return;
    const std::size_t step = is_for_members ? 2 : 1;
    for (std::size_t at = 2; at + step <= words.size(); at += step) {
      for (const Instruction decoration : groups[words[1]]) {
        Spirv operands(&words[at], &words[at] + step);
        append(operands, decoration);
        append(result, is_for_members ? spv::OpMemberDecorate : spv::OpDecorate, operands);
      }
    }
  });
  return result;
}

Spirv with_float_controls(const Spirv& spirv, const std::vector<FloatControl>& controls) {
  if (controls.empty() || !has_instruction(spirv, spv::OpTypeFloat)) return spirv;
  Spirv result(spirv.begin(), spirv.begin() + spirv_header_words);
  for (const FloatControl& control : controls)
    append(result, spv::OpCapability,
           {control.mode - spv::ExecutionModeDenormPreserve + spv::CapabilityDenormPreserve});
  bool has_extension = false;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op != spv::OpCapability && !std::exchange(has_extension, true))
      append(result, spv::OpExtension, words_of("SPV_KHR_float_controls"));
    append(result, words);
    if (op != spv::OpEntryPoint) return;
    for (const FloatControl& control : controls)
      append(result, spv::OpExecutionMode, {words[2], control.mode, control.width});
  });
  return result;
}

std::string opcode_name(std::uint32_t opcode) {
  return std::string("Op") + spvOpcodeString(opcode);
}

std::string disassemble(const Spirv& spirv) {
  std::string text;
  const auto options = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
  if (!spvtools::SpirvTools(environment).Disassemble(spirv, &text, options)) {
    throw ShaderError("the SPIR-V cannot be disassembled");
  }
  return text;
}

}  // namespace vkdrift
