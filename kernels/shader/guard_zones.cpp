#include "kernels/shader/guards.hpp"

#include <numeric>
#include <set>

#include "kernels/shader/instructions.hpp"
#include "kernels/shader/rewrite.hpp"

namespace vkdrift {
namespace {

/// What the rewrite must know about a module's ids.
class StorageBlocks {
 public:
  explicit StorageBlocks(const Spirv& spirv) : types_(types_of(spirv)) {
    for_each_instruction(spirv, [this](spv::Op op, Instruction words) { note(op, words); });
  }

  [[nodiscard]] bool contains(std::uint32_t type) const { return blocks_.contains(type); }
  [[nodiscard]] bool share_a_type() const {
    return std::ranges::any_of(other_blocks_,
                               [this](std::uint32_t type) { return contains(type); });
  }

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
    if (op == spv::OpTypeArray || op == spv::OpTypeRuntimeArray) elements_[words[1]] = words[2];
    if (op == spv::OpVariable && words[3] == spv::StorageClassStorageBuffer)
      blocks_.insert(block_in(pointees_.at(words[1])));
    if (op == spv::OpVariable && words[3] == spv::StorageClassUniform &&
        !buffer_blocks_.contains(block_in(pointees_.at(words[1]))))
      other_blocks_.insert(block_in(pointees_.at(words[1])));
    if (op == spv::OpDecorate && words[2] == spv::DecorationBufferBlock)
      buffer_blocks_.insert(words[1]);
    if (op != spv::OpTypePointer) return;
    pointees_[words[1]] = words[3];
    if (is_one_of<std::uint32_t>(
            words[2], {spv::StorageClassPushConstant, spv::StorageClassPhysicalStorageBuffer,
                       spv::StorageClassWorkgroup}))
      other_blocks_.insert(words[3]);
  }

  /// Of a variable, which may be an array of descriptors.
  [[nodiscard]] std::uint32_t block_in(std::uint32_t type) const {
    return elements_.contains(type) ? elements_.at(type) : type;
  }

  std::map<std::uint32_t, std::uint32_t> types_;
  std::set<std::uint32_t> blocks_;
  std::set<std::uint32_t>
      buffer_blocks_;  ///< in the old way, which are storage in the class Uniform
  std::set<std::uint32_t> other_blocks_;
  std::map<std::uint32_t, std::uint32_t> strides_;
  std::map<std::uint32_t, std::uint32_t> elements_;
  std::map<std::uint32_t, std::uint32_t> last_members_;
  std::map<std::uint32_t, std::uint32_t> pointees_;
};

}  // namespace

Guarding guarding_of(const Spirv& spirv) {
  const Spirv module = ungrouped(spirv);
  const StorageBlocks blocks(module);
  Guarding guarding{.can_move_members = !blocks.share_a_type()};
  for_each_instruction(module, [&](spv::Op op, Instruction words) {
    if (op == spv::OpArrayLength && guarding.length_unit < UINT32_MAX)
      guarding.length_unit =
          std::lcm(guarding.length_unit, std::size_t{blocks.stride_behind(words[3])});
  });
  return guarding;
}

Spirv with_guard_zones(const Spirv& spirv, GuardZones zones) {
  if (zones == GuardZones{}) return spirv;
  const Spirv module = ungrouped(spirv);
  const StorageBlocks blocks(module);
  Spirv declarations(module.begin(), module.begin() + spirv_header_words);
  Spirv functions;
  for_each_instruction(module, [&](spv::Op op, Instruction words) {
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
        blocks.contains(words[1]))
      section.back() += zones.front;
  });
  append(declarations, functions);
  return zones.image_guards == 0 ? declarations
                                 : with_image_guards(declarations, zones.image_guards);
}

}  // namespace vkdrift
