#include "kernels/shader/uses.hpp"

#include <stdexcept>

#include "kernels/shader/instructions.hpp"

namespace vkdrift {
namespace {

using DTypes = std::set<DType>;

class DisjointIds {
 public:
  std::uint32_t root(std::uint32_t id) {
    std::uint32_t top = id;
    while (parents_.contains(top)) top = parents_[top];
    while (id != top) id = std::exchange(parents_[id], top);
    return top;
  }
  void join(std::uint32_t one, std::uint32_t other) {
    if (root(one) != root(other)) parents_.emplace(root(one), root(other));
  }

 private:
  std::map<std::uint32_t, std::uint32_t> parents_;
};

DType scalar_dtype(spv::Op op, const Spirv& words) {
  const std::uint32_t width = words.at(2);
  if (op == spv::OpTypeFloat && width == 16) return words.size() > 3 ? DType::bf16 : DType::f16;
  if (op == spv::OpTypeFloat && width == 32) return DType::f32;
  const bool is_signed = op == spv::OpTypeInt && words.at(3) != 0;
  if (width <= 8) return is_signed ? DType::i8 : DType::u8;
  if (width == 16) return is_signed ? DType::i16 : DType::u16;
  return is_signed && width == 32 ? DType::i32 : DType::u32;
}

class UseFinder {
 public:
  UseFinder(const Spirv& spirv, std::string entry_point) : entry_point_(std::move(entry_point)) {
    for (std::size_t at = spirv_header_words; at < spirv.size();) {
      const std::size_t length = spirv[at] >> spv::WordCountShift;
      if (length == 0 || at + length > spirv.size())
        throw std::runtime_error("its module is no whole SPIR-V");
      declare({&spirv[at], &spirv[at] + length});
      at += length;
    }
  }

  ShaderUses find() {
    std::set<std::uint32_t> seen;
    while (!called_.empty()) {
      std::tie(function_, is_decoding_) = called_.back();
      called_.pop_back();
      if (!seen.insert(function_).second) continue;
      for (const Spirv& words : bodies_[function_]) {
        follow_pointers(words);
        note_access(words);
        follow_bits(words);
      }
    }
    for (const auto& [variable, number] : bindings_) {
      if (!is_sampler(variable)) aliases_[{sets_[variable], number}].push_back(variable);
    }
    for (const auto& [place, variables] : aliases_) {
      if (const std::optional<Use> use = use_of(variables)) uses_.descriptors[place] = *use;
    }
    uses_.addresses = use_of({any_address});
    return uses_;
  }

 private:
  /// No id is 0.
  static constexpr std::uint32_t any_address = 0;
  // Older headers lack them.
  static constexpr std::array matrix_types{4456, 5358};
  static constexpr std::array matrix_loads{4457, 5359, 5367};
  static constexpr std::array matrix_callers{5366, 5367, 5369};
  static constexpr std::array matrix_stores{4458, 5360, 5368};

  struct Access {
    std::uint32_t pointer;
    bool reads;
    bool writes;
  };

  void declare(Spirv words) {
    const spv::Op op = opcode_of(words);
    bool has_result = false;
    bool has_type = contains(matrix_loads, op);
    if (!has_type) spv::HasResultAndType(op, &has_result, &has_type);
    if (has_type) types_[words.at(2)] = words.at(1);
    if (op == spv::OpFunction) function_ = words.at(2);
    if (op == spv::OpFunctionParameter) parameters_[function_].push_back(words.at(2));
    if (function_ != 0) return bodies_[function_].push_back(std::move(words));

    if (op == spv::OpEntryPoint && words.at(1) == spv::ExecutionModelGLCompute &&
        (entry_point_.empty() || string_at(words, 3) == entry_point_))
      called_.emplace_back(words.at(2), false);
    if (op == spv::OpDecorate && words.at(2) == spv::DecorationBinding)
      bindings_[words[1]] = words.at(3);
    if (op == spv::OpDecorate && words.at(2) == spv::DecorationDescriptorSet)
      sets_[words[1]] = words.at(3);
    if (has_type && op != spv::OpVariable) constants_.insert(words[2]);
    if ((op >= spv::OpTypeVoid && op <= spv::OpTypePointer) || contains(matrix_types, op))
      declare_type(op, words);
  }

  void declare_type(spv::Op op, const Spirv& words) {
    definitions_[words.at(1)] = words;
    DTypes& scalars = scalars_[words[1]];
    if (op == spv::OpTypeInt || op == spv::OpTypeFloat) {
      scalars = {scalar_dtype(op, words)};
    } else if (op == spv::OpTypeStruct) {
      for (std::size_t i = 2; i < words.size(); ++i) scalars.merge(DTypes(scalars_[words[i]]));
    } else if (op != spv::OpTypePointer && words.size() > 2) {
      scalars = scalars_[words[2]];
    }
  }

