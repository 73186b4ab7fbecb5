#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "kernels/shader/instructions.hpp"
#include "kernels/shader/rewrite.hpp"

// SPIRV-Cross stops at any type or constant that is newer than itself, and engines use the newest.
// None of those changes an interface, so they are left out, with all code.

namespace vkdrift {
namespace {

using SpirvId = std::uint32_t;

struct EntryPoint {
  SpirvId function = 0;
  std::string name;
  bool is_alone = true;
};

EntryPoint choose_entry_point(const Spirv& spirv, const std::string& wanted) {
  std::vector<EntryPoint> entries;
  std::size_t of_any_stage = 0;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    of_any_stage += op == spv::OpEntryPoint ? 1 : 0;
    if (op == spv::OpEntryPoint && words[1] == spv::ExecutionModelGLCompute)
      entries.push_back({words[2], std::string(string_at(words, 3))});
  });
  if (entries.empty()) throw ShaderError("it has no entry point that is a compute shader");
  const EntryPoint* found =
      wanted.empty() && entries.size() == 1 ? entries.data() : find_named(entries, wanted);
  if (found == nullptr)
    throw ShaderError(fmt::format(R"(its compute entry points are [{}]; name one as "entry_point")",
                                  fmt::join(transformed(entries, &EntryPoint::name), ", ")));
  return {found->function, found->name, of_any_stage == 1};
}

/// Every operand in the functions that an entry point reaches. A literal may pass for an id.
std::set<SpirvId> reached_from(const Spirv& spirv, SpirvId entry) {
  std::map<SpirvId, std::set<SpirvId>> operands;
  SpirvId function = 0;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op == spv::OpFunction) function = words[2];
    const bool has_literals =
        op == spv::OpLine || op == spv::OpCompositeExtract || op == spv::OpVectorShuffle;
    if (function == 0 || has_literals) return;
    // An extended instruction's number stands before its operands.
    operands[function].insert(words.begin() + (op == spv::OpExtInst ? 5 : 1), words.end());
  });
  std::set<SpirvId> reached;
  for (std::vector<SpirvId> open{entry}; !open.empty();) {
    const SpirvId id = open.back();
    open.pop_back();
    if (reached.insert(id).second && operands.contains(id)) append(open, operands[id]);
  }
  return reached;
}

class DeclarationCopier {
 public:
  DeclarationCopier(const Spirv& spirv, const EntryPoint& entry) {
    if (!entry.is_alone) used_ = reached_from(spirv, entry.function);
    for_each_instruction(spirv, [this](spv::Op op, Instruction words) {
      copy_type(op, words);
      copy_value(op, words);
    });
  }

  [[nodiscard]] bool has(SpirvId id) const { return kept_.contains(id); }
  [[nodiscard]] const Spirv& words() const { return words_; }

 private:
  void keep(SpirvId id, spv::Op op, Instruction operands) {
    kept_.insert(id);
    append(words_, op, {operands.begin(), operands.end()});
  }

  /// A type that was left out becomes an empty struct.
  void need_type(SpirvId type) {
    if (!has(type)) keep(type, spv::OpTypeStruct, Spirv{type});
  }

  void copy_type(spv::Op op, Instruction words) {
    const bool is_plain = op >= spv::OpTypeVoid && op <= spv::OpTypePointer;
    if (!is_plain && op != spv::OpTypeForwardPointer && op != spv::OpTypeAccelerationStructureKHR)
      return;
    if (op == spv::OpTypeArray && !has(words[3])) return;
    // bfloat16 and the floats of 8 bits or fewer have an encoding, and are as good as their bits.
    if (op == spv::OpTypeFloat && words.size() > 3)
      return keep(words[1], spv::OpTypeInt, Spirv{words[1], std::max(words[2], 8U), 0});
    if (op == spv::OpTypeArray || op == spv::OpTypeRuntimeArray) need_type(words[2]);
    if (op == spv::OpTypePointer) need_type(words[3]);
    for (std::size_t i = 2; op == spv::OpTypeStruct && i < words.size(); ++i) need_type(words[i]);
    if (op <= spv::OpTypeVector && (op != spv::OpTypeVector || numbers_.contains(words[2])))
      numbers_.insert(words[1]);
    if (op == spv::OpTypeFloat) floats_.insert(words[1]);
    keep(words[1], op, words.subspan(1));
  }

