#include <fmt/format.h>

#include <set>

#include "kernels/shader/instructions.hpp"
#include "kernels/shader/reflection.hpp"
#include "vulkan_registry.hpp"

namespace vkdrift {
namespace {

/// The registry says only which features may allow a capability. How it is used decides among them.
class Uses {
 public:
  explicit Uses(const Spirv& spirv) : types_(types_of(spirv)) {
    for_each_instruction(spirv, [this](spv::Op op, Instruction words) { note(op, words); });
  }

  /// "Buffer", "Shared" or "Image", for atomics on floats or 64 bits.
  std::set<std::string> wide_atomics;
  std::set<std::string> features;

 private:
  void note(spv::Op op, Instruction words) {
    if (op == spv::OpTypePointer) storage_[words[1]] = words[2];
    if (op == spv::OpTypeFloat || op == spv::OpTypeInt) widths_[words[1]] = words[2];
    if (op == spv::OpTypeVector) widths_[words[1]] = widths_[words[2]];
    if (op == spv::OpTypeFloat) floats_.insert(words[1]);
    const bool is_float_atomic =
        is_one_of(op, {spv::OpAtomicFAddEXT, spv::OpAtomicFMinEXT, spv::OpAtomicFMaxEXT});
    const bool is_atomic =
        op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor && op != spv::OpAtomicStore;
    if (is_float_atomic || (is_atomic && widths_[words[1]] == 64)) {
      const std::uint32_t storage = storage_[types_[words[3]]];
      const char* memory = storage == spv::StorageClassImage ? "Image" : "Buffer";
      wide_atomics.insert(storage == spv::StorageClassWorkgroup ? "Shared" : memory);
    }
    if (op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap) {
      const std::uint32_t width = widths_[words[1]];
      if (width == 8 || width == 16 || (width == 64 && !floats_.contains(words[1])))
        features.insert("shaderSubgroupExtendedTypes");
    }
    if (op == spv::OpExecutionModeId && words[2] == spv::ExecutionModeLocalSizeId)
      features.insert("maintenance4");
    if (op != spv::OpExecutionMode || words[2] < spv::ExecutionModeDenormPreserve ||
        words[2] > spv::ExecutionModeRoundingModeRTZ)
      return;
    constexpr std::array modes{"DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve",
                               "RoundingModeRTE", "RoundingModeRTZ"};
    features.insert(fmt::format("shader{}Float{}",
                                modes[words[2] - spv::ExecutionModeDenormPreserve], words[3]));
  }

  std::map<std::uint32_t, std::uint32_t> types_;
  std::map<std::uint32_t, std::uint32_t> storage_;
  std::map<std::uint32_t, std::uint32_t> widths_;
  std::set<std::uint32_t> floats_;
};

std::vector<std::string> needs_of(const registry::Requirement& row, const Uses& uses) {
  const bool is_float_control = row.capability >= spv::CapabilityDenormPreserve &&
                                row.capability <= spv::CapabilityRoundingModeRTZ;
  // Vulkan 1.1 has the basic subgroup operations in compute shaders.
  if (row.any_of.empty() || is_float_control || row.capability == spv::CapabilityGroupNonUniform)
    return {};
  std::vector<std::string> needs;
  for (const std::string& memory : uses.wide_atomics) {
    const std::size_t start = row.any_of.find("shader" + memory);
    if (start != std::string::npos && row.name.find("Atomic") != std::string::npos)
      needs.emplace_back(row.any_of.substr(start, row.any_of.find(' ', start) - start));
  }
  return needs.empty() ? std::vector{std::string(row.any_of)} : needs;
}

}  // namespace

std::vector<std::string> features_needed_by(const Spirv& spirv) {
  const Uses uses(spirv);
  std::vector<std::string> features;
  std::vector<std::string> unknown;
  bool is_newer = false;
  const int version = spirv_minor_version(spirv);
  if (version > 3) features.emplace_back(version > 5 ? "Vulkan 1.3" : "Vulkan 1.2");
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op == spv::OpCapability) {
      const auto* row =
          std::ranges::find(registry::capabilities, words[1], &registry::Requirement::capability);
      if (row != registry::capabilities.end()) return append(features, needs_of(*row, uses));
      unknown.push_back(fmt::format("SPIR-V capability {}, or vkdrift cannot enable it", words[1]));
    }
    if (op != spv::OpExtension) return;
    const std::string_view name = string_at(words, 1);
    if (const auto* row = find_named(registry::spirv_extensions, name))
      return append(features, needs_of(*row, uses));
    // One that is newer than the registry brings its capabilities, and by custom has such a name.
    is_newer = true;
    const std::size_t vendor_end = std::min(name.find('_', 4), name.size());
    const std::string_view vendor =
        name.substr(0, vendor_end).substr(std::min<std::size_t>(3, vendor_end));
    features.push_back(fmt::format("VK{0}{1} or VK{0}_shader{1}", vendor, name.substr(vendor_end)));
  });
  if (!is_newer) append(features, unknown);
  append(features, uses.features);
  return features;
}

}  // namespace vkdrift
