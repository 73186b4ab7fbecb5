#include "kernels/shader/rewrite.hpp"

#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>
#include <unordered_map>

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
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> words;
  for (const SpecConstant& constant : constants) {
    words[constant.id] = {static_cast<std::uint32_t>(constant.bits)};
    if (constant.number.size == 8) words[constant.id].push_back(constant.bits >> 32U);
  }
  spvtools::Optimizer optimizer(environment);
  optimizer.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(words));
  return run(optimizer, spirv);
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

std::string disassemble(const Spirv& spirv) {
  std::string text;
  const auto options = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
  if (!spvtools::SpirvTools(environment).Disassemble(spirv, &text, options)) {
    throw ShaderError("the SPIR-V cannot be disassembled");
  }
  return text;
}

}  // namespace vkdrift
