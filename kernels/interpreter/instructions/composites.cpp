#include "kernels/interpreter/instructions/families.hpp"

// Most of these only rename slots.

namespace vkdrift::interpreter {
namespace {

/// Those of SPV_EXT_replicated_composites.
bool replicates(spv::Op op) { return op >= 4461 && op <= 4463; }

Value marked_selection(const Step& step, const Value& condition, Value chosen, const Value& other) {
  Marks marks = marks_from(step.site, condition);
  marks.is_restarted = false;
  const bool is_same = chosen.bits == other.bits && chosen.is_plain() && other.is_plain();
  if (is_same) return chosen;
  if (marks.is_unstable && step.to.form != Form::plain && other.marks.beyond_form() == 0) {
    // Either is right, and they are often close, as with a maximum.
    Real real = real_of(chosen, step.to.form);
    const Real second = real_of(other, step.to.form);
    real.bias += std::abs(second.exact - real.exact) + second.reach();
    marks.is_unstable = !std::isfinite(real.bias);
    chosen = with_twin(chosen.bits, chosen.marks, step.to.form, real);
    marks.is_restarted = true;
  }
  chosen.marks.add(marks);
  return chosen;
}

Value select(const Step& step, const Value& condition, const Value& a, const Value& b) {
  return marked_selection(step, condition, condition.bits != 0 ? a : b,
                          condition.bits != 0 ? b : a);
}

bool select_plainly(const Step&, const Value& condition, const Value& a, const Value& b,
                    Value& out) {
  if (!condition.is_plain()) return false;
  out = condition.bits != 0 ? a : b;
  return true;
}

Value part(const Step& step, const Value& whole, const Value&, const Value&) {
  return part_of(whole, step.given[0], step.to.width);
}

Value pair(const Step& step, const Value& low, const Value& high, const Value&) {
  return joined(low, high, step.from.width);
}

/// The scalars that the literal indices from `first` on pick of an operand.
std::pair<std::size_t, std::size_t> picked(Lowering& code, std::size_t composite,
                                           std::size_t first) {
  Id type = code.operand(composite).type;
  std::size_t start = 0;
  for (std::size_t at = first; at < code.statement().size(); ++at) {
    if (code.word(at) >= code.type(type).length) refuse_malformed();
    start += code.scalars_before(code.type(type), code.word(at));
    type = code.type(type).member(code.word(at));
  }
  return {start, code.type(type).count};
}

Terms constructed(Lowering& code) {
  const std::size_t count = code.scalars_of(code.word(1)).size();
  Terms all;
  for (std::size_t at = 3; at < code.statement().size() && all.size() <= count; ++at)
    append(all, code.terms(at));
  // One constituent may stand for all.
  for (std::size_t i = 0; code.statement().size() == 4 && all.size() < count; ++i)
    all.push_back(all.at(i));
  return all;
}

Terms extracted(Lowering& code) {
  const auto [start, count] = picked(code, 3, 4);
  Terms part;
  for (std::size_t i = 0; i < count; ++i) part.push_back(code.operand(3).terms.at(start + i));
  return part;
}

Terms inserted(Lowering& code) {
  const auto [start, count] = picked(code, 4, 5);
  const Terms part = code.terms(3);
  Terms whole = code.terms(4);
  for (std::size_t i = 0; i < count; ++i) whole.at(start + i) = part.at(i);
  return whole;
}

Terms shuffled(Lowering& code) {
  Terms both = code.terms(3);
  append(both, code.terms(4));
  Terms result;
  for (std::size_t at = 5; at < code.statement().size(); ++at)
    result.push_back(code.word(at) == UINT32_MAX ? code.constant(unset_value, uint32)
                                                 : both.at(code.word(at)));
  return result;
}

Terms by_dynamic_index(Lowering& code, bool inserts) {
  Terms vector = code.terms(3);
  const Term index = code.term(inserts ? 5 : 4);
  Value outside;
  outside.marks.undefine(Cause::domain, code.site());
  Term result = code.constant(outside, vector.at(0).scalar);
  for (std::size_t i = 0; i < vector.size(); ++i) {
    const Term is_here = code.apply(spv::OpIEqual, boolean, index, code.constant(i));
    if (inserts) {
      vector[i] = code.select(is_here, code.term(4), vector[i]);
    } else {
      result = code.select(is_here, vector[i], result);
    }
  }
  return inserts ? vector : Terms{result};
}

Term folded(Lowering& code, spv::Op op) {
  const Terms all = code.terms(3);
  Term result = all.at(0);
  for (const Term next : std::span(all).subspan(1)) result = code.apply(op, result, next);
  return result;
}

std::optional<Terms> composite_result(Lowering& code) {
  switch (code.op()) {
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
    case spv::OpCompositeConstruct:
      return constructed(code);
    case spv::OpCompositeExtract:
      return extracted(code);
    case spv::OpCompositeInsert:
      return inserted(code);
    case spv::OpVectorShuffle:
      return shuffled(code);
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic:
      return by_dynamic_index(code, code.op() == spv::OpVectorInsertDynamic);
    case spv::OpCopyLogical:
    case spv::OpExpectKHR:
      return code.terms(3);
    case spv::OpBitcast:
      return recut(code, code.terms(3), code.result_scalar());
    case spv::OpAny:
      return Terms{folded(code, spv::OpLogicalOr)};
    case spv::OpAll:
      return Terms{folded(code, spv::OpLogicalAnd)};
    default:
      return replicates(code.op()) ? std::optional(constructed(code)) : std::nullopt;
  }
}

}  // namespace

const Operation selection = lanewise<select, select_plainly>;

Terms recut(Lowering& code, const Terms& terms, Scalar to) {
  const std::uint8_t width = terms.at(0).scalar.width;
  if (width == to.width) return transformed(terms, [&](Term term) { return term.as(to); });
  if (std::min(width, to.width) < 8) refuse_malformed();
  // By halves, so that packed halves keep their twins.
  const Scalar next{static_cast<std::uint8_t>(width > to.width ? width / 2 : width * 2)};
  Terms result;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (width < to.width) {
      result.push_back(code.apply(lanewise<pair>, next, terms[i], terms.at(i + 1)));
      ++i;
      continue;
    }
    for (const std::uint64_t shift : {0, int{next.width}})
      result.push_back(code.apply(lanewise<part>, next, terms[i], {}, {}, {shift}));
  }
  return recut(code, result, to);
}

bool lower_composite(Lowering& code) {
  if (code.op() == spv::OpCopyObject) {
    code.bind(code.word(2), code.operand(3));
    return true;
  }
  std::optional<Terms> result = composite_result(code);
  if (result) code.define(*result);
  return result || code.op() == spv::OpAssumeTrueKHR;
}

}  // namespace vkdrift::interpreter
