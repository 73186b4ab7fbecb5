#include "kernels/shader/rewrite.hpp"

#include <map>
#include <set>
#include "kernels/shader/instructions.hpp"

namespace vkdrift {

namespace {

/// What the rewrite must know about a module's ids.
class StorageBlocks {
 public:
  explicit StorageBlocks(const Spirv& spirv) {
    for_each_instruction(spirv, [this](spv::Op op, Instruction words) { note(op, words); });
  }

  [[nodiscard]] bool contains(std::uint32_t type) const { return blocks_.contains(type); }

  /// Of the array that ends the block to which `pointer` points.
  [[nodiscard]] std::uint32_t stride_behind(std::uint32_t pointer) const {
    return strides_.at(last_members_.at(pointees_.at(types_.at(pointer))));
  }

 private:
  void note(spv::Op op, Instruction words) {
    if (op == spv::OpDecorate && words[2] == spv::DecorationArrayStride)
      strides_[words[1]] = words[3];
    if (op == spv::OpDecorate && words[2] == spv::DecorationBufferBlock) blocks_.insert(words[1]);
    if (op == spv::OpTypeStruct) last_members_[words[1]] = words.back();
    if (op == spv::OpTypePointer) pointees_[words[1]] = words[3];
    if (op == spv::OpVariable || op == spv::OpFunctionParameter || op == spv::OpCopyObject)
      types_[words[2]] = words[1];
    if (op == spv::OpVariable && words[3] == spv::StorageClassStorageBuffer)
      blocks_.insert(pointees_.at(words[1]));
  }

  std::set<std::uint32_t> blocks_;
  std::map<std::uint32_t, std::uint32_t> strides_;
  std::map<std::uint32_t, std::uint32_t> last_members_;
  std::map<std::uint32_t, std::uint32_t> pointees_;
  std::map<std::uint32_t, std::uint32_t> types_;
};

}  // namespace

Spirv with_guard_zones(const Spirv& spirv, GuardZones zones) {
  const StorageBlocks blocks(spirv);
  Spirv declarations(spirv.begin(), spirv.begin() + spirv_header_words);
  Spirv functions;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    Spirv& section = op == spv::OpFunction || !functions.empty() ? functions : declarations;
    if (op == spv::OpArrayLength) {
      const std::uint32_t whole = declarations[spirv_id_bound]++;
      const std::uint32_t excess = declarations[spirv_id_bound]++;
      append(declarations, spv::OpConstant,
             {words[1], excess, zones.back / blocks.stride_behind(words[3])});
      append(section, op, {words[1], whole, words[3], words[4]});
      append(section, spv::OpISub, {words[1], words[2], whole, excess});
      return;
    }
    append(section, words);
    if (op == spv::OpMemberDecorate && words[3] == spv::DecorationOffset &&
        blocks.contains(words[1])) {
      section.back() += zones.front;
    }
  });
  append(declarations, functions);
  return declarations;
}

}  // namespace vkdrift
