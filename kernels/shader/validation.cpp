#include "kernels/shader/validation.hpp"

#include <spirv-tools/libspirv.hpp>

#include "kernels/shader/compiler.hpp"
#include "kernels/shader/instructions.hpp"

namespace vkdrift {
namespace {

/// Keeps what it is told.
struct Validator : spvtools::SpirvTools {
  explicit Validator(spv_target_env target) : SpirvTools(target) {
    SetMessageConsumer([this](spv_message_level_t, const char*, const spv_position_t&,
                              const char* message) { messages += message; });
  }

  mutable std::string messages;  ///< Validate() is const
};

std::string complaint(const Spirv& spirv, bool has_scalar_layout) {
  const int version = spirv.size() > 1 ? spirv_minor_version(spirv) : 0;
  const spv_target_env before_1_3 = version > 3 ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_1;
  const Validator validator(version > 5 ? SPV_ENV_VULKAN_1_3 : before_1_3);
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(has_scalar_layout);
  options.SetUniformBufferStandardLayout(has_scalar_layout);
  return validator.Validate(spirv.data(), spirv.size(), options) ? "" : validator.messages + " ";
}

/// The words that this folder's rewrites read of an instruction without looking at its length.
std::size_t least_words(spv::Op op, Instruction words) {
  using enum spv::Op;
  const bool is_decoration = op == OpDecorate && words.size() > 2;
  if (is_decoration &&
      is_one_of<std::uint32_t>(words[2], {spv::DecorationArrayStride, spv::DecorationBinding,
                                          spv::DecorationDescriptorSet}))
    return 4;
  if (op == OpTypeImage) return 9;
  if (is_one_of(op, {OpArrayLength, OpSpecConstantOp, OpExtInst, OpImageFetch, OpImageRead,
                     OpImageTexelPointer}))
    return 5;
  if (is_one_of(op, {OpEntryPoint, OpMemberDecorate, OpTypePointer, OpTypeArray, OpTypeVector,
                     OpVariable, OpImageWrite, OpLoad}))
    return 4;
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op, &has_result, &has_type);
  if (has_type || is_one_of(op, {OpDecorate, OpExecutionMode, OpExecutionModeId, OpTypeFloat,
                                 OpTypeInt, OpTypeRuntimeArray}))
    return 3;
  return has_result || is_one_of(op, {OpCapability, OpName, OpMemberName}) ? 2 : 1;
}

bool has_whole_instructions(const Spirv& spirv) {
  std::size_t at = spirv_header_words;
  Instruction last;
  for (; at < spirv.size(); at += last.size()) {
    const std::size_t length = spirv[at] >> spv::WordCountShift;
    if (length > spirv.size() - at) return false;
    last = std::span(spirv).subspan(at, length);
    if (length < least_words(opcode_of(last), last)) return false;
  }
  return opcode_of(last) == spv::OpFunctionEnd;
}

}  // namespace

std::string beyond_validator(const Spirv& spirv) {
  std::string unknown;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op != spv::OpExtension || !unknown.empty()) return;
    Spirv probe{spv::MagicNumber, spirv[1], 0, 1, 0};
    append(probe, spv::OpCapability, {spv::CapabilityShader});
    append(probe, spv::OpCapability, {spv::CapabilityLinkage});
    append(probe, words);
    append(probe, spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
    const Validator validator(SPV_ENV_UNIVERSAL_1_6);
    std::ignore = validator.Validate(probe);
    if (validator.messages.find("unrecognized extension") != std::string::npos)
      unknown = string_at(words, 1);
  });
  return unknown;
}

std::string why_invalid(const Spirv& spirv) {
  std::string why = complaint(spirv, true);
  // Naga's modules break these recent rules on layouts and on atomics' semantics, and drivers take
  // them.
  const bool is_tolerated = why.find("None-10684") != std::string::npos ||
                            why.find("MemorySemantics-10871") != std::string::npos;
  if (is_tolerated && Validator(SPV_ENV_UNIVERSAL_1_6).Validate(spirv)) why.clear();
  if (!why.empty() && has_whole_instructions(spirv) && !beyond_validator(spirv).empty())
    why.clear();
  return why;
}

bool needs_scalar_layout(const Spirv& spirv) {
  return !complaint(spirv, false).empty() && complaint(spirv, true).empty();
}

}  // namespace vkdrift
