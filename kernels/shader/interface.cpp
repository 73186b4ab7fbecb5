#include "kernels/plan/plan.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

std::vector<const ArgumentBlock*> ShaderInterface::blocks() const {
  std::vector<const ArgumentBlock*> all{&push_constants};
  for (const ArgumentBlock& block : uniform_blocks) all.push_back(&block);
  return all;
}

std::vector<Resource> ShaderInterface::bindings() const {
  std::vector<Resource> all = samplers;
  append(all, transformed(uniform_blocks, &ArgumentBlock::as_tensor));
  for (const Resource& resource : resources) {
    if (resource.kind != ResourceKind::address && resource.index == 0) all.push_back(resource);
  }
  return all;
}

std::size_t ShaderInterface::set_count() const {
  std::size_t last = 0;
  for (const Resource& binding : bindings()) last = std::max<std::size_t>(last, binding.set);
  return last + 1;
}

ShaderInterface as_bound(ShaderInterface interface, const ShaderId& id) {
  std::vector<Resource> declared = std::exchange(interface.resources, {});
  std::erase_if(interface.uniform_blocks, [&](const ArgumentBlock& block) {
    const bool is_tensor = id.descriptors.contains({block.set, block.number});
    if (is_tensor) declared.push_back(block.as_tensor);
    return is_tensor;
  });
  std::ranges::sort(declared, {},
                    [](const Resource& one) { return std::pair(one.set, one.number); });
  for (Resource& resource : declared) {
    if (resource.count == 0) resource.count = id.descriptors.at({resource.set, resource.number});
    for (; resource.index < resource.count; ++resource.index)
      interface.resources.push_back(resource);
  }
  std::vector<Member> members;
  for (const ArgumentBlock* block : interface.blocks()) append(members, block->members);
  for (const std::size_t place : id.addresses) {
    const Member& member = members.at(place);
    Resource& target =
        interface.resources.emplace_back(member.target.value_or(Resource{.scalars = {"uint"}}));
    target.name = member.name;
    target.kind = ResourceKind::address;
  }
  return interface;
}

}  // namespace vkdrift
