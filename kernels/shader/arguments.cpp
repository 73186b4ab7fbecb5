#include "kernels/shader/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>

namespace vkdrift {
namespace {

constexpr std::size_t word_size = sizeof(std::uint32_t);

Shape words_of(const PushConstant& constant) {
  if (const auto* real = std::get_if<float>(&constant))
    return {std::bit_cast<std::uint32_t>(*real)};
  if (const auto* list = std::get_if<Shape>(&constant)) return *list;
  return {std::get<std::size_t>(constant)};
}

}  // namespace

void check_bindings(const Pass& pass, const ShaderInterface& interface) {
  if (pass.bindings.size() != interface.bindings.size()) {
    throw ShaderError(fmt::format("pass '{}' binds {} buffers, but its shader has {}", pass.label,
                                  pass.bindings.size(), interface.bindings.size()));
  }
  for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
    const StorageBinding& wanted = interface.bindings[slot];
    const Binding& given = pass.bindings[slot];
    if (wanted.number != slot) {
      throw ShaderError(fmt::format("the shader of pass '{}' has no binding {}", pass.label, slot));
    }
    if (wanted.writable != given.writes || (given.reads && !wanted.readable)) {
      throw ShaderError(fmt::format("pass '{}' and its shader disagree on the access to '{}'",
                                    pass.label, wanted.name));
    }
  }
}

std::vector<std::uint32_t> pack_push_constants(const Dispatch& dispatch,
                                               const ShaderInterface& interface) {
  const auto mismatch = [&](std::string_view name, std::string_view what) {
    return ShaderError(
        fmt::format("{}: push constant '{}' {}", dispatch.shader.source, name, what));
  };
  const auto& members = interface.push_members;
  for (const auto& given : dispatch.push_constants) {
    if (std::none_of(members.begin(), members.end(),
                     [&](const PushMember& member) { return member.name == given.first; })) {
      throw mismatch(given.first, "is not in the shader");
    }
  }

  std::vector<std::uint32_t> block(interface.push_size / word_size);
  for (const PushMember& member : members) {
    const auto given = dispatch.push_constants.find(member.name);
    if (given == dispatch.push_constants.end()) throw mismatch(member.name, "has no value");
    if (std::holds_alternative<float>(given->second) != member.is_float) {
      throw mismatch(member.name, "is of another type");
    }
    const Shape words = words_of(given->second);
    if (words.size() * word_size > member.size) throw mismatch(member.name, "is too long");
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i] > std::numeric_limits<std::uint32_t>::max()) {
        throw mismatch(member.name, "does not fit in 32 bits");
      }
      block[member.offset / word_size + i] = static_cast<std::uint32_t>(words[i]);
    }
  }
  return block;
}

}  // namespace vkdrift