  [[nodiscard]] bool is_workable(spv::Op op, Instruction words) const {
    if (!numbers_.contains(words[1])) return false;
    const auto are_kept = [&](Instruction ids) {
      return std::ranges::all_of(ids, [&](SpirvId id) { return has(id); });
    };
    if (op == spv::OpConstantComposite || op == spv::OpSpecConstantComposite)
      return are_kept(words.subspan(3));
    if (op != spv::OpSpecConstantOp) return true;
    if (words[3] > spv::OpNot || floats_.contains(words[1])) return false;
    if (words[3] == spv::OpCompositeExtract) return has(words[4]);
    const bool has_literals =
        words[3] == spv::OpVectorShuffle || words[3] == spv::OpCompositeInsert;
    return are_kept(words.subspan(4, has_literals ? 2 : std::dynamic_extent));
  }

  void copy_value(spv::Op op, Instruction words) {
    if (op >= spv::OpConstantTrue && op <= spv::OpSpecConstantOp && is_workable(op, words))
      keep(words[2], op, words.subspan(1));
    if (op != spv::OpVariable || (used_ && !used_->contains(words[2]))) return;
    if (is_one_of<std::uint32_t>(words[3],
                                 {spv::StorageClassUniformConstant, spv::StorageClassUniform,
                                  spv::StorageClassStorageBuffer, spv::StorageClassPushConstant,
                                  spv::StorageClassWorkgroup}))
      keep(words[2], op, words.subspan(1, 3));
  }

  std::optional<std::set<SpirvId>> used_;
  std::set<SpirvId> kept_;
  std::set<SpirvId> numbers_;  ///< the types of scalars and vectors
  std::set<SpirvId> floats_;
  Spirv words_;
};

}  // namespace

Declarations declarations_of(const Spirv& spirv, const std::string& entry_point) {
  const Spirv module = ungrouped(spirv);
  const EntryPoint entry = choose_entry_point(module, entry_point);
  const DeclarationCopier copier(module, entry);
  const SpirvId first_new = module[spirv_id_bound];
  // Before 1.4, an entry point need not list its variables.
  constexpr std::uint32_t version_1_3 = 0x10300;
  Declarations result{{spv::MagicNumber, version_1_3, 0, first_new + 3, 0}, entry.name};
  Spirv& out = result.spirv;
  append(out, spv::OpCapability, {spv::CapabilityShader});
  append(out, spv::OpMemoryModel,
         {spv::AddressingModelPhysicalStorageBuffer64, spv::MemoryModelGLSL450});
  append(out, spv::OpEntryPoint, {spv::ExecutionModelGLCompute, entry.function, 0});
  for_each_instruction(module, [&](spv::Op op, Instruction words) {
    if (op == spv::OpExecutionMode || op == spv::OpExecutionModeId) {
      const bool is_size =
          words[2] == spv::ExecutionModeLocalSize || words[2] == spv::ExecutionModeLocalSizeId;
      if (is_size && words[1] == entry.function) append(out, words);
    }
    if (!is_one_of(op, {spv::OpName, spv::OpMemberName, spv::OpDecorate, spv::OpMemberDecorate}) ||
        !copier.has(words[1]))
      return;
    if (op == spv::OpName) result.names.emplace(words[1], string_at(words, 2));
    const bool is_name = op == spv::OpName || op == spv::OpMemberName;
    if (is_name || words[op == spv::OpDecorate ? 2 : 3] <= spv::DecorationOffset)
      append(out, words);
  });
  append(out, copier.words());
  append(out, spv::OpTypeVoid, {first_new});
  append(out, spv::OpTypeFunction, {first_new + 1, first_new});
  append(out, spv::OpFunction, {first_new, entry.function, 0, first_new + 1});
  append(out, spv::OpLabel, {first_new + 2});
  append(out, spv::OpReturn, {});
  append(out, spv::OpFunctionEnd, {});
  return result;
}

}  // namespace vkdrift
