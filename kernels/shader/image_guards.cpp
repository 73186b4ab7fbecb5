#include "kernels/shader/compiler.hpp"
#include "kernels/shader/editor.hpp"
#include "kernels/shader/guards.hpp"

namespace vkdrift {
namespace {

/// It adds no branch, so control flow stays as uniform as it was.
class ImageGuarder {
 public:
  ImageGuarder(const Spirv& spirv, std::uint32_t first_binding)
      : editor_(spirv), first_binding_(first_binding), version_(spirv_minor_version(spirv)) {
    for_each_instruction(spirv, [this](spv::Op op, Instruction words) {
      if (op == spv::OpDecorate && words[2] == spv::DecorationDescriptorSet)
        places_[words[1]][0] = words[3];
      if (op == spv::OpDecorate && words[2] == spv::DecorationBinding)
        places_[words[1]][1] = words[3];
    });
  }

  Spirv rewrite() {
    editor_.add_capability(spv::CapabilityImageQuery);
    return editor_.rewrite([this](spv::Op op, Instruction words) {
      if (op == spv::OpImageWrite) mark_stray_write(words[1], words[2]);
      if (op == spv::OpImageTexelPointer)
        mark_stray_write(
            editor_.emit(spv::OpLoad, editor_.definition(type_of(words[3]))[3], {words[3]}),
            words[4], words[3]);
      return (op == spv::OpImageFetch || op == spv::OpImageRead) && poison_stray_read(op, words);
    });
  }

 private:
  using Id = SpirvEditor::Id;
  using Words = SpirvEditor::Words;
  static constexpr SpirvEditor::Numbers word{spv::OpTypeInt, 32};

  [[nodiscard]] Id type_of(Id value) const { return editor_.definition(value)[1]; }

  /// The OpTypeImage within a variable's or a value's type; empty for any other.
  [[nodiscard]] Instruction image_type(Id type) const {
    const Instruction words = editor_.definition(type);
    const spv::Op op = opcode_of(words);
    if (op == spv::OpTypePointer)
      return words[2] == spv::StorageClassUniformConstant ? image_type(words[3]) : Instruction();
    if (is_one_of(op, {spv::OpTypeArray, spv::OpTypeRuntimeArray, spv::OpTypeSampledImage}))
      return image_type(words[2]);
    return op == spv::OpTypeImage ? words : Instruction();
  }

  /// For a function's parameter, the first of its type.
  [[nodiscard]] Id variable_of(Id image) const {
    const Instruction words = editor_.definition(image);
    if (opcode_of(words) == spv::OpVariable) return image;
    if (is_one_of(opcode_of(words),
                  {spv::OpLoad, spv::OpImage, spv::OpSampledImage, spv::OpCopyObject,
                   spv::OpAccessChain, spv::OpInBoundsAccessChain}))
      return variable_of(words[3]);
    const auto found = std::ranges::find_if(places_, [&](const auto& place) {
      return image_type(type_of(place.first)).data() == image_type(words[1]).data();
    });
    return found != places_.end() ? found->first : 0;
  }

  Id declare_block() {
    const Id words = editor_.declare_anew(
        spv::OpTypeArray, {}, {editor_.type(word), editor_.constant(word, image_guard_words)});
    const Id block = editor_.declare_anew(spv::OpTypeStruct, {}, {words});
    editor_.annotate(spv::OpDecorate, {words, spv::DecorationArrayStride, 4});
    editor_.annotate(spv::OpMemberDecorate, {block, 0, spv::DecorationOffset, 0});
    editor_.annotate(spv::OpDecorate,
                     {block, version_ < 3 ? spv::DecorationBufferBlock : spv::DecorationBlock});
    return block;
  }

  Id guard_word(Id variable, Id index) {
    const std::uint32_t storage =
        version_ < 3 ? spv::StorageClassUniform : spv::StorageClassStorageBuffer;
    Id& guard = guards_[variable];
    if (guard == 0) {
      guard = editor_.declare_anew(
          spv::OpVariable, {editor_.declare(spv::OpTypePointer, {}, {storage, declare_block()})},
          {storage});
      editor_.annotate(spv::OpDecorate,
                       {guard, spv::DecorationDescriptorSet, places_[variable][0]});
      editor_.annotate(spv::OpDecorate,
                       {guard, spv::DecorationBinding, places_[variable][1] + first_binding_});
      if (version_ > 3) editor_.add_to_interfaces(guard);
    }
    return editor_.emit(spv::OpAccessChain,
                        editor_.declare(spv::OpTypePointer, {}, {storage, editor_.type(word)}),
                        {guard, editor_.constant(word, 0), index});
  }

