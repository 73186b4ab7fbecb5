#pragma once

#include <cstddef>
#include <cstdint>

// Modules are untrusted, and past these they are refused. docs/inspecting.md lists them.

namespace vkdrift::interpreter {

constexpr std::size_t largest_subgroup = 128;
constexpr std::size_t most_invocations = 2048;
constexpr std::size_t most_shared_bytes = std::size_t{256} << 10U;
/// Of scalar instructions, once calls are inlined.
constexpr std::size_t most_steps = std::size_t{1} << 21U;
/// In one value or local variable.
constexpr std::size_t most_scalars = std::size_t{1} << 16U;
/// Of types, and of calls.
constexpr std::size_t deepest_nesting = 64;
/// For the registers of one workgroup.
constexpr std::size_t most_register_bytes = std::size_t{256} << 20U;
/// The elements that one workgroup touches in buffers that are written.
constexpr std::size_t most_touched = std::size_t{1} << 22U;
/// The elements of all such buffers, where every workgroup runs.
constexpr std::size_t most_shadowed = std::size_t{1} << 25U;
/// For one workgroup, as Observations counts it.
constexpr std::uint64_t most_work = std::uint64_t{1} << 30U;
/// A loop that has gone round this often when the work runs out is taken to be endless.
constexpr std::uint64_t endless_iterations = 1U << 16U;

}  // namespace vkdrift::interpreter
