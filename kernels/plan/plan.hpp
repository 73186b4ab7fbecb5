#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/plan/dispatch.hpp"
#include "kernels/plan/image.hpp"
#include "kernels/tensor/layout.hpp"
#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

class ThreadPool;

using AllocationId = std::size_t;
using ViewId = std::size_t;
using LimitsByName = std::map<std::string, std::size_t, std::less<>>;

enum class Role : std::uint8_t {
  input,     ///< the op's input of the view's name
  constant,  ///< a scalar tensor that the variant supplies
  scratch,
  output
};

/// Device buffers are padded to a multiple of this, so a shader may touch a whole last vector.
constexpr std::size_t buffer_padding = 16;

/// Bytes on a back end, between two guard zones.
struct Allocation {
  DType dtype = DType::f32;  ///< of its poison
  std::size_t size = 0;
  std::optional<Image> image;
  std::optional<double> padding;          ///< in gaps and spare lanes, in place of poison
  std::optional<AllocationId> copied_to;  ///< whose poison it shares, since its gaps go there too

  /// Vulkan has no empty buffers.
  [[nodiscard]] std::size_t padded_size() const {
    return std::max(round_up(size, buffer_padding), buffer_padding);
  }
};

/// A tensor's place in an allocation. Views may overlap.
struct View {
  std::string name;
  Role role = Role::scratch;
  TensorType type;
  Layout layout;
  AllocationId allocation = 0;
  double constant = 0;

  /// What lies in the allocation up to the view's end, with gaps and spare lanes.
  [[nodiscard]] TensorType memory_type() const;
  [[nodiscard]] bool is_given() const { return role == Role::input || role == Role::constant; }
};

/// Bytes of an allocation.
struct Window {
  std::size_t start = 0;
  std::size_t size = 0;
};

struct Binding {
  ViewId view = 0;
  bool reads = false;
  bool writes = false;
  /// What a shader sees. Without one, that is the view's allocation from its start.
  std::optional<Window> window;
};

constexpr Binding reading(ViewId id) { return {.view = id, .reads = true}; }
constexpr Binding writing(ViewId id) { return {.view = id, .writes = true}; }
constexpr Binding updating(ViewId id) { return {.view = id, .reads = true, .writes = true}; }

using Tensors = std::span<Tensor* const>;
/// Runs on the CPU, and gets a pass's bindings in order.
using HostCall = std::function<void(Tensors tensors, ThreadPool& pool)>;

/// Clears the allocation of a pass's one binding.
struct ZeroFill {};

/// Copies the allocation of a pass's first binding, a buffer, over that of its second.
struct Copy {};

using Work = std::variant<Dispatch, HostCall, ZeroFill, Copy>;

/// Changes of layout are timed apart from the op, since a model pays for them once, not per op.
/// `rival` is the op of another Plan that is timed on the same buffers.
enum class Phase : std::uint8_t { pack, op, unpack, rival };

struct Pass {
  std::string label;
  Phase phase = Phase::op;
  std::vector<Binding> bindings;
  Work work;
  /// What a built-in shader should compute, as the CPU does it. It may be empty.
  HostCall twin;
};

/// Where a step of a chain has left its result, and when.
struct Checkpoint {
  std::string name;
  ViewId view = 0;
  std::size_t passes_done = 0;
};

/// Where a variant keeps the op's tensors otherwise than the precision does, so that the reference
/// must follow.
struct Conversions {
  struct Input {
    std::string name;
    DType dtype;
    Layout layout;  ///< where it puts several elements in one place
    bool operator==(const Input&) const = default;
  };
  std::vector<Input> inputs;
  std::map<std::string, DType> outputs;
  bool operator==(const Conversions&) const = default;
};

/// What a row should be warned of.
struct Notice {
  enum class Kind : std::uint8_t { ignored_constant, unvalidated };
  Kind kind;
  std::string subject;
};

/// Everything a variant does, as data. Running a phase twice gives the same result as once.
struct Plan {
  std::vector<Allocation> allocations;
  std::vector<View> views;
  std::vector<Pass> passes;
  std::vector<Checkpoint> checkpoints;
  /// Limits below the device's own, by their Vulkan names, where another device is imitated.
  LimitsByName lowered_limits;
  Conversions conversions;
  std::vector<Notice> notices;

  /// In an allocation of its own, or else in that of an earlier view.
  ViewId add(View view, std::optional<ViewId> beside = {});

  [[nodiscard]] const Allocation& allocation_of(ViewId view) const {
    return allocations[views.at(view).allocation];
  }
  [[nodiscard]] ViewId output(std::string_view name = "output") const;
  [[nodiscard]] bool has(Phase phase) const;

  /// Those that are only what an output held before.
  [[nodiscard]] std::set<std::string_view> unread_inputs() const;
  /// The least traffic that the op needs: each input read once and each output written once.
  [[nodiscard]] std::size_t essential_bytes() const;
};

/// Throws std::logic_error unless the passes write every output, leave inputs alone, and read
/// nothing that was not written.
void check_plan(const Plan& plan);

}  // namespace vkdrift
