#include <algorithm>

#include "kernels/shader/editor.hpp"
#include "kernels/shader/guards.hpp"

namespace vkdrift {

namespace {

class SharedPoisoner {
 public:
  SharedPoisoner(const Spirv& spirv, const ShaderInterface& interface)
      : editor_(spirv), interface_(interface), version_(spirv_minor_version(spirv)) {
    Id entry = 0;
    Id function = 0;
    for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
      if (op == spv::OpMemoryModel) has_vulkan_model_ = words[2] == spv::MemoryModelVulkan;
      if (op == spv::OpEntryPoint && words[1] == spv::ExecutionModelGLCompute &&
          string_at(words, 3) == interface.entry_point)
        entry = words[2];
      if (op == spv::OpDecorate && words[2] == spv::DecorationBuiltIn &&
          words.back() == spv::BuiltInLocalInvocationIndex)
        index_variable_ = words[1];
      if (op == spv::OpFunction) function = words[2];
      if (function == entry &&
          (op == spv::OpVariable || (op == spv::OpLabel && start_ == nullptr)) && entry != 0)
        start_ = words.data();
    });
  }

  Spirv rewrite() {
    return editor_.rewrite([this](spv::Op /*op*/, Instruction words) {
      if (words.data() != start_) return false;
      editor_.emit_whole(words);
      poison_all();
      return true;
    });
  }

 private:
  using Id = SpirvEditor::Id;
  using Words = SpirvEditor::Words;
  static constexpr SpirvEditor::Numbers word{spv::OpTypeInt, 32};

  /// Into an array or a matrix of this length, or else to a member.
  struct Descent {
    std::uint32_t length;
    std::uint32_t member = 0;
  };

  Id number(std::size_t value) { return editor_.constant(word, value); }
  Id apply(spv::Op op, Id a, std::size_t b) {
    return editor_.emit(op, editor_.type(word), {a, number(b)});
  }

  Id load_invocation_index() {
    Id type = editor_.type(word);
    if (index_variable_ == 0) {
      index_variable_ = editor_.declare_anew(
          spv::OpVariable,
          {editor_.declare(spv::OpTypePointer, {}, {spv::StorageClassInput, type})},
          {spv::StorageClassInput});
      editor_.annotate(spv::OpDecorate,
                       {index_variable_, spv::DecorationBuiltIn, spv::BuiltInLocalInvocationIndex});
    } else {
      type = editor_.definition(editor_.definition(index_variable_)[1])[3];
    }
    editor_.add_to_interfaces(index_variable_);
    return editor_.emit(spv::OpLoad, type, {index_variable_});
  }

  void poison_all() {
    invocation_ = load_invocation_index();
    for (const Id variable : interface_.shared_variables) {
      const Instruction words = editor_.definition(variable);
      const bool has_initialiser = words.size() > 4;
      if (has_initialiser) continue;
      if (version_ > 3) editor_.add_to_interfaces(variable);
      poison_within(variable, editor_.definition(words[1])[3], {});
    }
    const Id scope = number(spv::ScopeWorkgroup);
    editor_.emit_whole(Words{
        4U << spv::WordCountShift | spv::OpControlBarrier, scope, scope,
        number(spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsWorkgroupMemoryMask)});
  }

  void poison_within(Id variable, Id type, std::vector<Descent> path) {
    const Instruction words = editor_.definition(type);
    const spv::Op op = opcode_of(words);
    if (op >= spv::OpTypeBool && op <= spv::OpTypeVector) return store_all(variable, type, path);
    path.push_back({});
    for (std::uint32_t member = 0; op == spv::OpTypeStruct && member + 2 < words.size(); ++member) {
      path.back().member = member;
      poison_within(variable, words[member + 2], path);
    }
    if (op == spv::OpTypeMatrix) path.back().length = words[3];
    if (interface_.array_lengths.contains(type))
      path.back().length = interface_.array_lengths.at(type);
    if (path.back().length > 0) poison_within(variable, words[2], path);
  }

  Id poison_of(Id type) {
    const Instruction words = editor_.definition(type);
    if (opcode_of(words) == spv::OpTypeBool)
      return editor_.declare(spv::OpConstantTrue, {type}, {});
    if (opcode_of(words) == spv::OpTypeVector)
      return editor_.declare(spv::OpConstantComposite, {type},
                             Words(words[3], poison_of(words[2])));
    // NaN as a double, a float, halves and bfloat16s.
    constexpr std::uint32_t bits = 0x7ff5'7ff5;
    return editor_.declare(spv::OpConstant, {type},
                           words[2] == 64 ? Words{bits, bits} : Words{bits >> (32 - words[2])});
  }

  void store_all(Id variable, Id type, const std::vector<Descent>& path) {
    std::size_t count = 1;
    for (const Descent& descent : path) count *= std::max(descent.length, 1U);
    const auto [x, y, z] = interface_.workgroup_size;
    for (std::size_t first = 0; first < count && stores_left_ > 0;
         first += x * y * z, --stores_left_) {
      Words chain(path.size() + 1, variable);
      // Past the end it wraps round.
      Id rest = apply(spv::OpIAdd, invocation_, first);
      for (std::size_t i = path.size(); i-- > 0;) {
        chain[i + 1] =
            path[i].length == 0 ? number(path[i].member) : apply(spv::OpUMod, rest, path[i].length);
        if (path[i].length != 0) rest = apply(spv::OpUDiv, rest, path[i].length);
      }
      Words store{
          editor_.emit(spv::OpAccessChain,
                       editor_.declare(spv::OpTypePointer, {}, {spv::StorageClassWorkgroup, type}),
                       chain),
          poison_of(type)};
      if (has_vulkan_model_)
        append(store, Words{spv::MemoryAccessMakePointerAvailableMask |
                                spv::MemoryAccessNonPrivatePointerMask,
                            number(spv::ScopeWorkgroup)});
      Words whole;
      append(whole, spv::OpStore, store);
      editor_.emit_whole(whole);
    }
  }

  SpirvEditor editor_;
  const ShaderInterface& interface_;
  int version_;
  bool has_vulkan_model_ = false;
  const std::uint32_t* start_ = nullptr;  ///< the entry point's label, or its last variable
  Id index_variable_ = 0;
  Id invocation_ = 0;
  std::size_t stores_left_ = 1024;  ///< more take a driver too long to compile
};

}  // namespace

Spirv with_poisoned_shared_memory(const Spirv& spirv, const ShaderInterface& interface) {
  return interface.shared_variables.empty() ? spirv : SharedPoisoner(spirv, interface).rewrite();
}

}  // namespace vkdrift
