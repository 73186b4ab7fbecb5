#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "kernels/plan/dispatch.hpp"
#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

class ThreadPool;

using BufferId = std::size_t;
using LimitsByName = std::map<std::string, std::size_t, std::less<>>;

enum class Role : std::uint8_t {
  input,     ///< the op's input of the buffer's name
  constant,  ///< a scalar tensor that the variant supplies
  scratch,
  output
};

enum class Layout : std::uint8_t { dense, packed };

/// Device buffers are padded to a multiple of this, so a shader may touch a whole last vector.
constexpr std::size_t buffer_padding = 16;

struct ImageExtent {
  std::size_t width = 1;
  std::size_t height = 1;
};

struct Buffer {
  std::string name;
  Role role = Role::scratch;
  TensorType type;
  Layout layout = Layout::dense;
  std::optional<ImageExtent> image;  ///< if a packed tensor's texels fill an image, row after row
  double constant = 0;

  /// The elements as they lie in memory, a packed layout's padding lanes included.
  [[nodiscard]] TensorType memory_type() const;
  [[nodiscard]] std::size_t padded_size() const;
  [[nodiscard]] bool is_given() const { return role == Role::input || role == Role::constant; }
};

struct Binding {
  BufferId buffer = 0;
  bool reads = false;
  bool writes = false;
};

constexpr Binding reading(BufferId id) { return {.buffer = id, .reads = true}; }
constexpr Binding writing(BufferId id) { return {.buffer = id, .writes = true}; }
constexpr Binding updating(BufferId id) { return {.buffer = id, .reads = true, .writes = true}; }

/// Runs on the CPU, and gets a pass's bindings in order.
using HostCall = std::function<void(std::span<Tensor* const> tensors, ThreadPool& pool)>;

/// Clears a pass's one binding.
struct ZeroFill {};

using Work = std::variant<Dispatch, HostCall, ZeroFill>;

/// Changes of layout are timed apart from the op, since a model pays for them once, not per op.
enum class Phase : std::uint8_t { pack, op, unpack };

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
  BufferId buffer = 0;
  std::size_t passes_done = 0;
};

/// Everything a variant does, as data. Running a phase twice gives the same result as once.
struct Plan {
  std::vector<Buffer> buffers;
  std::vector<Pass> passes;
  std::vector<Checkpoint> checkpoints;
  /// Limits below the device's own, by their Vulkan names, where another device is imitated.
  LimitsByName lowered_limits;

  [[nodiscard]] BufferId output() const;
  [[nodiscard]] bool has(Phase phase) const;

  /// The least traffic that the op needs: each input read once and the output written once.
  [[nodiscard]] std::size_t essential_bytes() const;
};

/// Throws std::logic_error unless the passes write the one output, leave inputs alone, and read
/// nothing that was not written.
void check_plan(const Plan& plan);

}  // namespace vkdrift
