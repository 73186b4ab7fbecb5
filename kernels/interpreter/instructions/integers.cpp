#include "kernels/interpreter/instructions/families.hpp"

namespace vkdrift::interpreter {
namespace {

using Bits = std::uint64_t;
__extension__ using Wide = unsigned __int128;

struct Integers {
  Bits a;
  Bits b;
  Bits c;
  std::size_t width;
  bool is_signed;  ///< the result's type

  [[nodiscard]] std::int64_t signed_a() const { return sign_extended(a, width); }
  [[nodiscard]] std::int64_t signed_b() const { return sign_extended(b, width); }
  template <typename Word>
  [[nodiscard]] Word widened(Bits bits) const {
    return is_signed ? static_cast<Word>(sign_extended(bits, width)) : bits;
  }
};

enum class Flaw : std::uint8_t { none, wrap, shift, remainder };

struct Result {
  Result(Bits given, Flaw found = Flaw::none) : bits(given), flaw(found) {}
  Result(std::int64_t given) : bits(static_cast<Bits>(given)) {}
  Result(int given) : Result(std::int64_t{given}) {}
  Result(bool given) : bits(given ? 1 : 0) {}

  Bits bits;
  Flaw flaw = Flaw::none;
};

using Compute = Result (*)(const Integers&);

/// How bytes that are not defined reach the result.
enum class Spread : std::uint8_t {
  everywhere,
  unless_zero,  ///< a product
  conjunction,
  disjunction,
  in_place,
  with_bits,  ///< as the first operand's bits move
  equality,
  order
};

/// Up to 32 bits, the exact result fits a word, and is quicker there.
template <typename Combine>
Result wrapping(const Integers& x) {
  const Bits bits = Combine()(x.a, x.b) & mask_of(x.width);
  const auto fits = [&](auto word) {
    using Word = decltype(word);
    return x.widened<Word>(bits) == Combine()(x.widened<Word>(x.a), x.widened<Word>(x.b));
  };
  return {bits, (x.width <= 32 ? fits(Bits{}) : fits(Wide{})) ? Flaw::none : Flaw::wrap};
}

Result add(const Integers& x) {
  // To add the complement is how compilers subtract.
  if (!x.is_signed && x.signed_b() < 0) return x.a + x.b;
  return wrapping<std::plus<>>(x);
}
Result subtract(const Integers& x) { return wrapping<std::minus<>>(x); }
Result multiply(const Integers& x) { return wrapping<std::multiplies<>>(x); }
Result negate(const Integers& x) { return 0 - x.a; }
Result unsigned_high(const Integers& x) { return static_cast<Bits>(Wide{x.a} * x.b >> x.width); }
Result signed_high(const Integers& x) {
  return static_cast<Bits>(static_cast<Wide>(x.signed_a()) * static_cast<Wide>(x.signed_b()) >>
                           x.width);
}

// A step before these reports a divisor of 0.
Result unsigned_quotient(const Integers& x) { return x.b == 0 ? 0 : x.a / x.b; }
Result unsigned_remainder(const Integers& x) { return x.b == 0 ? 0 : x.a % x.b; }
Result signed_quotient(const Integers& x) {
  if (x.signed_b() == -1) return negate(x);
  return x.b == 0 ? 0 : x.signed_a() / x.signed_b();
}
Result signed_remainder(const Integers& x) {
  if (x.signed_a() < 0 || x.signed_b() < 0) return {Bits{0}, Flaw::remainder};
  return unsigned_remainder(x);
}

Result shifted(const Integers& x, Bits bits) {
  return {bits, x.b < x.width ? Flaw::none : Flaw::shift};
}
Result shift_left(const Integers& x) { return shifted(x, x.a << x.b % 64); }
Result shift_right(const Integers& x) { return shifted(x, x.a >> x.b % 64); }
Result shift_signed(const Integers& x) { return shifted(x, x.signed_a() >> x.b % 64); }

template <bool IsSigned>
Result field(const Integers& x) {
  if (x.b > x.width || x.c > x.width - x.b) return {Bits{0}, Flaw::shift};
  if (x.c == 0) return 0;
  const Bits bits = x.a >> x.b & mask_of(x.c);
  return IsSigned ? static_cast<Bits>(sign_extended(bits, x.c)) : bits;
}
/// The low `c` bits of `a`, at the offset `b`.
Result placed(const Integers& x) {
  if (x.b > x.width || x.c > x.width - x.b) return {Bits{0}, Flaw::shift};
  return x.c == 0 ? 0 : (x.a & mask_of(x.c)) << x.b;
}
Result reversed(const Integers& x) {
  Bits bits = 0;
  for (std::size_t i = 0; i < x.width; ++i) bits = bits << 1U | (x.a >> i & 1U);
  return bits;
}
Result highest_bit(Bits bits) { return static_cast<int>(std::bit_width(bits)) - 1; }

Bits unknown_after(Spread spread, Compute compute, const Integers& x, const Value& a,
                   const Value& b, const Value& c) {
  const Bits of_a = unknown_bits(a) & mask_of(x.width);
  const Bits of_b = unknown_bits(b) & mask_of(x.width);
  switch (spread) {
    case Spread::conjunction:
      return (of_a | of_b) & (x.a | of_a) & (x.b | of_b);
    case Spread::disjunction:
      return (of_a | of_b) & (~x.a | of_a) & (~x.b | of_b);
    case Spread::in_place:
      return of_a | of_b;
    case Spread::with_bits:
      return of_b != 0 || c.marks.unknown != 0 ? ~Bits{0}
                                               : compute({of_a, x.b, x.c, x.width, false}).bits;
    default:
      return ~Bits{0};
  }
}

/// Whether one operand settles the result, whatever a device has for the other.
bool is_settled(Spread spread, const Value& operand, std::size_t width) {
  if (!operand.is_plain()) return false;
  if (spread == Spread::disjunction) return operand.bits == mask_of(width);
  return operand.bits == 0 && (spread == Spread::conjunction || spread == Spread::unless_zero);
}

/// For operands that came from the bits of floats, which a device may have a little otherwise.
Value over_ranges(const Step& step, Compute compute, Spread spread, const Integers& x,
                  const std::array<Ends, 3>& ends, Marks marks) {
  const Bits mask = mask_of(step.to.width);
  const Bits bits = compute(x).bits & mask;
  const auto with = [&](Bits a, Bits b, Bits c) {
    return compute({a, b, c, x.width, x.is_signed}).bits & mask;
  };
  // Two values may err in opposite ways, unless they are one.
  const std::size_t opposite = spread == Spread::order && ends[0] != ends[1] ? 1 : 0;
  const Ends results{with(ends[0][0], ends[1][opposite], ends[2][0]),
                     with(ends[0][1], ends[1][1 - opposite], ends[2][1])};
  marks.is_restarted = step.to.width > 1;
  if (step.to.width == 1) {
    marks.is_unstable = marks.is_unstable || results != Ends{bits, bits};
    return {bits, marks};
  }
  // The ends say nothing of what lies between them in a hash, or in a remainder.
  const auto [low, high] = std::minmax(ends[0][0], ends[0][1]);
  const bool is_narrow = high - low < (Bits{1} << (x.width - 1)) && low <= x.a && x.a <= high;
  for (const Bits a :
       {std::max(x.a, low + 1) - 1, std::min(x.a + 1, high), low + (high - low) / 3}) {
    const Bits between = with(a, x.b, x.c);
    const Bits from = with(low, x.b, x.c);
    const Bits to = with(high, x.b, x.c);
    if (is_narrow && (between < std::min(from, to) || between > std::max(from, to)))
      marks.is_unstable = true;
  }
  const double product = static_cast<double>(x.signed_a()) * static_cast<double>(x.signed_b());
  if (spread == Spread::unless_zero && results[0] != results[1] &&
      std::abs(product) > static_cast<double>(mask))
    marks.is_unstable = true;
  return with_ends(bits, marks, results);
}

Value marked_integer(const Step& step, Compute compute, Spread spread, const Value& a,
                     const Value& b, const Value& c) {
  const Integers x{a.bits, b.bits, c.bits, step.from.width, step.to.is_signed};
  const Bits mask = mask_of(step.to.width);
  const Result result = compute(x);
  const Bits bits = result.bits & mask;
  if (is_settled(spread, a, x.width) || is_settled(spread, b, x.width)) return {bits};
  Marks marks = marks_from(step.site, a, b, c);
  if (result.flaw == Flaw::wrap) marks.raise(Event::wrap, step.site);
  if (result.flaw > Flaw::wrap) {
    marks.undefine(result.flaw == Flaw::shift ? Cause::shift : Cause::remainder, step.site);
    return {bits, marks};
  }
  if (marks.unknown != 0) {
    const Bits unknown = unknown_after(spread, compute, x, a, b, c) & mask;
    if (unknown != 0) return with_unknown_bits(bits, marks, unknown);
    marks.set_unknown(0);
  }
  // A compare-and-swap loop compares a value with its own bits.
  const bool is_retry_test = spread == Spread::equality && marks.is_from_atomic;
  if (is_retry_test ||
      (a.marks.form == Form::plain && b.marks.form == Form::plain && c.marks.form == Form::plain))
    return {bits, marks};
  return over_ranges(step, compute, spread, x, {ends_of(a), ends_of(b), ends_of(c)}, marks);
}

template <Compute Function, Spread How>
Value integer_step(const Step& step, const Value& a, const Value& b, const Value& c) {
  return marked_integer(step, Function, How, a, b, c);
}

template <Compute Function>
bool plain_integer(const Step& step, const Value& a, const Value& b, const Value& c, Value& out) {
  const Result result = Function({a.bits, b.bits, c.bits, step.from.width, step.to.is_signed});
  if ((a.marks.word() | b.marks.word() | c.marks.word()) != 0 || result.flaw != Flaw::none)
    return false;
  out.set_plain(result.bits & mask_of(step.to.width));
  return true;
}

template <Compute Function, Spread How = Spread::everywhere>
constexpr Operation integer = lanewise<integer_step<Function, How>, plain_integer<Function>>;

template <typename Compare, bool IsSigned>
Result compare(const Integers& x) {
  return IsSigned ? Compare()(x.signed_a(), x.signed_b()) : Compare()(x.a, x.b);
}

template <typename Compare, bool IsSigned>
Result extreme(const Integers& x) {
  return compare<Compare, IsSigned>(x).bits != 0 ? x.a : x.b;
}

template <typename Combine>
Result bitwise(const Integers& x) {
  return Combine()(x.a, x.b);
}

Result same(const Integers& x) { return x.a; }
Result extended(const Integers& x) { return x.signed_a(); }
Result complement(const Integers& x) { return ~x.a; }
Result bit_count(const Integers& x) { return std::popcount(x.a); }
Result magnitude(const Integers& x) { return x.signed_a() < 0 ? 0 - x.a : x.a; }
Result signum(const Integers& x) { return std::clamp<std::int64_t>(x.signed_a(), -1, 1); }
Result lowest_bit(const Integers& x) { return highest_bit(x.a & (0 - x.a)); }
Result highest_unsigned_bit(const Integers& x) { return highest_bit(x.a); }
Result highest_signed_bit(const Integers& x) {
  return highest_bit(x.signed_a() < 0 ? ~x.signed_a() : x.signed_a());
}

template <bool IsSigned>
Result saturating_sum(const Integers& x) {
  const Result sum = wrapping<std::plus<>>({x.a, x.b, 0, x.width, IsSigned});
  if (sum.flaw == Flaw::none) return sum;
  if (!IsSigned) return mask_of(x.width);
  return x.signed_a() < 0 ? ~mask_of(x.width - 1) : mask_of(x.width - 1);
}

void check_divisor(Subgroup& lanes, const Step& step) {
  const Value* const dividends = lanes[step.operands[0]];
  const Value* const divisors = lanes[step.operands[1]];
  const Bits all = mask_of(step.from.width);
  for (const std::size_t lane : lanes.active()) {
    const Value& divisor = divisors[lane];
    const bool overflows =
        step.given[0] != 0 && divisor.bits == all && dividends[lane].bits == all / 2 + 1;
    if ((divisor.bits != 0 && !overflows) || divisor.marks.unknown != 0) continue;
    if (Defect* defect = lanes.report(Defect::Kind::division_by_zero, step, lane))
      defect->index = overflows ? -1 : 0;
  }
}

void lower_division(Lowering& code) {
  const bool is_signed = !is_one_of(code.op(), {spv::OpUDiv, spv::OpUMod});
  const Terms dividends = code.terms(3);
  const Terms divisors = code.terms(4);
  for (std::size_t i = 0; i < divisors.size(); ++i) {
    const Bits known = code.known(divisors[i]).value_or(0);
    if (known != 0 && known != mask_of(divisors[i].scalar.width)) continue;
    code.add({.run = check_divisor,
              .operands = {dividends.at(i).slot, divisors[i].slot},
              .given = {is_signed ? 1U : 0U},
              .from = divisors[i].scalar,
              .role = Step::Role::effect});
  }
  code.define_elementwise(*integer_operation(code.op()), 3);
}

/// A large constant is a hash's, which wraps on purpose.
bool wraps_on_purpose(Lowering& code) {
  return is_one_of(code.op(), {spv::OpIAdd, spv::OpIMul}) &&
         std::ranges::any_of(std::array{3, 4}, [&](std::size_t at) {
           const Term term = code.term(at);
           const std::int64_t value =
               sign_extended(code.known(term).value_or(0), term.scalar.width);
           return value >= 1 << 24 || value <= -(1 << 24);
         });
}

/// Those that give two words.
void lower_extended(Lowering& code) {
  const Terms a = code.terms(3);
  const Terms b = code.terms(4);
  Terms words(2 * a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Scalar scalar = a[i].scalar;
    Term& low = words[i];
    Term& high = words[a.size() + i];
    if (code.op() == spv::OpIAddCarry) {
      low = code.apply(integer<bitwise<std::plus<>>>, scalar, a[i], b.at(i));
      high = code.apply(spv::OpULessThan, scalar, low, a[i]);
    } else if (code.op() == spv::OpISubBorrow) {
      low = code.apply(integer<bitwise<std::minus<>>>, scalar, a[i], b.at(i));
      high = code.apply(spv::OpULessThan, scalar, a[i], b[i]);
    } else {
      low = code.apply(integer<bitwise<std::multiplies<>>>, scalar, a[i], b.at(i));
      high = code.apply(
          code.op() == spv::OpUMulExtended ? integer<unsigned_high> : integer<signed_high>, scalar,
          a[i], b[i]);
    }
  }
  code.define(words);
}

void lower_field_insert(Lowering& code) {
  const Terms fields = code.terms(4);
  Terms results = code.terms(3);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Scalar scalar = results[i].scalar;
    const auto place = [&](Term bits) {
      return code.apply(integer<placed, Spread::with_bits>, scalar, bits, code.term(5),
                        code.term(6));
    };
    const Term outside =
        code.apply(spv::OpNot, place(code.constant(mask_of(scalar.width), scalar)));
    const Term kept = code.apply(spv::OpBitwiseAnd, results[i], outside);
    results[i] = code.apply(spv::OpBitwiseOr, kept, place(fields.at(i)));
  }
  code.define(results);
}

void lower_integer_dot(Lowering& code) {
  const auto kind = static_cast<spv::Op>(spv::OpSDot + (code.op() - spv::OpSDot) % 3);
  const Scalar scalar = code.result_scalar();
  const auto factors = [&](std::size_t at, bool is_signed) {
    const Terms given = code.terms(at);
    return transformed(given.size() == 1 ? recut(code, given, {8}) : given, [&](Term term) {
      return code.apply(is_signed ? spv::OpSConvert : spv::OpUConvert, scalar, term);
    });
  };
  const Terms a = factors(3, kind != spv::OpUDot);
  const Terms b = factors(4, kind == spv::OpSDot);
  Term sum = code.constant(0, scalar);
  for (std::size_t i = 0; i < a.size(); ++i)
    sum = code.apply(spv::OpIAdd, sum, code.apply(spv::OpIMul, a[i], b.at(i)));
  if (code.op() >= spv::OpSDotAccSat)
    sum = code.apply(
        kind == spv::OpUDot ? integer<saturating_sum<false>> : integer<saturating_sum<true>>,
        scalar, sum, code.term(5));
  code.define({sum});
}

}  // namespace