  /// Unsigned, so that a negative coordinate is outside too.
  Id is_inside(Id image, Instruction type, Id coordinate, Id offset = 0) {
    const bool is_buffer = type[3] == spv::DimBuffer;
    const std::uint32_t axes = is_buffer ? 1 : type[3] + 1 + type[5];
    const Id size_type = editor_.type({spv::OpTypeInt, 32, axes});
    const Id size =
        type[7] == 1 && !is_buffer
            ? editor_.emit(spv::OpImageQuerySizeLod, size_type, {image, editor_.constant(word, 0)})
            : editor_.emit(spv::OpImageQuerySize, size_type, {image});
    const SpirvEditor::Numbers given = editor_.numbers_of(type_of(coordinate));
    const auto part = [&](Id vector, std::uint32_t lanes, Id scalar, std::uint32_t axis) {
      return lanes == 1 ? vector : editor_.emit(spv::OpCompositeExtract, scalar, {vector, axis});
    };
    const Id truth = editor_.type({spv::OpTypeBool});
    Id inside = 0;
    for (std::uint32_t axis = 0; axis < axes; ++axis) {
      Id place = part(coordinate, given.lanes, editor_.definition(type_of(coordinate))[2], axis);
      if (const std::uint32_t lanes = offset != 0 ? editor_.numbers_of(type_of(offset)).lanes : 0;
          axis < lanes)
        place = editor_.emit(
            spv::OpIAdd, editor_.type(word),
            {place, part(offset, lanes, editor_.definition(type_of(offset))[2], axis)});
      const Id own = editor_.emit(spv::OpULessThan, truth,
                                  {place, part(size, axes, editor_.type(word), axis)});
      inside = axis == 0 ? own : editor_.emit(spv::OpLogicalAnd, truth, {inside, own});
    }
    return inside;
  }

  [[nodiscard]] bool can_guard(Id variable, Id coordinate) const {
    return variable != 0 && !editor_.definition(coordinate).empty() &&
           editor_.numbers_of(type_of(coordinate)).bits == 32;
  }

  void mark_stray_write(Id image, Id coordinate, Id source = 0) {
    const Id variable = variable_of(source != 0 ? source : image);
    if (!can_guard(variable, coordinate)) return;
    const Id index = editor_.emit(
        spv::OpSelect, editor_.type(word),
        {is_inside(image, image_type(type_of(variable)), coordinate),
         editor_.constant(word, ignored_word), editor_.constant(word, stray_write_word)});
    constexpr std::uint32_t like_no_poison = 0x01010101;
    editor_.emit_whole(Words{3U << spv::WordCountShift | spv::OpStore, guard_word(variable, index),
                             editor_.constant(word, like_no_poison)});
  }

  bool poison_stray_read(spv::Op op, Instruction words) {
    const Id variable = variable_of(words[3]);
    const SpirvEditor::Numbers result = editor_.numbers_of(words[1]);
    const bool has_offset =
        words.size() > 5 &&
        (words[5] & (spv::ImageOperandsConstOffsetMask | spv::ImageOperandsOffsetMask)) != 0;
    // Only a level of detail can stand before it.
    const std::size_t offset_word =
        has_offset && (words[5] & spv::ImageOperandsLodMask) != 0 ? 7 : 6;
    const Id offset = has_offset && offset_word < words.size() ? words[offset_word] : 0;
    if (!can_guard(variable, words[4]) || result.bits != 32) return false;
    const auto spread = [&](spv::Op kind, std::uint32_t bits, Id value) {
      return result.lanes == 1
                 ? value
                 : editor_.emit(spv::OpCompositeConstruct, editor_.type({kind, bits, result.lanes}),
                                Words(result.lanes, value));
    };
    const Id texel = editor_.emit(op, words[1], {words.begin() + 3, words.end()});
    const Id poison = editor_.emit(spv::OpLoad, editor_.type(word),
                                   {guard_word(variable, editor_.constant(word, stray_read_word))});
    editor_.emit(
        spv::OpSelect, words[1],
        {spread(spv::OpTypeBool, 0,
                is_inside(words[3], image_type(type_of(variable)), words[4], offset)),
         texel, editor_.emit(spv::OpBitcast, words[1], {spread(spv::OpTypeInt, 32, poison)})},
        words[2]);
    return true;
  }

  SpirvEditor editor_;
  std::uint32_t first_binding_;
  int version_;
  std::map<Id, std::array<std::uint32_t, 2>> places_;  ///< set and binding
  std::map<Id, Id> guards_;
};

}  // namespace

Spirv with_image_guards(const Spirv& spirv, std::uint32_t first_binding) {
  return ImageGuarder(spirv, first_binding).rewrite();
}

}  // namespace vkdrift
