#pragma once

#include <array>
#include <map>
#include <stdexcept>
#include <string>
#include <tuple>

#include "kernels/interpreter/value.hpp"

namespace vkdrift::interpreter {

/// A module has what the interpreter lacks, or is past one of its limits.
class Uninterpretable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class AccessKind : std::uint8_t { read, write, atomic };

struct Actor {
  std::uint32_t workgroup = 0;  ///< with x counting fastest
  std::uint16_t invocation = 0;
  AccessKind access = AccessKind::read;
};

/// What a shader was seen to do. Each kind sets only the members that it has.
struct Defect {
  enum class Kind : std::uint8_t {
    race,
    workgroup_race,
    outside_array,
    outside_buffer,
    outside_image,
    wild_address,
    misaligned,
    read_only,
    undefined_index,
    undefined_branch,
    undefined_output,
    division_by_zero,
    divergent_barrier,
    endless_loop,
    // These fail nothing.
    same_stores,
    unfenced,
    read_outside
  };

  Kind kind = Kind::race;
  Site site = 0;
  Site other = 0;  ///< a race's earlier access, or where a value arose
  Actor actor;
  Actor earlier;
  std::string object;
  std::int64_t index = 0;
  std::uint64_t length = 0;
  Cause cause = Cause::unset;

  [[nodiscard]] bool is_fault() const { return kind < Kind::same_stores; }
};

/// Keeps the first Defect of each kind for each pair of lines.
class Defects {
 public:
  using Key = std::tuple<Defect::Kind, Site, Site>;

  /// Null unless it is the first, whose other members the caller then fills in.
  Defect* add(Defect::Kind kind, Site site, Site other = 0) {
    const auto [entry, is_new] =
        first_.try_emplace({kind, std::min(site, other), std::max(site, other)});
    if (!is_new) return nullptr;
    entry->second = {kind, site, other};
    return &entry->second;
  }
  void merge(Defects& later) { first_.merge(later.first_); }

  [[nodiscard]] const std::map<Key, Defect>& all() const { return first_; }

 private:
  std::map<Key, Defect> first_;
};

struct Loop {
  std::uint64_t iterations = 0;
  Site site = 0;
};

/// Of one workgroup, or of all that have run.
struct Observations {
  Defects defects;
  /// Steps times their active lanes: a measure of time that is the same on every machine.
  std::uint64_t work = 0;
  /// The most iterations of one invocation's loops together, at the loop that had the most.
  Loop most_iterations;
  /// Whether a device may rightly have taken another branch, or stored at another index.
  bool has_unstable_branch = false;
  bool has_unstable_store = false;
  bool has_dropped_access = false;  ///< past a buffer, by Robustness::zeros
  /// By where an undefined value arose, the line of a user's shader that stored it to a buffer.
  std::map<Site, Site> undefined_stores;
  /// Likewise, the first branch that chose a value by it.
  std::map<Site, Site> undefined_choices;

  void merge(Observations& later) {
    defects.merge(later.defects);
    work += later.work;
    if (later.most_iterations.iterations > most_iterations.iterations)
      most_iterations = later.most_iterations;
    has_unstable_branch = has_unstable_branch || later.has_unstable_branch;
    has_unstable_store = has_unstable_store || later.has_unstable_store;
    has_dropped_access = has_dropped_access || later.has_dropped_access;
    for (const auto& [origin, store] : later.undefined_stores) undefined_stores[origin] = store;
    undefined_choices.merge(later.undefined_choices);
  }
};

}  // namespace vkdrift::interpreter