const Operation* integer_operation(spv::Op op) {
  using enum spv::Op;
  using enum Spread;
  constexpr Operation both = integer<bitwise<std::bit_and<>>, conjunction>;
  constexpr Operation either = integer<bitwise<std::bit_or<>>, disjunction>;
  constexpr Operation equal = integer<compare<std::equal_to<>, false>, equality>;
  constexpr Operation unequal = integer<compare<std::not_equal_to<>, false>, equality>;
  constexpr Operation resized = integer<same, with_bits>;
  static const std::map<spv::Op, Operation> table{
      {OpIAdd, integer<add>},
      {OpISub, integer<subtract>},
      {OpIMul, integer<multiply, unless_zero>},
      {OpSNegate, integer<negate>},
      {OpUDiv, integer<unsigned_quotient>},
      {OpSDiv, integer<signed_quotient>},
      {OpUMod, integer<unsigned_remainder>},
      {OpSRem, integer<signed_remainder>},
      {OpSMod, integer<signed_remainder>},
      {OpShiftLeftLogical, integer<shift_left, with_bits>},
      {OpShiftRightLogical, integer<shift_right, with_bits>},
      {OpShiftRightArithmetic, integer<shift_signed, with_bits>},
      {OpBitwiseAnd, both},
      {OpLogicalAnd, both},
      {OpBitwiseOr, either},
      {OpLogicalOr, either},
      {OpBitwiseXor, integer<bitwise<std::bit_xor<>>, in_place>},
      {OpNot, integer<complement, in_place>},
      {OpLogicalNot, integer<complement, in_place>},
      {OpBitFieldSExtract, integer<field<true>, with_bits>},
      {OpBitFieldUExtract, integer<field<false>, with_bits>},
      {OpBitReverse, integer<reversed, with_bits>},
      {OpBitCount, integer<bit_count>},
      {OpIEqual, equal},
      {OpLogicalEqual, equal},
      {OpPtrEqual, equal},
      {OpINotEqual, unequal},
      {OpLogicalNotEqual, unequal},
      {OpPtrNotEqual, unequal},
      {OpULessThan, integer<compare<std::less<>, false>, order>},
      {OpSLessThan, integer<compare<std::less<>, true>, order>},
      {OpULessThanEqual, integer<compare<std::less_equal<>, false>, order>},
      {OpSLessThanEqual, integer<compare<std::less_equal<>, true>, order>},
      {OpUGreaterThan, integer<compare<std::greater<>, false>, order>},
      {OpSGreaterThan, integer<compare<std::greater<>, true>, order>},
      {OpUGreaterThanEqual, integer<compare<std::greater_equal<>, false>, order>},
      {OpSGreaterThanEqual, integer<compare<std::greater_equal<>, true>, order>},
      {OpUConvert, resized},
      {OpConvertUToPtr, resized},
      {OpConvertPtrToU, resized},
      {OpSConvert, integer<extended, with_bits>}};
  return find_operation(table, op);
}

