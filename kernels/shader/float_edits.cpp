#include "kernels/shader/editor.hpp"

namespace vkdrift {

namespace {

using Id = SpirvEditor::Id;

// As the bits of an f32.
constexpr std::uint32_t sign_mask = 0x80000000U;
constexpr std::uint32_t infinity = 0x7f800000U;
constexpr std::uint32_t least_normal_f32 = 0x00800000U;
constexpr std::uint32_t least_normal_half = 0x38800000U;
constexpr std::uint32_t largest_half = 0x477fe000U;

/// Lane-wise arithmetic on unsigned words.
class Lanes {
 public:
  Lanes(SpirvEditor& editor, std::uint32_t lanes)
      : editor_(editor), lanes_(lanes), words_(editor.type({spv::OpTypeInt, 32, lanes})) {}

  Id of(std::uint32_t bits) { return editor_.constant({spv::OpTypeInt, 32, lanes_}, bits); }
  Id apply(spv::Op op, Id a, Id b) { return editor_.emit(op, words_, {a, b}); }
  Id masked(Id a, std::uint32_t mask) { return apply(spv::OpBitwiseAnd, a, of(mask)); }
  Id bits_of(Id floats) { return editor_.emit(spv::OpBitcast, words_, {floats}); }
  Id floats_of(Id bits) {
    return editor_.emit(spv::OpBitcast, editor_.type({spv::OpTypeFloat, 32, lanes_}), {bits});
  }

  /// a < limit ? below : otherwise
  Id if_below(Id a, std::uint32_t limit, Id below, Id otherwise) {
    const Id is_below =
        editor_.emit(spv::OpULessThan, editor_.type({spv::OpTypeBool, 0, lanes_}), {a, of(limit)});
    return editor_.emit(spv::OpSelect, words_, {is_below, below, otherwise});
  }

 private:
  SpirvEditor& editor_;
  std::uint32_t lanes_;
  Id words_;
};

/// Rounds a magnitude to a multiple of half's spacing there.
Id on_half_grid(Lanes& in, Id size, bool truncates) {
  using enum spv::Op;
  // 13 bits go from a normal half, and one more for each binade below.
  const Id exponent = in.apply(OpShiftRightLogical, size, in.of(23));
  const Id dropped = in.if_below(
      size, least_normal_half,
      in.apply(OpISub, in.of(126), in.if_below(exponent, 103, in.of(103), exponent)), in.of(13));
  const Id below_grid = in.apply(OpISub, in.apply(OpShiftLeftLogical, in.of(1), dropped), in.of(1));
  Id nudged = size;
  if (!truncates) {
    const Id odd =
        in.masked(in.apply(OpShiftRightLogical,
                           in.apply(OpBitwiseOr, size, in.of(least_normal_f32)), dropped),
                  1);
    nudged = in.apply(OpIAdd, size,
                      in.apply(OpIAdd, in.apply(OpShiftRightLogical, below_grid, in.of(1)), odd));
  }
  const Id rounded = in.apply(OpISub, nudged, in.apply(OpBitwiseAnd, nudged, below_grid));
  constexpr std::uint32_t least_half = 0x33800000U;
  constexpr std::uint32_t half_of_that = 0x33000000U;
  return in.if_below(
      size, least_half,
      truncates ? in.of(0) : in.if_below(size, half_of_that + 1, in.of(0), in.of(least_half)),
      rounded);
}

}  // namespace

Id emit_half_rounding(SpirvEditor& editor, Id value, std::uint32_t lanes, Behaviours behaviours) {
  Lanes in(editor, lanes);
  const bool truncates = behaviours.has(Behaviour::toward_zero);
  const Id bits = in.bits_of(value);
  const Id size = in.masked(bits, ~sign_mask);
  Id half = on_half_grid(in, size, truncates);
  half = in.if_below(
      half, largest_half + 1, half,
      in.of(truncates || behaviours.has(Behaviour::saturate) ? largest_half : infinity));
  if (behaviours.has(Behaviour::flush)) half = in.if_below(half, least_normal_half, in.of(0), half);
  const Id finite = in.apply(spv::OpBitwiseOr, half, in.masked(bits, sign_mask));
  return in.floats_of(in.if_below(size, infinity, finite, bits));
}

Id emit_f32_flush(SpirvEditor& editor, Id value, std::uint32_t lanes) {
  Lanes in(editor, lanes);
  const Id bits = in.bits_of(value);
  const Id size = in.masked(bits, ~sign_mask);
  return in.floats_of(in.if_below(size, least_normal_f32, in.masked(bits, sign_mask), bits));
}

Id emit_sum_toward_zero(SpirvEditor& editor, Id sum, std::array<Id, 2> terms, std::uint32_t lanes) {
  using enum spv::Op;
  Lanes in(editor, lanes);
  const Id bits = in.bits_of(sum);
  const Id a = in.bits_of(terms[0]);
  const Id b = in.bits_of(terms[1]);
  Id step = in.apply(OpShiftRightLogical, in.apply(OpBitwiseXor, a, b), in.of(31));
  for (const Id term : {a, b}) step = in.if_below(in.masked(term, ~sign_mask), 1, in.of(0), step);
  step = in.if_below(in.masked(bits, ~sign_mask), infinity, step, in.of(0));
  step = in.if_below(in.apply(OpBitwiseXor, bits, a), 1, step,
                     in.if_below(in.apply(OpBitwiseXor, bits, b), 1, step, in.of(0)));
  return in.floats_of(in.apply(OpISub, bits, step));
}

}  // namespace vkdrift
