#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace vkdrift::interpreter {

/// A line of source, or an instruction where a module has no lines. 0 is nowhere.
using Site = std::uint16_t;
constexpr std::size_t most_sites = 1U << 15U;

/// What a Value holds beside its bits.
enum class Form : std::uint8_t {
  plain,  ///< nothing: every device has these bits
  f32,    ///< the Twin of a float of this format
  f16,
  bf16,
  f64,
  halves,  ///< the twins of two packed halves
  range,   ///< what integer arithmetic made of either end of a float's allowed error; or, of an
  ///< integer that is partly defined, the bits that are not
  stray  ///< the index and the length of the array that an address has left
};

/// Why a value is not defined.
enum class Cause : std::uint8_t {
  unset,
  inactive_lane,
  shift,
  conversion,
  domain,
  remainder,
  outside,  ///< an image, or a buffer with robust access
  reported  ///< it came from an access that is a fault already
};

/// What happened on the way to a value, and matters only if the value is wrong. The later ones
/// outrank the earlier.
enum class Event : std::uint8_t { none, wrap, nan_operand, nan, overflow };

constexpr std::uint8_t all_bytes = 0x1f;

/// Passed on from operands to results, as in MemorySanitizer. All zeros is none.
struct alignas(8) Marks {
  Form form : 3;
  Event event : 3;
  bool is_unstable : 1;   ///< a device may rightly have quite another value
  bool is_restarted : 1;  ///< the twin has taken on a rounded value
  /// A bit for each of the low four bytes that is not defined, and one for all above them.
  std::uint8_t unknown : 5;
  Cause cause : 3;
  Site origin;  ///< of what is not defined; nowhere until an instruction has used it
  Site event_site;

  Site subgroup_site : 15;
  bool is_from_atomic : 1;  ///< steering by it orders an invocation after that atomic

  [[nodiscard]] std::uint64_t word() const {
    std::uint64_t bits = 0;
    __builtin_memcpy(&bits, this, sizeof(bits));
    return bits;
  }
  [[nodiscard]] std::uint64_t beyond_form() const {
    return word() & ~Marks{.form = Form::stray}.word();
  }

  void undefine(Cause why, Site site) {
    if (unknown == 0) {
      cause = why;
      origin = site;
    }
    unknown = all_bytes;
  }
  void set_unknown(std::uint8_t bytes) {
    unknown = bytes & all_bytes;
    if (unknown != 0) return;
    cause = Cause::unset;
    origin = 0;
  }
  /// Unset memory has no line until something reads it.
  void use_at(Site site) {
    if (unknown != 0 && origin == 0) origin = site;
  }
  void raise(Event what, Site site) {
    if (what <= event) return;
    event = what;
    event_site = site;
  }
  /// All but the form.
  void add(Marks other);
};

/// A float as it would be without rounding, and how far Vulkan lets a device stray from that.
struct Twin {
  double exact = 0;
  float deviation = 0;  ///< of roundings, which add by their squares
  float bias = 0;       ///< of functions and flushing, which may all err one way
};

using Ends = std::array<std::uint64_t, 2>;

/// One scalar of one invocation. The bits above its width are 0.
struct Value {
  std::uint64_t bits = 0;
  Marks marks{};
  Twin twin;

  [[nodiscard]] bool is_plain() const { return marks.word() == 0; }
  void set_plain(std::uint64_t given) {
    bits = given;
    marks = Marks{};
  }
  /// For the forms `range` and `stray`.
  [[nodiscard]] Ends ends() const { return std::bit_cast<Ends>(twin); }
  /// Whether a device may have other bits.
  [[nodiscard]] bool may_differ() const { return marks.is_unstable || marks.form != Form::plain; }
};

inline constexpr Value unset_value{.marks = {.unknown = all_bytes}};

constexpr std::uint64_t mask_of(std::size_t width) { return ~std::uint64_t{0} >> (64 - width); }

constexpr std::int64_t sign_extended(std::uint64_t bits, std::size_t width) {
  return static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width);
}

/// Between Marks::unknown and a mask of bits.
std::uint64_t unknown_bits(std::uint8_t bytes);
std::uint8_t unknown_bytes(std::uint64_t bits);

std::uint64_t unknown_bits(const Value& value);
/// Of an integer. `unknown` is not 0.
Value with_unknown_bits(std::uint64_t bits, Marks marks, std::uint64_t unknown);

Marks marks_from_slowly(Site site, Marks a, Marks b, Marks c);

/// For a result that depends on all of its operands.
inline Marks marks_from(Site site, const Value& a, const Value& b = {}, const Value& c = {}) {
  if ((a.marks.beyond_form() | b.marks.beyond_form() | c.marks.beyond_form()) == 0) return {};
  return marks_from_slowly(site, a.marks, b.marks, c.marks);
}

/// A value that a branch has chosen depends on its condition.
Value chosen_by(const Value& condition, Value value, Site site);

/// The bits that a device may have, at either end of the allowed error.
Ends ends_of(const Value& value);
Value with_ends(std::uint64_t bits, Marks marks, Ends ends);

/// The `width` bits from `shift` on.
Value part_of(const Value& whole, std::size_t shift, std::size_t width);
/// `high` above the `shift` bits of `low`.
Value joined(const Value& low, const Value& high, std::size_t shift);

}  // namespace vkdrift::interpreter
