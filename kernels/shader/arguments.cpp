#include "kernels/shader/arguments.hpp"

#include <fmt/format.h>

#include <cstring>
#include <set>

namespace vkdrift {
namespace {

void pack_member(const Member& member, const std::vector<double>& values,
                 std::vector<std::byte>& block) {
  if (values.size() > member.offsets.size()) {
    throw ShaderError(fmt::format("'{}' is {} and cannot hold {} numbers", member.name, member.type,
                                  values.size()));
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto bits = encode_number(values[i], member.number);
    if (!bits) {
      throw ShaderError(
          fmt::format("'{}' is {} and cannot hold {}", member.name, member.type, values[i]));
    }
    std::memcpy(&block.at(member.offsets[i]), &*bits, member.number.size);
  }
}

}  // namespace

void check_bindings(const Plan& plan, const Pass& pass, const ShaderInterface& interface) {
  if (pass.bindings.size() != interface.resources.size()) {
    throw ShaderError(fmt::format("pass '{}' binds {} tensors, but its shader has {}", pass.label,
                                  pass.bindings.size(), interface.resources.size()));
  }
  for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
    const Resource& wanted = interface.resources[slot];
    const Binding& given = pass.bindings[slot];
    if (plan.allocation_of(given.view).image.has_value() == (wanted.kind == ResourceKind::buffer)) {
      throw ShaderError(fmt::format("pass '{}' and its shader disagree on whether '{}' is an image",
                                    pass.label, wanted.name));
    }
    // A user's shader may leave out `readonly`. A guard notices if it then writes an input.
    const bool is_own = std::get<Dispatch>(pass.work).shader.own != nullptr;
    if (!is_own && (wanted.writable != given.writes || (given.reads && !wanted.readable))) {
      throw ShaderError(fmt::format("pass '{}' and its shader disagree on the access to '{}'",
                                    pass.label, wanted.name));
    }
  }
}

Arguments::const_iterator argument_for(const Arguments& arguments, const ArgumentBlock& block,
                                       const Member& member) {
  const auto qualified = arguments.find(block.name + "." + member.name);
  return qualified != arguments.end() ? qualified : arguments.find(member.name);
}

PackedArguments pack_arguments(const Arguments& arguments, const ShaderInterface& interface) {
  std::set<std::string> used;
  std::vector<std::string> members;
  const auto pack = [&](const ArgumentBlock& block) {
    std::vector<std::byte> bytes(block.size);
    for (const Member& member : block.members) {
      const auto given = argument_for(arguments, block, member);
      if (given == arguments.end()) {
        throw ShaderError(
            fmt::format("'{} {}' has no value; give it one", member.type, member.name));
      }
      pack_member(member, given->second.values, bytes);
      used.insert(given->first);
      members.push_back(member.name);
    }
    return bytes;
  };
  PackedArguments packed{.push_constants = pack(interface.push_constants)};
  for (const ArgumentBlock& block : interface.uniform_blocks)
    packed.uniform_blocks.push_back(pack(block));
  for (const auto& given : arguments) {
    if (!used.contains(given.first)) {
      throw ShaderError(fmt::format("'{}' is not in the shader, whose members are [{}]",
                                    given.first, fmt::join(members, ", ")));
    }
  }
  return packed;
}

}  // namespace vkdrift
