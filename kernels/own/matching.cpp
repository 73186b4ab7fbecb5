#include "kernels/own/matching.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/own/form.hpp"

namespace vkdrift {
namespace {

using Match = std::vector<std::pair<Resource, OwnBindings>>;

std::optional<Match> in_order(const std::vector<Resource>& declared,
                              const std::vector<OwnBindings>& given) {
  Match match;
  auto next = given.begin();
  for (const Resource& resource : declared) {
    if (next == given.end()) return std::nullopt;
    OwnBindings& own = match.emplace_back(resource, *next++).second;
    // An array's tensors may also follow each other.
    const bool is_spread = given.size() > declared.size();
    while (is_spread && own.size() < resource.count && next != given.end()) append(own, *next++);
  }
  return next == given.end() ? std::optional(match) : std::nullopt;
}

/// Within set 0. The list may end before the blocks that follow the last tensor.
std::optional<Match> by_number(const std::vector<Resource>& declared,
                               const std::vector<OwnBindings>& given) {
  Match match;
  for (const Resource& resource : declared) {
    const bool is_listed = resource.set == 0 && resource.number < given.size();
    if (is_listed) match.emplace_back(resource, given[resource.number]);
    if (!is_listed && resource.kind != ResourceKind::uniform) return std::nullopt;
  }
  return !match.empty() && match.back().first.number + 1 == given.size() ? std::optional(match)
                                                                         : std::nullopt;
}

/// What is left out is null.
Match by_place(const OwnPass& pass, const std::vector<Resource>& declared,
               std::map<std::array<std::uint32_t, 2>, OwnBindings> given) {
  Match match;
  for (const Resource& resource : declared) {
    const auto entry = given.extract({resource.set, resource.number});
    match.emplace_back(resource, entry ? entry.mapped() : OwnBindings{{pass.place + ".bindings"}});
  }
  if (given.empty()) return match;
  throw InvalidProblem(given.begin()->second[0].place,
                       pass.shader.string() + " has no such binding; remove it");
}

[[noreturn]] void refuse_list(const OwnPass& pass, const std::vector<Resource>& resources) {
  const auto declared = transformed(
      resources, [](const Resource& one) { return fmt::format("{} '{}'", one.number, one.name); });
  const auto given = transformed(pass.bindings, [](const OwnBindings& one) {
    return one.size() > 1 ? "a list" : one[0].tensor;
  });
  throw InvalidProblem(
      pass.place + ".bindings",
      fmt::format("{} has bindings [{}], but gets [{}]; list one tensor for each",
                  pass.shader.string(), fmt::join(declared, ", "), fmt::join(given, ", ")));
}

}  // namespace

OwnBindings match_bindings(const OwnPass& pass, const ShaderInterface& declared, ShaderId& shader) {
  std::vector<Resource> with_blocks = declared.resources;
  append(with_blocks, transformed(declared.uniform_blocks, &ArgumentBlock::as_tensor));
  std::ranges::sort(with_blocks, {},
                    [](const Resource& one) { return std::pair(one.set, one.number); });
  std::optional<Match> match = pass.placed_bindings
                                   ? by_place(pass, with_blocks, *pass.placed_bindings)
                                   : in_order(declared.resources, pass.bindings);
  if (!match) match = by_number(with_blocks, pass.bindings);
  if (!match) match = in_order(with_blocks, pass.bindings);
  if (!match) refuse_list(pass, declared.resources);

  OwnBindings bindings;
  for (auto& [resource, given] : *match) {
    const bool is_null = given.size() == 1 && given[0].tensor.empty();
    const bool is_block = resource.kind == ResourceKind::uniform && resource.count == 1;
    if (is_null && is_block) continue;
    if (is_null) given.resize(std::max(resource.count, 1U), OwnBinding(given[0]));
    if (resource.count != 0 && given.size() != resource.count)
      refuse_binding(
          given[0], resource,
          fmt::format("takes {} tensors, and gets {}; list as many", resource.count, given.size()));
    if (resource.count == 0 || is_block)
      shader.descriptors[{resource.set, resource.number}] = given.size();
    append(bindings, given);
  }
  return bindings;
}

}  // namespace vkdrift
