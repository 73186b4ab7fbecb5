#include "kernels/interpreter/instructions/matrices.hpp"

// SPV_NV_tensor_addressing, and the loads and stores of cooperative matrices by it. A layout or a
// view is a row of integers.

namespace vkdrift::interpreter {
namespace {

enum TensorOp : std::uint16_t {
  load_tensor = 5367,
  store_tensor,
  create_layout = 5372,
  set_dimensions,
  set_strides,
  slice_layout,
  set_clamp_value,
  create_view,
  set_view_dimensions,
  set_view_strides,
  set_clip = 5382,
  set_block_sizes = 5384
};

enum class Clamp : std::uint8_t { undefined, constant, to_edge, repeat, mirror };

/// Each has a term for each axis. A view has the first two, and then its clip: the first row, the
/// rows, the first column and the columns. A layout has all, and then its clamp value.
enum Field : std::uint8_t { dimension, stride, offset, span, block_size };

class Fields {
 public:
  Fields(Lowering& code, Id type, Terms given)
      : terms(std::move(given)), declaration(code.module.global(type)) {
    if (!is_one_of(declaration.op(), {tensor_layout_type, tensor_view_type}) ||
        terms.size() != code.type(type).count)
      refuse_malformed();
    rank = code.number_of(declaration[2]);
    for (Term& term : terms) term.scalar = uint32;
  }
  Fields(Lowering& code, std::size_t at) : Fields(code, code.operand(at).type, code.terms(at)) {}

  Term& operator()(Field field, std::size_t axis) { return terms.at(field * rank + axis); }
  Term& clip(std::size_t part) { return terms.at(2 * rank + part); }

  Terms terms;
  Statement declaration;
  std::size_t rank = 0;
};

Terms created(Lowering& code) {
  Fields made(code, code.word(1), Terms(code.result_type().count, code.constant(0)));
  if (made.declaration.op() == tensor_view_type) {
    made.clip(1) = made.clip(3) = code.constant(UINT32_MAX);
    return made.terms;
  }
  for (std::size_t axis = 0; axis < made.rank; ++axis) made(block_size, axis) = code.constant(1);
  return made.terms;
}

Terms with_dimensions(Lowering& code) {
  Fields fields(code, 3);
  const bool is_layout = fields.declaration.op() == tensor_layout_type;
  Term step = code.constant(1);
  for (std::size_t axis = fields.rank; axis-- > 0;) {
    Term extent = fields(dimension, axis) = code.term(4 + axis).as(uint32);
    fields(stride, axis) = step;
    if (is_layout) {
      fields(span, axis) = extent;
      fields(offset, axis) = code.constant(0);
      const Term block = fields(block_size, axis);
      extent = code.apply(
          spv::OpUDiv,
          code.apply(spv::OpIAdd, extent, code.apply(spv::OpISub, block, code.constant(1))), block);
    }
    step = code.apply(spv::OpIMul, step, extent);
  }
  return fields.terms;
}

/// With the instruction's operands in place of its terms from a field on.
Terms with_field(Lowering& code, std::size_t field) {
  Fields fields(code, 3);
  for (std::size_t at = 4; at < code.statement().size(); ++at)
    fields.terms.at(field * fields.rank + at - 4) = code.term(at);
  return fields.terms;
}

Terms sliced(Lowering& code) {
  Fields layout(code, 3);
  for (std::size_t axis = 0; axis < layout.rank; ++axis) {
    layout(offset, axis) =
        code.apply(spv::OpIAdd, layout(offset, axis).as(int32), code.term(4 + 2 * axis));
    layout(span, axis) = code.term(5 + 2 * axis);
  }
  return layout.terms;
}

/// A load or a store, whose pointer is at the word `at`.
class TensorAccess {
 public:
  TensorAccess(Lowering& code, std::size_t at)
      : code_(code),
        start_(code.pointer(at)),
        matrix_(matrix_type(code, code.operand(at + 1).type)),
        object_(code.terms(at + 1)),
        layout_(code, at + 2),
        clamp_(static_cast<Clamp>(code.number_of(layout_.declaration[3]))) {
    if (start_.first != 0) refuse_malformed();
    const std::uint32_t with_operand = spv::MemoryAccessAlignedMask |
                                       spv::MemoryAccessMakePointerAvailableMask |
                                       spv::MemoryAccessMakePointerVisibleMask;
    at += 4 + std::popcount(code.word(at + 3) & with_operand);
    const std::uint32_t more = code.word(at);
    // A further function decodes several elements at once, to the same values.
    if ((more & 1U) != 0) view_.emplace(code, ++at);
    if ((more & 2U) != 0) decoder_ = code.word(++at);
  }

