#include "kernels/interpreter/real.hpp"
#include "kernels/tensor/half.hpp"

namespace vkdrift::interpreter {
namespace {

struct HalfTwin {
  float exact;
  float deviation;
};
using HalfTwins = std::array<HalfTwin, 2>;

bool is_half(const Value& value) {
  return value.marks.form == Form::f16 || value.marks.form == Form::plain;
}

HalfTwin half_twin_of(const Value& half) {
  const Real real = real_of(half, Form::f16);
  return {static_cast<float>(real.exact), static_cast<float>(real.allowed() / deviations_in_bound)};
}

}  // namespace

void Marks::add(Marks other) {
  if (unknown == 0) {
    cause = other.cause;
    origin = other.origin;
  }
  unknown |= other.unknown;
  raise(other.event, other.event_site);
  // Sites are numbered as the code runs, so the greater is the later.
  subgroup_site = std::max<Site>(+subgroup_site, +other.subgroup_site);
  is_from_atomic = is_from_atomic || other.is_from_atomic;
  is_unstable = is_unstable || other.is_unstable;
  is_restarted = is_restarted || other.is_restarted;
}

Marks marks_from_slowly(Site site, Marks a, Marks b, Marks c) {
  if (b.beyond_form() != 0) a.add(b);
  if (c.beyond_form() != 0) a.add(c);
  a.form = Form::plain;
  if (a.unknown != 0) a.unknown = all_bytes;
  a.use_at(site);
  return a;
}

Value chosen_by(const Value& condition, Value value, Site site) {
  if (condition.is_plain()) return value;
  Marks marks = marks_from(site, condition);
  marks.event = Event::none;
  if (marks.unknown != 0) value.marks.form = Form::plain;
  value.marks.add(marks);
  return value;
}

std::uint64_t unknown_bits(std::uint8_t bytes) {
  std::uint64_t bits = (bytes & 0x10U) != 0 ? ~mask_of(32) : 0;
  for (std::size_t byte = 0; byte < 4; ++byte)
    bits |= (bytes >> byte & 1U) * mask_of(8) << 8 * byte;
  return bits;
}

std::uint8_t unknown_bytes(std::uint64_t bits) {
  unsigned bytes = bits >> 32U != 0 ? 0x10 : 0;
  for (std::size_t byte = 0; byte < 4; ++byte)
    bytes |= (bits >> 8 * byte & 0xffU) != 0 ? 1U << byte : 0;
  return bytes;
}

std::uint64_t unknown_bits(const Value& value) {
  const Marks marks = value.marks;
  return marks.unknown != 0 && marks.form == Form::range ? value.ends()[0]
                                                         : unknown_bits(marks.unknown);
}

Value with_unknown_bits(std::uint64_t bits, Marks marks, std::uint64_t unknown) {
  marks.form = Form::range;
  marks.unknown = unknown_bytes(unknown);
  return {bits, marks, std::bit_cast<Twin>(Ends{unknown, 0})};
}

double decode_other(std::uint64_t bits, Form form) {
  if (form == Form::f64) return std::bit_cast<double>(bits);
  if (form == Form::bf16) return decode(bits << 16U, Form::f32);
  return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
}

std::uint64_t encode_other(double value, Form form) {
  if (form == Form::f64) return std::bit_cast<std::uint64_t>(value);
  // Rounding to f32 on the way could make a tie.
  const auto single = static_cast<float>(value);
  const bool may_go_straight = form != Form::bf16 && single == value;
  const float nearest = may_go_straight ? single : static_cast<float>(format_of(form).round(value));
  if (form == Form::bf16) return std::bit_cast<std::uint32_t>(nearest) >> 16U;
  return std::bit_cast<std::uint16_t>(Half(nearest));
}

Ends ends_of(const Value& value) {
  const Form form = value.marks.form;
  if (form == Form::plain || form == Form::stray ||
      (form == Form::range && value.marks.unknown != 0))
    return {value.bits, value.bits};
  if (form == Form::range) return value.ends();
  if (form == Form::halves) {
    const Ends low = ends_of(part_of(value, 0, 16));
    const Ends high = ends_of(part_of(value, 16, 16));
    return {low[0] | high[0] << 16U, low[1] | high[1] << 16U};
  }
  const Real real = real_of(value, form);
  if (!std::isfinite(real.rounded)) return {value.bits, value.bits};
  const double reach = std::isnan(real.reach()) ? HUGE_VAL : real.reach();
  return {encode(real.exact - reach, form), encode(real.exact + reach, form)};
}

Value with_ends(std::uint64_t bits, Marks marks, Ends ends) {
  marks.form = ends == Ends{bits, bits} || marks.unknown != 0 ? Form::plain : Form::range;
  marks.is_restarted = marks.is_restarted || marks.form == Form::range;
  return {bits, marks, std::bit_cast<Twin>(ends)};
}

Real restarted(const Value& value, Form form) {
  const double rounded = decode(value.bits, form);
  Real real{rounded, rounded, 0, flushable(rounded, form)};
  for (const std::uint64_t end : ends_of(value)) {
    const double distance = end == value.bits ? 0 : std::abs(decode(end, form) - rounded);
    real.bias = std::isnan(distance) ? HUGE_VAL : std::max(real.bias, distance);
  }
  return real;
}

Value part_of(const Value& whole, std::size_t shift, std::size_t width) {
  const auto cut = [&](std::uint64_t bits) { return bits >> shift & mask_of(width); };
  Marks marks = whole.marks;
  if (marks.unknown != 0) marks.set_unknown(unknown_bytes(cut(unknown_bits(whole))));
  if (marks.form == Form::plain) return {cut(whole.bits), marks};
  if (marks.form == Form::halves && width == 16) {
    const HalfTwin twin = std::bit_cast<HalfTwins>(whole.twin)[shift == 0 ? 0 : 1];
    return with_twin(cut(whole.bits), marks, Form::f16, {0, twin.exact, twin.deviation});
  }
  const Ends ends = ends_of(whole);
  marks.is_restarted = true;
  // Between two ends whose higher bits differ, this part takes every value.
  if (shift + width < 64 && (ends[0] ^ ends[1]) >> (shift + width) != 0)
    return with_ends(cut(whole.bits), marks, {0, mask_of(width)});
  return with_ends(cut(whole.bits), marks, {cut(ends[0]), cut(ends[1])});
}

Value joined(const Value& low, const Value& high, std::size_t shift) {
  const std::uint64_t bits = low.bits | high.bits << shift;
  if (low.is_plain() && high.is_plain()) return {bits};
  Marks marks = low.marks;
  marks.add(high.marks);
  marks.set_unknown(unknown_bytes((unknown_bits(low.marks.unknown) & mask_of(shift)) |
                                  unknown_bits(high.marks.unknown) << shift));
  if (shift == 16 && is_half(low) && is_half(high) &&
      (low.marks.form == Form::f16 || high.marks.form == Form::f16)) {
    marks.form = Form::halves;
    return {bits, marks, std::bit_cast<Twin>(HalfTwins{half_twin_of(low), half_twin_of(high)})};
  }
  const Ends lows = ends_of(low);
  const Ends highs = ends_of(high);
  return with_ends(bits, marks, {lows[0] | highs[0] << shift, lows[1] | highs[1] << shift});
}

}  // namespace vkdrift::interpreter