const Operation* integer_operation(GLSLstd450 function) {
  static const std::map<GLSLstd450, Operation> table{
      {GLSLstd450SAbs, integer<magnitude>},
      {GLSLstd450SSign, integer<signum>},
      {GLSLstd450UMin, integer<extreme<std::less<>, false>>},
      {GLSLstd450SMin, integer<extreme<std::less<>, true>>},
      {GLSLstd450UMax, integer<extreme<std::greater<>, false>>},
      {GLSLstd450SMax, integer<extreme<std::greater<>, true>>},
      {GLSLstd450FindILsb, integer<lowest_bit>},
      {GLSLstd450FindUMsb, integer<highest_unsigned_bit>},
      {GLSLstd450FindSMsb, integer<highest_signed_bit>}};
  return find_operation(table, function);
}

bool lower_integer(Lowering& code) {
  using enum spv::Op;
  const spv::Op op = code.op();
  if (is_one_of(op, {OpUDiv, OpSDiv, OpUMod, OpSRem, OpSMod})) {
    lower_division(code);
  } else if (op >= OpIAddCarry && op <= OpSMulExtended) {
    lower_extended(code);
  } else if (op >= OpSDot && op <= OpSUDotAccSat) {
    lower_integer_dot(code);
  } else if (wraps_on_purpose(code)) {
    code.define_elementwise(op == OpIAdd ? integer<bitwise<std::plus<>>>
                                         : integer<bitwise<std::multiplies<>>, Spread::unless_zero>,
                            3);
  } else if (op == OpBitFieldInsert) {
    lower_field_insert(code);
  } else {
    return false;
  }
  return true;
}

}  // namespace vkdrift::interpreter