  Terms load() {
    return visit_elements([this](const MatrixElement& one, const Coordinates& at) {
      const Scalar scalar = one.values[0].scalar;
      const auto read = [&] {
        one.set(decoder_ != 0
                    ? decoded(at)
                    : load_scalar(code_, pointer_to(at, matrix_.member(0)), scalar, false));
      };
      if (clamp_ != Clamp::constant) return read();
      one.set(code_.apply(spv::OpUConvert, Scalar{scalar.width}, layout_.terms.back()).as(scalar));
      lower_if(code_, at.is_inside, read);
    });
  }

  void store() {
    if (clamp_ != Clamp::undefined) clamp_ = Clamp::constant;
    visit_elements([this](const MatrixElement& one, const Coordinates& at) {
      lower_if(code_, at.is_inside,
               [&] { store_scalar(code_, pointer_to(at, matrix_.member(0)), one.values[0]); });
    });
  }

 private:
  struct Coordinates {
    Term is_inside;
    Terms blocks;
    Terms within_blocks;
  };

  Term is_below(Term a, Term b) { return code_.apply(spv::OpULessThan, boolean, a, b); }
  /// Takes the last digit off an index.
  Term digit_of(Term& index, Term base) {
    return code_.apply(spv::OpUMod, std::exchange(index, code_.apply(spv::OpUDiv, index, base)),
                       base);
  }

  Term through_view(Fields& view, Term index) {
    const bool has_dimensions = code_.number_of(view.declaration[3]) != 0;
    Terms extents(view.rank);
    Terms strides(view.rank);
    Term dense = code_.constant(1);
    for (std::size_t axis = view.rank; axis-- > 0;) {
      extents[axis] = has_dimensions ? view(dimension, axis) : layout_(span, axis);
      strides[axis] = has_dimensions ? view(stride, axis) : dense;
      dense = code_.apply(spv::OpIMul, dense, extents[axis]);
    }
    Term place = code_.constant(0);
    for (std::size_t axis = view.rank; axis-- > 0;) {
      const std::size_t permuted = code_.number_of(view.declaration[4 + axis]);
      place =
          multiply_add(code_, digit_of(index, extents.at(permuted)), strides.at(permuted), place);
    }
    return place;
  }

  /// As OpSMod is defined, though Vulkan leaves that open for a negative operand.
  Term wrapped(Term at, Term period) {
    const Term mirrored = code_.apply(spv::OpUMod, code_.apply(spv::OpNot, at), period);
    return code_
        .select(code_.apply(spv::OpSLessThan, boolean, at.as(int32), code_.constant(0)),
                code_.apply(spv::OpIAdd, period.as(int32), code_.apply(spv::OpNot, mirrored)),
                code_.apply(spv::OpUMod, at, period))
        .as(uint32);
  }

  Term clamped(Term at, Term extent) {
    if (clamp_ <= Clamp::constant) return at;
    if (clamp_ == Clamp::repeat) return wrapped(at, extent);
    const Term last = code_.apply(spv::OpISub, extent, code_.constant(1));
    if (clamp_ == Clamp::to_edge)
      return code_.apply(GLSLstd450SMin, code_.apply(GLSLstd450SMax, at, code_.constant(0)), last);
    const Term period =
        code_.apply(GLSLstd450UMax, code_.apply(spv::OpIAdd, last, last), code_.constant(1));
    const Term turn = wrapped(at, period);
    return code_.select(is_below(turn, extent), turn, code_.apply(spv::OpISub, period, turn));
  }

