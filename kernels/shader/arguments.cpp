#include "kernels/shader/arguments.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <set>
#include <utility>

namespace vkdrift {
namespace {

void pack_member(const Member& member, const Argument& given, std::vector<std::byte>& block) {
  std::vector<std::uint64_t> all = given.bits;
  for (const double value : given.values) {
    const auto bits = encode_number(value, member.number);
    if (!bits)
      throw ShaderError(
          fmt::format("'{}' is {} and cannot hold {}", member.name, member.type, value));
    all.push_back(*bits);
  }
  if (all.size() > member.offsets.size())
    throw ShaderError(
        fmt::format("'{}' is {} and cannot hold {} numbers", member.name, member.type, all.size()));
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i < given.bits.size() && std::cmp_greater(std::bit_width(all[i]), 8 * member.number.size))
      throw ShaderError(
          fmt::format("'{}' is {} and cannot hold {:#x}", member.name, member.type, all[i]));
    std::memcpy(&block.at(member.offsets[i]), &all[i], member.number.size);
  }
}

void place_addresses(const Member& member, const std::vector<double>& slots, std::size_t block,
                     std::vector<AddressPlace>& places) {
  const std::size_t step = 8 / member.number.size;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const std::size_t last = i * step + step - 1;
    if (member.number.kind == NumberKind::real || last >= member.offsets.size() ||
        member.offsets[last] + member.number.size != member.offsets[i * step] + 8)
      throw ShaderError(fmt::format("'{}' is {} and cannot hold {}", member.name, member.type,
                                    slots.size() == 1 ? "an address" : "so many addresses"));
    places.push_back({block, member.offsets[i * step], static_cast<std::size_t>(slots[i])});
  }
}

/// A member's part of a list that runs through its whole block.
Argument part_of(const Argument& whole, const ArgumentBlock& block, const Member& member) {
  std::size_t first = 0;
  for (const Member& earlier : std::span(block.members.data(), &member))
    first += earlier.offsets.size();
  // The last member is given all that is left, and refuses too much.
  const std::size_t end =
      &member == &block.members.back() ? SIZE_MAX : first + member.offsets.size();
  Argument part;
  for (std::size_t i = first; i < std::min(end, whole.values.size()); ++i)
    part.values.push_back(whole.values[i]);
  return part;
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
    if (plan.allocation_of(given.view).image.has_value() != wanted.holds_texels()) {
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

GivenArgument argument_for(const Arguments& arguments, const ArgumentBlock& block,
                           const Member& member) {
  std::vector<std::string> names{block.name};
  append(names, block.other_names);
  std::vector<std::string> prefixes =
      transformed(names, [](const std::string& name) { return name + "."; });
  prefixes.insert(prefixes.begin() + 1, "");
  for (const std::string& prefix : prefixes) {
    for (const std::string& key : {prefix + member.name, prefix + member.unwrapped}) {
      if (key != prefix && arguments.contains(key)) return {key, arguments.at(key)};
    }
  }
  for (const std::string& name : names) {
    if (arguments.contains(name) && !arguments.at(name).holds_addresses)
      return {name, part_of(arguments.at(name), block, member)};
  }
  std::vector<std::string> wildcards =
      transformed(names, [](const std::string& name) { return name + ".*"; });
  wildcards.insert(wildcards.begin(), member.name.substr(0, member.name.rfind('.')) + ".*");
  wildcards.push_back(block.wildcard);
  for (const std::string& key : wildcards) {
    if (!arguments.contains(key)) continue;
    if (arguments.at(key).values.size() != 1 || arguments.at(key).holds_addresses)
      throw ShaderError(R"("*" takes one number)");
    Argument filled;
    filled.values.assign(member.offsets.size(), arguments.at(key).values[0]);
    return {key, filled};
  }
  if (block.wildcard == "push_constants.*" && arguments.contains(member.position))
    return {member.position, arguments.at(member.position)};
  throw ShaderError(
      fmt::format(R"('{} {}' has no value; give it one, or give the rest one with "*")",
                  member.type, member.name));
}

PackedArguments pack_arguments(const Arguments& arguments, const ShaderInterface& interface) {
  std::set<std::string> used;
  std::vector<std::string> members;
  PackedArguments packed;
  for (const ArgumentBlock* block : interface.blocks()) {
    std::vector<std::byte>& bytes = block == &interface.push_constants
                                        ? packed.push_constants
                                        : packed.uniform_blocks.emplace_back();
    bytes.resize(block->size);
    for (const Member& member : block->members) {
      const auto [key, given] = argument_for(arguments, *block, member);
      given.holds_addresses
          ? place_addresses(member, given.values, packed.uniform_blocks.size(), packed.addresses)
          : pack_member(member, given, bytes);
      used.insert(key);
      members.push_back(member.name);
    }
  }
  for (const auto& given : arguments) {
    if (!used.contains(given.first) && !given.first.ends_with("*")) {
      throw ShaderError(fmt::format("'{}' is not in the shader, whose members are [{}]",
                                    given.first, fmt::join(members, ", ")));
    }
  }
  return packed;
}

}  // namespace vkdrift