  const Spirv& type_of(std::uint32_t id) { return definitions_[types_[id]]; }
  bool points_into(std::uint32_t id, std::initializer_list<std::uint32_t> storages) {
    return opcode_of(type_of(id)) == spv::OpTypePointer && contains(storages, type_of(id).at(2));
  }
  bool is_sampler(std::uint32_t variable) {
    const Spirv* type = &definitions_[type_of(variable).at(3)];
    if (is_one_of(opcode_of(*type), {spv::OpTypeArray, spv::OpTypeRuntimeArray}))
      type = &definitions_[type->at(2)];
    return opcode_of(*type) == spv::OpTypeSampler;
  }
  bool is_handle(std::uint32_t id) {
    return is_one_of(opcode_of(type_of(id)),
                     {spv::OpTypePointer, spv::OpTypeImage, spv::OpTypeSampledImage});
  }

  /// Pairs of ids whose values an instruction passes from one to the other unchanged.
  std::vector<std::array<std::uint32_t, 2>> moves_of(const Spirv& words) {
    std::vector<std::array<std::uint32_t, 2>> moves;
    const auto from = [&](std::size_t first, std::size_t count, std::size_t step = 1) {
      for (std::size_t i = first; i < std::min(first + count, words.size()); i += step)
        moves.push_back({words[2], words[i]});
    };
    const spv::Op op = opcode_of(words);
    if ((op >= spv::OpAccessChain && op <= spv::OpPtrAccessChain) || contains(matrix_loads, op) ||
        is_one_of(op, {spv::OpLoad, spv::OpCopyObject, spv::OpCopyLogical, spv::OpBitcast,
                       spv::OpCompositeExtract, spv::OpVectorExtractDynamic, spv::OpImage,
                       spv::OpSampledImage, spv::OpImageTexelPointer, spv::OpAtomicLoad}))
      from(3, 1);
    if (is_one_of(op, {spv::OpVectorShuffle, spv::OpCompositeInsert, spv::OpVectorInsertDynamic}))
      from(3, 2);
    if (op == spv::OpCompositeConstruct) from(3, words.size());
    if (op == spv::OpPhi) from(3, words.size(), 2);
    if (op == spv::OpSelect) from(4, 2);
    if (op == spv::OpAtomicExchange || op == spv::OpAtomicCompareExchange) {
      from(3, 1);
      from(op == spv::OpAtomicExchange ? 6 : 7, 1);
    }
    if (op == spv::OpStore || contains(matrix_stores, op))
      moves.push_back({words.at(1), words.at(2)});
    if (op == spv::OpAtomicStore) moves.push_back({words.at(1), words.at(4)});
    if (op == spv::OpReturnValue) moves.push_back({function_, words.at(1)});
    if (op != spv::OpFunctionCall) return moves;
    from(3, 1);
    for (std::size_t i = 4; i < words.size(); ++i)
      moves.push_back({parameters_[words[3]].at(i - 4), words[i]});
    return moves;
  }

  void follow_pointers(const Spirv& words) {
    const spv::Op op = opcode_of(words);
    if (op == spv::OpFunctionCall) called_.emplace_back(words.at(3), is_decoding_);
    for (std::size_t i = 4; contains(matrix_callers, op) && i < words.size(); ++i) {
      if (parameters_.contains(words[i]))
        called_.emplace_back(words[i], contains(matrix_loads, op));
    }
    for (const auto [one, other] : moves_of(words)) {
      const auto is_address = [this](std::uint32_t id) {
        return points_into(id, {spv::StorageClassPhysicalStorageBuffer});
      };
      if (is_handle(one) && is_handle(other) && !is_address(one) && !is_address(other))
        places_.join(one, other);
    }
  }

  void add_access(std::uint32_t pointer, bool reads, bool writes) {
    if (points_into(pointer, {spv::StorageClassPhysicalStorageBuffer})) {
      if (is_decoding_) return;
      places_.join(pointer, any_address);
      bits_.join(pointer, any_address);
    }
    accesses_.push_back({pointer, reads, writes});
  }

  void note_access(const Spirv& words) {
    const spv::Op op = opcode_of(words);
    const bool is_sampling = op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageDrefGather;
    uses_.samples = uses_.samples || (is_sampling && op != spv::OpImageFetch);
    if (op == spv::OpLoad && is_handle(words.at(2))) return add_access(words.at(3), false, false);
    if (op == spv::OpArrayLength) return add_access(words.at(3), false, false);
    if (is_sampling || contains(matrix_loads, op) ||
        is_one_of(op, {spv::OpLoad, spv::OpImageRead, spv::OpAtomicLoad}))
      return add_access(words.at(3), true, false);
    if (op == spv::OpCopyMemory) add_access(words.at(2), true, false);
    if (contains(matrix_stores, op) ||
        is_one_of(op, {spv::OpStore, spv::OpCopyMemory, spv::OpImageWrite, spv::OpAtomicStore}))
      return add_access(words.at(1), false, true);
    if ((op >= spv::OpAtomicExchange && op <= spv::OpAtomicXor) ||
        is_one_of(op, {spv::OpAtomicFAddEXT, spv::OpAtomicFMinEXT, spv::OpAtomicFMaxEXT}))
      add_access(words.at(3), true, true);
  }