  Coordinates coordinates_of(Term index) {
    Coordinates at{code_.constant(1, boolean), Terms(layout_.rank), Terms(layout_.rank)};
    for (std::size_t axis = layout_.rank; axis-- > 0;) {
      const Term extent = layout_(dimension, axis);
      const Term given = code_
                             .apply(spv::OpIAdd, digit_of(index, layout_(span, axis)).as(int32),
                                    layout_(offset, axis).as(int32))
                             .as(uint32);
      if (clamp_ == Clamp::constant)
        at.is_inside = code_.apply(spv::OpLogicalAnd, at.is_inside, is_below(given, extent));
      at.blocks[axis] = clamped(given, extent);
      at.within_blocks[axis] = digit_of(at.blocks[axis], layout_(block_size, axis));
    }
    return at;
  }

  Terms visit_elements(const std::function<void(const MatrixElement&, const Coordinates&)>& visit) {
    const Term columns = code_.constant(matrix_.rows_and_columns[1]);
    return for_each_element(code_, matrix_, {object_}, [&](const MatrixElement& one) {
      if (!view_)
        return visit(one, coordinates_of(multiply_add(code_, one.row, columns, one.column)));
      Fields& view = *view_;
      Term is_kept = code_.constant(1, boolean);
      std::array place{one.row, one.column};
      for (std::size_t axis = 0; axis < 2; ++axis) {
        const Term has_begun =
            code_.apply(spv::OpUGreaterThanEqual, boolean, place[axis], view.clip(2 * axis));
        place[axis] = code_.apply(spv::OpISub, place[axis], view.clip(2 * axis));
        is_kept = code_.apply(spv::OpLogicalAnd, is_kept,
                              code_.apply(spv::OpLogicalAnd, has_begun,
                                          is_below(place[axis], view.clip(2 * axis + 1))));
      }
      lower_if(code_, is_kept, [&] {
        const Term width = code_.apply(GLSLstd450UMin, columns, view.clip(3));
        visit(one,
              coordinates_of(through_view(view, multiply_add(code_, place[0], width, place[1]))));
      });
    });
  }

  Pointer pointer_to(const Coordinates& at, Id pointee) {
    Term index = code_.constant(0);
    for (std::size_t axis = 0; axis < layout_.rank; ++axis)
      index = multiply_add(code_, at.blocks[axis], layout_(stride, axis), index);
    Pointer pointer = start_;
    pointer.pointee = pointee;
    pointer.address =
        indexed(code_, start_.address, index, laid_out_size(code_, code_.type(pointee)), 0);
    return pointer;
  }

  /// The function gets a device address into the buffer.
  Term decoded(const Coordinates& at) {
    for (Region& region :
         std::span(code_.program.regions).subspan(start_.regions.first, start_.regions.count))
      region.has_address = true;
    const Id block = code_.type(code_.module.function(decoder_).parameters.at(0).type).member(0);
    return lower_call(code_, decoder_, matrix_.member(0),
                      {{0, {}, pointer_to(at, block)}, {0, at.blocks}, {0, at.within_blocks}})
        .at(0);
  }

  Lowering& code_;
  Pointer start_;
  const Type& matrix_;
  Terms object_;
  Fields layout_;
  Clamp clamp_;
  std::optional<Fields> view_;
  Id decoder_ = 0;
};

std::optional<Terms> tensor_result(Lowering& code) {
  switch (static_cast<std::uint32_t>(code.op())) {
    case load_tensor:
      return TensorAccess(code, 3).load();
    case create_layout:
    case create_view:
      return created(code);
    case set_dimensions:
    case set_view_dimensions:
      return with_dimensions(code);
    case set_strides:
    case set_view_strides:
      return with_field(code, stride);
    case set_clip:
      return with_field(code, stride + 1);
    case set_block_sizes:
      return with_field(code, block_size);
    case set_clamp_value:
      return with_field(code, block_size + 1);
    case slice_layout:
      return sliced(code);
    default:
      return std::nullopt;
  }
}

}  // namespace

bool lower_tensor_addressing(Lowering& code) {
  if (static_cast<std::uint32_t>(code.op()) == store_tensor) {
    TensorAccess(code, 1).store();
    return true;
  }
  const std::optional<Terms> result = tensor_result(code);
  if (result) code.define(*result);
  return result.has_value();
}

}  // namespace vkdrift::interpreter
