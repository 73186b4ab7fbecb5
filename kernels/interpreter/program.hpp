#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/interpreter/value.hpp"
#include "kernels/plan/dispatch.hpp"
#include "kernels/plan/image.hpp"

namespace vkdrift::interpreter {

class Buffer;
class Subgroup;
struct Step;

/// A register, with a Value for each lane. Slot 0 holds 0.
using Slot = std::uint32_t;

using Run = void (*)(Subgroup& lanes, const Step& step);
/// One lane's part in a step that has no effect but its result.
using Apply = Value (*)(const Step& step, const Value& a, const Value& b, const Value& c);

struct Scalar {
  std::uint8_t width = 32;  ///< 1 for a bool
  bool is_signed = false;
  Form form = Form::plain;  ///< of a float

  [[nodiscard]] std::size_t bytes() const { return (width + 7U) / 8U; }
};

/// What a line adds to its twins, to show its part in a result's error.
enum class Perturbation : std::uint8_t {
  none,
  rounding,     ///< its own errors
  cancellation  ///< where its operands cancel in f32, the error of rounding them once
};

struct PerturbedLine {
  Site site = 0;
  Perturbation how = Perturbation::none;

  [[nodiscard]] Perturbation at(Site other) const {
    return other == site ? how : Perturbation::none;
  }
};

/// An instruction on scalars.
struct Step {
  enum class Role : std::uint8_t {
    pure,    ///< may go if nothing reads its result
    copy,    ///< likewise
    effect,  ///< must stay
    label,   ///< starts a block, and goes once the blocks have their places
    jump,    ///< ends a block
    branch
  };

  Run run = nullptr;
  Apply apply = nullptr;  ///< the step itself, or how an atomic or a subgroup's fold combines
  Slot result = 0;
  std::array<Slot, 3> operands{};
  std::array<std::uint64_t, 2> given{};  ///< such as offsets, lengths, or the targets of a branch
  Scalar to;
  Scalar from;  ///< the first operand's
  Site site = 0;
  Role role = Role::pure;
  bool rounds_toward_zero = false;
  bool is_relaxed = false;  ///< a device may compute it in half
  bool is_precise = false;
  bool is_unordered = false;  ///< it is one of several that a device may take in any order
  Perturbation perturbation = Perturbation::none;
};

/// What a pointer can point into: a binding, a block of arguments, or a shared variable.
struct Region {
  std::string name;
  Buffer* buffer = nullptr;  ///< null for shared memory
  std::size_t start = 0;     ///< in that. Addresses count from here.
  std::size_t size = 0;
  std::size_t element_size = 4;  ///< for messages
  std::optional<Image> image;
  bool is_argument = false;
  bool is_meant_for_writing = false;
  bool has_address = false;
  Robustness robustness = Robustness::none;

  // What decoding finds.
  bool is_written = false;
  std::size_t granule = 8;  ///< the bytes of the narrowest access
  std::size_t first_cell = 0;
  bool starts_as_zero = false;

  /// Whether an access is inside it, and of whole granules.
  [[nodiscard]] bool holds(std::size_t offset, std::size_t bytes) const {
    return offset < size && offset + bytes <= size && ((offset | bytes) & (granule - 1)) == 0;
  }
};

// An address holds its region's number above an offset that may be negative.
constexpr std::size_t offset_width = 40;
constexpr std::uint64_t farthest_offset = std::uint64_t{1} << (offset_width - 1);

constexpr std::uint64_t address_of(std::size_t region) {
  return (region + 1) << offset_width | farthest_offset;
}
constexpr std::size_t region_at(std::uint64_t address) { return (address >> offset_width) - 1; }
constexpr std::int64_t offset_at(std::uint64_t address) {
  return static_cast<std::int64_t>((address & mask_of(offset_width)) - farthest_offset);
}

/// One dispatch's shader, with its calls inlined and its composites taken apart. Blocks are in
/// structured order, so running the earliest one that has lanes waiting reconverges them.
struct Program {
  std::vector<Step> steps;
  std::size_t slots = 1;
  std::vector<std::pair<Slot, Value>> constants;
  std::vector<Region> regions;
  std::vector<std::string> arrays;  ///< the names of those that steps index
  std::vector<Site> loops;
  std::array<std::size_t, 3> workgroup_size{1, 1, 1};
  std::array<std::size_t, 3> workgroups{1, 1, 1};
  std::size_t lanes = 1;
  std::size_t shared_cells = 0;
  bool is_own = false;
  /// The last line that depends on the subgroup size, if any does.
  std::optional<Site> subgroup_site;
  bool requires_subgroup_size = false;
  bool has_matrices = false;
  /// Then the order of workgroups may matter.
  bool has_buffer_atomics = false;
  std::set<Site> float_sites;

  [[nodiscard]] std::size_t workgroup_count() const {
    return workgroups[0] * workgroups[1] * workgroups[2];
  }
  [[nodiscard]] std::size_t invocations() const {
    return workgroup_size[0] * workgroup_size[1] * workgroup_size[2];
  }
};

}  // namespace vkdrift::interpreter