  void follow_bits(const Spirv& words) {
    constexpr std::uint32_t pack_halves = 58;
    constexpr std::uint32_t unpack_halves = 62;
    const auto moves = moves_of(words);
    for (const auto [one, other] : moves) {
      if (constants_.contains(one) || constants_.contains(other)) continue;
      bits_.join(one, other);
      for (const std::uint32_t id : {one, other}) {
        const DTypes& scalars = scalars_[types_[id]];
        for (const DType dtype : scalars) {
          if (is_float(dtype) || scalars.size() > 1) meanings_.emplace_back(id, dtype);
        }
      }
    }
    const spv::Op op = opcode_of(words);
    if (op == spv::OpExtInst && words.at(4) == unpack_halves)
      meanings_.emplace_back(words.at(5), DType::f16);
    if (op == spv::OpExtInst && words.at(4) == pack_halves) {
      meanings_.emplace_back(words[2], DType::f16);
      return;
    }
    const bool has_value =
        words.size() > 2 && types_.contains(words[2]) && types_[words[2]] == words[1];
    const bool is_given =
        op == spv::OpLoad &&
        points_into(words.at(3), {spv::StorageClassInput, spv::StorageClassPushConstant});
    const bool computes = moves.empty() && op != spv::OpFunction &&
                          op != spv::OpFunctionParameter && op != spv::OpUndef;
    if (has_value && (computes || is_given) && std::ranges::any_of(scalars_[words[1]], is_integer))
      meanings_.emplace_back(words[2], DType::u32);
  }

  std::optional<Use> use_of(const std::vector<std::uint32_t>& variables) {
    const auto is_among = [&](DisjointIds& sets, std::uint32_t id) {
      return std::ranges::any_of(variables,
                                 [&](auto one) { return sets.root(one) == sets.root(id); });
    };
    std::optional<Use> use;
    std::array<DTypes, 2> loaded_and_stored;
    for (const auto& [pointer, reads, writes] : accesses_) {
      if (!is_among(places_, pointer)) continue;
      use = {use.value_or(Use()).is_read || reads, use.value_or(Use()).is_written || writes};
      if ((reads || writes) && opcode_of(type_of(pointer)) == spv::OpTypePointer)
        loaded_and_stored[writes ? 1 : 0].merge(DTypes(scalars_[type_of(pointer).at(3)]));
    }
    if (!use) return use;
    const DTypes& declared = loaded_and_stored[use->is_written ? 1 : 0];
    use->dtype = common_dtype(declared);
    if (declared.size() != 1 || is_float(use->dtype)) return use;
    DTypes meanings;
    for (const auto& [id, dtype] : meanings_) {
      if (is_among(bits_, id)) meanings.insert(dtype);
    }
    if (meanings.size() == 1 && is_float(*meanings.begin())) use->dtype = *meanings.begin();
    return use;
  }

  std::string entry_point_;
  std::uint32_t function_ = 0;
  /// A matrix load's function gets addresses into the buffer that is loaded.
  bool is_decoding_ = false;
  std::vector<std::pair<std::uint32_t, bool>> called_;
  std::map<std::uint32_t, std::vector<Spirv>> bodies_;
  std::map<std::uint32_t, std::vector<std::uint32_t>> parameters_;
  std::map<std::uint32_t, std::uint32_t> types_;
  std::map<std::uint32_t, Spirv> definitions_;  ///< of types
  std::map<std::uint32_t, DTypes> scalars_;     ///< within each type
  std::set<std::uint32_t> constants_;
  std::map<std::uint32_t, std::uint32_t> sets_;
  std::map<std::uint32_t, std::uint32_t> bindings_;
  std::map<std::array<std::uint32_t, 2>, std::vector<std::uint32_t>> aliases_;
  DisjointIds places_;  ///< pointers and images, with the variables that they lead into
  DisjointIds bits_;    ///< ids between which bits move unchanged
  std::vector<Access> accesses_;
  std::vector<std::pair<std::uint32_t, DType>> meanings_;  ///< what an id's bits are known to be
  ShaderUses uses_;
};

}  // namespace

DType common_dtype(const DTypes& all) {
  if (all.size() == 1) return *all.begin();
  std::size_t narrowest = all.empty() ? 1 : 4;
  for (const DType dtype : all) narrowest = std::min(narrowest, size_of(dtype));
  return std::array{DType::u8, DType::u16, DType::u32}[narrowest / 2];
}

ShaderUses uses_of(const Spirv& spirv, const std::string& entry_point) {
  return UseFinder(spirv, entry_point).find();
}

}  // namespace vkdrift
