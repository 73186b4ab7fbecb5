#include "kernels/interpreter/instructions/families.hpp"

// An image is a region whose texels lie row after row.

namespace vkdrift::interpreter {
namespace {

class ImageAccess {
 public:
  ImageAccess(Lowering& code, Term address, Regions regions)
      : code_(code), texel_{.address = address, .regions = regions} {
    const std::span all = std::span(code.program.regions).subspan(regions.first, regions.count);
    if (all.empty() || std::ranges::count(all, all[0].image, &Region::image) != std::ssize(all))
      throw Uninterpretable("a choice among unlike images as the shader runs");
    const std::optional<Image>& image = all[0].image;
    if (!image) refuse_malformed();
    image_ = *image;
    const std::string& name = image_.format.channel;
    channel_ = {static_cast<std::uint8_t>(8 * image_.format.channel_size()),
                name.ends_with("_snorm") || (name.ends_with('i') && !name.ends_with("ui"))};
    if (name.ends_with('f')) channel_ = channel_.width == 16 ? float16 : float32;
    is_normalised_ = !name.ends_with('f') && !name.ends_with('i');
  }
  ImageAccess(Lowering& code, std::size_t at)
      : ImageAccess(code, code.term(at), code.operand(at).regions) {}

  /// `operands` is the place of the optional image operands.
  ImageAccess& at(Terms coordinates, std::size_t operands) {
    const Terms offsets = offsets_in(operands);
    std::size_t stride = image_.format.channels * channel_.bytes();
    for (std::size_t axis = 0; axis < coordinates_of(image_.kind); ++axis) {
      Term& coordinate = coordinates.at(axis);
      const bool is_sampled = coordinate.scalar.form != Form::plain;
      if (is_sampled) coordinate = nearest_texel(coordinate, axis);
      if (axis < offsets.size()) coordinate = code_.apply(spv::OpIAdd, coordinate, offsets[axis]);
      if (is_sampled) coordinate = wrapped(coordinate, axis);
      texel_.address = indexed(code_, texel_.address, coordinate, stride, extent(axis));
      stride *= extent(axis);
    }
    return *this;
  }

  [[nodiscard]] const Pointer& texel() const { return texel_; }

  Terms size() {
    Terms extents;
    for (std::size_t axis = 0; axis < coordinates_of(image_.kind); ++axis)
      extents.push_back(code_.constant(extent(axis)));
    return extents;
  }

  Terms read() {
    Terms values;
    for (const Scalar scalar : code_.scalars_of(code_.word(1))) {
      if (values.size() < image_.format.channels) {
        const Term stored = load_scalar(code_, channel(values.size()), channel_, true);
        values.push_back(
            converted(is_normalised_ ? from_normalised(code_, stored) : stored, scalar));
      } else {
        values.push_back(converted(code_.constant(values.size() == 3 ? 1 : 0), scalar));
      }
    }
    return values;
  }

  void write(const Terms& values) {
    for (std::size_t i = 0; i < image_.format.channels; ++i)
      store_scalar(code_, channel(i),
                   is_normalised_ ? to_normalised(code_, converted(values.at(i), float32), channel_)
                                  : converted(values.at(i), channel_));
  }

 private:
  [[nodiscard]] std::size_t extent(std::size_t axis) const {
    return std::array{image_.width, image_.height, image_.depth}[axis];
  }
  [[nodiscard]] bool is_layer(std::size_t axis) const {
    return is_one_of(image_.kind, {ImageKind::d1_array, ImageKind::d2_array}) &&
           axis + 1 == coordinates_of(image_.kind);
  }
  [[nodiscard]] Pointer channel(std::size_t index) const {
    Pointer pointer = texel_;
    pointer.offset = index * channel_.bytes();
    return pointer;
  }

  Term converted(Term term, Scalar to) {
    const bool is_float = term.scalar.form != Form::plain;
    if (!is_float && to.form != Form::plain) return code_.apply(spv::OpConvertUToF, to, term);
    if (term.scalar.width == to.width) return term.as(to);
    if (is_float) return code_.apply(spv::OpFConvert, to, term);
    return code_.apply(term.scalar.is_signed ? spv::OpSConvert : spv::OpUConvert, to, term);
  }

  Terms offsets_in(std::size_t operands) {
    const std::uint32_t mask = operands < code_.statement().size() ? code_.word(operands) : 0;
    if ((mask & (spv::ImageOperandsConstOffsetMask | spv::ImageOperandsOffsetMask)) == 0) return {};
    const std::uint32_t earlier = mask & (spv::ImageOperandsConstOffsetMask - 1);
    return code_.terms(operands + 1 + std::popcount(earlier) +
                       ((mask & spv::ImageOperandsGradMask) != 0 ? 1 : 0));
  }

  // Every sampler that vkdrift binds takes the nearest texel, and repeats.

  Term nearest_texel(Term coordinate, std::size_t axis) {
    const Term size = code_.real(static_cast<double>(extent(axis)), coordinate.scalar);
    const Term whole =
        is_layer(axis) ? code_.apply(GLSLstd450RoundEven, coordinate)
                       : code_.apply(GLSLstd450Floor, code_.apply(spv::OpFMul, coordinate, size));
    return code_.apply(spv::OpConvertFToS, int32, whole);
  }

  Term wrapped(Term coordinate, std::size_t axis) {
    if (is_layer(axis))
      return code_.apply(GLSLstd450SMin, code_.apply(GLSLstd450SMax, coordinate, code_.constant(0)),
                         code_.constant(extent(axis) - 1));
    const Term turns = code_.constant(round_up(std::size_t{1} << 33U, extent(axis)), uint64);
    const Term positive =
        code_.apply(spv::OpIAdd, turns, code_.apply(spv::OpSConvert, uint64, coordinate));
    return code_.apply(spv::OpUMod, positive, code_.constant(extent(axis)));
  }

  Lowering& code_;
  Pointer texel_;
  Image image_;
  Scalar channel_;
  bool is_normalised_ = false;
};

}  // namespace

bool lower_image(Lowering& code) {
  switch (code.op()) {
    case spv::OpSampledImage:
    case spv::OpImage:
      code.define(code.terms(3), code.operand(3).regions);
      break;
    case spv::OpImageRead:
    case spv::OpImageFetch:
    case spv::OpImageSampleExplicitLod:
      code.define(ImageAccess(code, 3).at(code.terms(4), 5).read());
      break;
    case spv::OpImageWrite:
      ImageAccess(code, 1).at(code.terms(2), 4).write(code.terms(3));
      break;
    case spv::OpImageTexelPointer: {
      const Pointer image = code.pointer(3);
      Pointer texel =
          ImageAccess(code, image.address, image.regions).at(code.terms(4), SIZE_MAX).texel();
      texel.pointee = code.result_type().member(0);
      code.define(texel);
      break;
    }
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod:
      code.define(ImageAccess(code, 3).size());
      break;
    case spv::OpImageQueryLevels:
      code.define({code.constant(1)});
      break;
    default:
      return false;
  }
  return true;
}

}  // namespace vkdrift::interpreter
