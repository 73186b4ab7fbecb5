#include "kernels/interpreter/instructions/families.hpp"
#include "kernels/interpreter/instructions/rounding.hpp"
#include "kernels/shader/accuracy.hpp"

// Each works out the rounded value and its twin, and carries the allowed error to first order.

namespace vkdrift::interpreter {
namespace {

/// An infinite factor of no error makes none.
double scaled(double error, double factor) { return error == 0 ? 0 : error * std::abs(factor); }

Real product_of(const Real& a, const Real& b) {
  Real product{a.rounded * b.rounded, a.exact * b.exact};
  if (a.deviation + a.bias + b.deviation + b.bias == 0) return product;
  product.deviation = by_squares(scaled(a.deviation, b.exact), scaled(b.deviation, a.exact));
  product.bias =
      scaled(a.bias, b.exact) + scaled(b.bias, a.exact) + scaled(a.allowed(), b.allowed());
  return product;
}

struct Sum {
  Real real;
  double scale;
};

Sum added(const Step& step, const Real& a, const Real& b) {
  const Real sum{a.rounded + b.rounded, a.exact + b.exact,
                 b.deviation == 0 ? a.deviation : by_squares(a.deviation, b.deviation),
                 a.bias + b.bias};
  // A compensated sum recovers a rounding error so. Its operands are one value, and err as one.
  if (step.is_precise && std::abs(sum.exact) < 0x1p-20 * sum.deviation)
    return {{sum.rounded, sum.exact}, sum.rounded};
  // A compiler may regroup, so the rounding may be that of the largest term.
  return {sum, std::max({std::abs(a.exact), std::abs(b.exact), std::abs(sum.exact)})};
}

Value sum_of(const Step& step, const Real& a, const Real& b, Marks marks, double operands) {
  const Sum sum = added(step, a, b);
  return round_result(step, sum.real, marks, sum.scale, operands);
}

Real times_sign(int sign, const Real& x) {
  return {sign * x.rounded, sign * x.exact, x.deviation, x.bias};
}

/// Fused here, though a device may round the product.
Real inner_product_of(const Step& step, const Real& a, const Real& b) {
  Real product = product_of(a, b);
  if (decode(encode(product.rounded, step.to.form), step.to.form) != product.rounded)
    product.deviation = by_squares(product.deviation, device_format(step).ulp(product.exact) / 2);
  return product;
}

template <int Sign>
bool ordinary_sum(const Step& step, const Value& a, const Value& b, const Value& c, Value& out) {
  if (!is_ordinary(step, a, b, c)) return false;
  const Sum sum = added(step, ordinary_real(a), times_sign(Sign, ordinary_real(b)));
  return round_ordinarily(sum.real, sum.scale, out);
}

bool ordinary_product(const Step& step, const Value& a, const Value& b, const Value& c,
                      Value& out) {
  if (!is_ordinary(step, a, b, c)) return false;
  const Real product = product_of(ordinary_real(a), ordinary_real(b));
  return round_ordinarily(product, product.exact, out);
}

bool ordinary_fused(const Step& step, const Value& a, const Value& b, const Value& c, Value& out) {
  if (!is_ordinary(step, a, b, c)) return false;
  const Sum sum =
      added(step, inner_product_of(step, ordinary_real(a), ordinary_real(b)), ordinary_real(c));
  return round_ordinarily(sum.real, sum.scale, out);
}

template <int Sign>
Value float_sum(const Step& step, const Value& a, const Value& b, const Value&) {
  Real x = real_of(a, step.to.form);
  const Real y = real_of(b, step.to.form);
  // What is exact in our order need not be in another.
  if ((step.is_unordered || a.marks.is_from_atomic || b.marks.is_from_atomic) && x.rounded != 0 &&
      y.rounded != 0)
    x.deviation = std::max(x.deviation, device_format(step).ulp(x.exact) / 4);
  return sum_of(step, x, times_sign(Sign, y), marks_from(step.site, a, b),
                std::abs(x.rounded) + std::abs(y.rounded));
}

Value float_product(const Step& step, const Value& a, const Value& b, const Value&) {
  const Real x = real_of(a, step.to.form);
  const Real y = real_of(b, step.to.form);
  const Real product = product_of(x, y);
  return round_result(step, product, marks_from(step.site, a, b), product.exact,
                      std::abs(x.rounded) + std::abs(y.rounded));
}

Value fused(const Step& step, const Value& a, const Value& b, const Value& c) {
  const Real x = real_of(a, step.to.form);
  const Real y = real_of(b, step.to.form);
  const Real z = real_of(c, step.to.form);
  return sum_of(step, inner_product_of(step, x, y), z, marks_from(step.site, a, b, c),
                std::abs(x.rounded) + std::abs(y.rounded) + std::abs(z.rounded));
}

Value float_quotient(const Step& step, const Value& a, const Value& b, const Value&) {
  const Real x = real_of(a, step.to.form);
  const Real y = real_of(b, step.to.form);
  const FloatFormat& format = device_format(step);
  Real quotient{x.rounded / y.rounded, x.exact / y.exact};
  // The divisor may be as small as this, and 0 where its error reaches that far.
  const double least = std::max(std::abs(y.exact) - y.allowed(), 0.0);
  quotient.deviation =
      scaled(by_squares(x.deviation, scaled(y.deviation, quotient.exact)), 1 / least);
  quotient.bias = scaled(x.bias + scaled(y.bias, quotient.exact), 1 / least);
  if (quotient.exact != 0)
    quotient.bias += VulkanAccuracy::divide_ulps * format.ulp(quotient.exact);
  // Vulkan promises nothing for a divisor whose reciprocal is subnormal.
  if (std::abs(y.rounded) * format.smallest_normal > 1) quotient.bias += std::abs(quotient.exact);
  return round_result(step, quotient, marks_from(step.site, a, b), quotient.exact,
                      std::abs(x.rounded) + std::abs(y.rounded));
}

template <bool Negates>
Value with_other_sign(const Step& step, const Value& a, const Value&, const Value&) {
  const std::uint64_t sign = std::uint64_t{1} << (step.to.width - 1U);
  const std::uint64_t bits = Negates ? a.bits ^ sign : a.bits & ~sign;
  if (a.marks.form == Form::plain) return {bits, marks_from(step.site, a)};
  Real real = real_of(a, step.to.form);
  real.exact = Negates ? -real.exact : std::abs(real.exact);
  return with_twin(bits, marks_from(step.site, a), step.to.form, real);
}

/// Every driver that we know drops a NaN, but FMin and FMax do not promise it.
template <int Sign, bool MayDropNan>
Value float_extreme(const Step& step, const Value& a, const Value& b, const Value&) {
  const Real x = real_of(a, step.to.form);
  const Real y = real_of(b, step.to.form);
  Marks marks = marks_from(step.site, a, b);
  if (!MayDropNan && std::isnan(x.rounded) != std::isnan(y.rounded)) {
    marks.is_unstable = true;
    marks.raise(Event::nan_operand, step.site);
  }
  const bool takes_b = Sign * y.rounded > Sign * x.rounded || std::isnan(x.rounded);
  // An infinity that loses is how a search starts.
  if (const Marks kept = (takes_b ? b : a).marks; !std::isunordered(x.rounded, y.rounded)) {
    marks.event = kept.event;
    marks.event_site = kept.event_site;
  }
  Real chosen = takes_b ? y : x;
  const Real& other = takes_b ? x : y;
  // Nor can one win that has overflowed away from the other, as a mask in half does.
  const double reach = std::isinf(other.rounded) ? other.allowed() : other.reach();
  if (Sign * other.exact + reach > Sign * chosen.exact - chosen.reach()) {
    chosen = {chosen.rounded, Sign * std::max(Sign * x.exact, Sign * y.exact),
              std::max(x.deviation, y.deviation), std::max(x.bias, y.bias)};
  }
  const std::uint64_t bits = takes_b ? b.bits : a.bits;
  if (chosen.exact == chosen.rounded && chosen.allowed() == 0) return {bits, marks};
  return with_twin(bits, marks, step.to.form, chosen);
}

template <typename Compare, bool IfUnordered>
Value float_comparison(const Step& step, const Value& a, const Value& b, const Value&) {
  const Real x = real_of(a, step.from.form);
  const Real y = real_of(b, step.from.form);
  const bool holds =
      std::isunordered(x.rounded, y.rounded) ? IfUnordered : Compare()(x.rounded, y.rounded);
  Marks marks = marks_from(step.site, a, b);
  marks.is_restarted = false;
  // What was computed alike errs alike.
  const bool is_retry_test = marks.is_from_atomic && Compare()(0, 1) == Compare()(1, 0);
  const bool are_one =
      is_retry_test || (a.bits == b.bits && x.exact == y.exact && x.deviation == y.deviation);
  const double reach = x.reach() + y.reach();
  if (!are_one && reach != 0 && !(std::abs(x.exact - y.exact) > reach) &&
      std::isfinite(x.rounded) && std::isfinite(y.rounded))
    marks.is_unstable = true;
  return {holds ? 1U : 0U, marks};
}

template <int Class>
Value is_of_class(const Step& step, const Value& a, const Value&, const Value&) {
  return {std::fpclassify(decode(a.bits, step.from.form)) == Class ? 1U : 0U,
          marks_from(step.site, a)};
}

Value float_conversion(const Step& step, const Value& a, const Value&, const Value&) {
  const Real x = real_of(a, step.from.form);
  return round_result(step, x, marks_from(step.site, a), x.exact, x.rounded);
}

template <bool IsSigned>
Value from_integer(const Step& step, const Value& a, const Value&, const Value&) {
  const auto number = [&](std::uint64_t bits) {
    return IsSigned ? static_cast<double>(sign_extended(bits, step.from.width))
                    : static_cast<double>(bits);
  };
  Real real{number(a.bits), number(a.bits)};
  if (a.marks.form != Form::plain) {
    for (const std::uint64_t end : ends_of(a))
      real.bias = std::max(real.bias, std::abs(number(end) - real.exact));
  }
  return round_result(step, real, marks_from(step.site, a), real.exact, 0);
}

template <bool IsSigned>
Value to_integer(const Step& step, const Value& a, const Value&, const Value&) {
  const Real x = real_of(a, step.from.form);
  const double end = std::ldexp(1.0, step.to.width - (IsSigned ? 1 : 0));
  const double lowest = IsSigned ? -end : 0;
  const auto bits_of = [&](double value) {
    const double whole = std::isnan(value) ? 0 : std::clamp(value, lowest, std::nextafter(end, 0));
    return (IsSigned ? static_cast<std::uint64_t>(static_cast<std::int64_t>(whole))
                     : static_cast<std::uint64_t>(whole)) &
           mask_of(step.to.width);
  };
  Marks marks = marks_from(step.site, a);
  if (!(std::trunc(x.rounded) >= lowest && x.rounded < end))
    marks.undefine(Cause::conversion, step.site);
  marks.is_restarted = marks.is_restarted || std::trunc(x.rounded) != x.exact;
  if (x.reach() == 0) return {bits_of(x.rounded), marks};
  return with_ends(bits_of(x.rounded), marks,
                   {bits_of(x.exact - x.reach()), bits_of(x.exact + x.reach())});
}

/// A function that jumps follows the rounded value. One that rounds restarts the twin as well.
template <double Function(double), bool Rounds = true>
Value stepped(const Step& step, const Value& a, const Value&, const Value&) {
  const Real x = real_of(a, step.from.form);
  const double result = Function(x.rounded);
  Marks marks = marks_from(step.site, a);
  marks.is_restarted = marks.is_restarted || result != (Rounds ? x.exact : Function(x.exact));
  if (std::isfinite(x.rounded) && Function(x.exact - x.reach()) != Function(x.exact + x.reach()))
    marks.is_unstable = true;
  return {encode(result, step.to.form), marks};
}

/// `round` may take either way from a half.
Value nearest(const Step& step, const Value& a, const Value& b, const Value& c) {
  Value result = stepped<std::nearbyint>(step, a, b, c);
  const double x = decode(a.bits, step.from.form);
  if (std::abs(x - std::trunc(x)) == 0.5) result.marks.is_unstable = true;
  return result;
}

double sign_of(double x) { return x == 0 || std::isnan(x) ? 0 : std::copysign(1.0, x); }
double exponent_of(double x) { return x == 0 || !std::isfinite(x) ? 0 : std::logb(x) + 1; }

template <typename Compare, bool IfUnordered>
constexpr Operation comparison = lanewise<float_comparison<Compare, IfUnordered>>;

}  // namespace

const Operation binary_exponent = lanewise<stepped<exponent_of, false>>;

const Operation* float_operation(spv::Op op) {
  using enum spv::Op;
  static const std::map<spv::Op, Operation> table{
      {OpFAdd, lanewise<float_sum<1>, ordinary_sum<1>>},
      {OpFSub, lanewise<float_sum<-1>, ordinary_sum<-1>>},
      {OpFMul, lanewise<float_product, ordinary_product>},
      {OpVectorTimesScalar, lanewise<float_product, ordinary_product>},
      {OpFDiv, lanewise<float_quotient>},
      {OpFNegate, lanewise<with_other_sign<true>>},
      {OpFOrdEqual, comparison<std::equal_to<>, false>},
      {OpFUnordEqual, comparison<std::equal_to<>, true>},
      {OpFOrdNotEqual, comparison<std::not_equal_to<>, false>},
      {OpFUnordNotEqual, comparison<std::not_equal_to<>, true>},
      {OpFOrdLessThan, comparison<std::less<>, false>},
      {OpFUnordLessThan, comparison<std::less<>, true>},
      {OpFOrdGreaterThan, comparison<std::greater<>, false>},
      {OpFUnordGreaterThan, comparison<std::greater<>, true>},
      {OpFOrdLessThanEqual, comparison<std::less_equal<>, false>},
      {OpFUnordLessThanEqual, comparison<std::less_equal<>, true>},
      {OpFOrdGreaterThanEqual, comparison<std::greater_equal<>, false>},
      {OpFUnordGreaterThanEqual, comparison<std::greater_equal<>, true>},
      {OpIsNan, lanewise<is_of_class<FP_NAN>>},
      {OpIsInf, lanewise<is_of_class<FP_INFINITE>>},
      {OpFConvert, lanewise<float_conversion>},
      {OpConvertSToF, lanewise<from_integer<true>>},
      {OpConvertUToF, lanewise<from_integer<false>>},
      {OpConvertFToS, lanewise<to_integer<true>>},
      {OpConvertFToU, lanewise<to_integer<false>>}};
  return find_operation(table, op);
}

const Operation* float_operation(GLSLstd450 function) {
  static const std::map<GLSLstd450, Operation> table{
      {GLSLstd450Fma, lanewise<fused, ordinary_fused>},
      {GLSLstd450FAbs, lanewise<with_other_sign<false>>},
      {GLSLstd450FMin, lanewise<float_extreme<-1, false>>},
      {GLSLstd450FMax, lanewise<float_extreme<1, false>>},
      {GLSLstd450NMin, lanewise<float_extreme<-1, true>>},
      {GLSLstd450NMax, lanewise<float_extreme<1, true>>},
      {GLSLstd450Round, lanewise<nearest>},
      {GLSLstd450RoundEven, lanewise<stepped<std::nearbyint>>},
      {GLSLstd450Trunc, lanewise<stepped<std::trunc>>},
      {GLSLstd450Floor, lanewise<stepped<std::floor>>},
      {GLSLstd450Ceil, lanewise<stepped<std::ceil>>},
      {GLSLstd450FSign, lanewise<stepped<sign_of, false>>}};
  return find_operation(table, function);
}

}  // namespace vkdrift::interpreter
