#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vkdrift {

/// Something that a device may do, and that vkdrift can imitate on another.
enum class Behaviour : std::uint8_t {
  flush,
  toward_zero,
  saturate,
  mediump_half,
  drop_nan,
  flush_f32,
  elide_round_trip,
  unsigned_mod,
  low_limits
};

struct NamedBehaviour {
  Behaviour kind;
  std::string_view name;
};

inline constexpr auto all_behaviours =
    std::to_array<NamedBehaviour>({{Behaviour::flush, "flush"},
                                   {Behaviour::toward_zero, "toward-zero"},
                                   {Behaviour::saturate, "saturate"},
                                   {Behaviour::mediump_half, "mediump-half"},
                                   {Behaviour::drop_nan, "drop-nan"},
                                   {Behaviour::flush_f32, "flush-f32"},
                                   {Behaviour::elide_round_trip, "elide-round-trip"},
                                   {Behaviour::unsigned_mod, "unsigned-mod"},
                                   {Behaviour::low_limits, "low-limits"}});

class Behaviours {
 public:
  void add(Behaviour kind) { bits_ |= 1U << static_cast<unsigned>(kind); }
  void remove(Behaviour kind) { bits_ &= ~(1U << static_cast<unsigned>(kind)); }
  [[nodiscard]] bool has(Behaviour kind) const {
    return (bits_ >> static_cast<unsigned>(kind) & 1U) != 0;
  }
  [[nodiscard]] bool any() const { return bits_ != 0; }
  /// Whether a float becomes another half than under IEEE 754.
  [[nodiscard]] bool change_halves() const {
    return has(Behaviour::flush) || has(Behaviour::toward_zero) || has(Behaviour::saturate);
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const NamedBehaviour& behaviour : all_behaviours) {
      if (has(behaviour.kind)) names.emplace_back(behaviour.name);
    }
    return names;
  }

  auto operator<=>(const Behaviours&) const = default;

 private:
  unsigned bits_ = 0;
};

}  // namespace vkdrift
