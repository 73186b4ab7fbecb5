#include "kernels/interpreter/binding.hpp"

#include <ranges>

#include "kernels/shader/arguments.hpp"

namespace vkdrift::interpreter {
namespace {

Window reach_of(const Plan& plan, const Binding& binding, const Resource& resource) {
  if (const std::optional<Image>& image = plan.allocation_of(binding.view).image)
    return {0, image->byte_size()};
  // An address only points at its window.
  return window_of(plan, resource.kind == ResourceKind::address ? Binding{binding.view} : binding,
                   resource);
}

Robustness robustness_of(const ShaderId& shader, const Resource& resource) {
  if (resource.holds_texels())
    return shader.has_robust_images ? Robustness::zeros : Robustness::none;
  return resource.kind == ResourceKind::address ? Robustness::none : shader.robustness;
}

void bind_tensors(const Plan& plan, const Pass& pass, const ShaderInterface& interface,
                  Memory& memory, Setting& setting) {
  for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
    const Resource& resource = interface.resources[slot];
    const View& view = plan.views[pass.bindings[slot].view];
    const Allocation& allocation = plan.allocations[view.allocation];
    const auto [start, size] = reach_of(plan, pass.bindings[slot], resource);
    setting.program.regions.push_back(
        {.name = view.name,
         .buffer = &memory.reaching(view.allocation, start + size),
         .start = start,
         .size = size,
         .element_size = size_of(view.type.dtype),
         .image = allocation.image,
         .is_meant_for_writing = pass.bindings[slot].writes,
         .has_address = resource.kind == ResourceKind::address,
         .robustness = robustness_of(std::get<Dispatch>(pass.work).shader, resource)});
    if (resource.kind != ResourceKind::address && resource.index == 0)
      setting.descriptors[{resource.set, resource.number}] = {slot, resource.count};
  }
}

void bind_arguments(const Pass& pass, const ShaderInterface& interface, std::deque<Buffer>& blocks,
                    Setting& setting) {
  const PackedArguments packed = pack_arguments(std::get<Dispatch>(pass.work).arguments, interface);
  std::vector<std::vector<std::byte>> all{packed.push_constants};
  append(all, packed.uniform_blocks);
  for (const AddressPlace& place : packed.addresses) {
    const std::uint64_t address =
        address_of(place.slot) + pass.bindings[place.slot].window.value_or(Window()).start;
    std::memcpy(&all[place.block][place.offset], &address, sizeof(address));
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    const ArgumentBlock& block = *interface.blocks()[i];
    std::vector<Region>& regions = setting.program.regions;
    (i == 0 ? setting.push_constants : setting.descriptors[{block.set, block.number}]) = {
        regions.size(), 1};
    Buffer& buffer = blocks.emplace_back();
    buffer.bytes = all[i];
    buffer.bytes.resize(all[i].size() + buffer_slack);
    regions.push_back(
        {.name = block.name, .buffer = &buffer, .size = all[i].size(), .is_argument = true});
  }
}

}  // namespace

Setting setting_of(const Plan& plan, const Pass& pass, const ShaderInterface& interface,
                   Memory& memory, std::deque<Buffer>& blocks) {
  const auto& dispatch = std::get<Dispatch>(pass.work);
  check_bindings(plan, pass, interface);
  if (std::ranges::max(dispatch.workgroups) > UINT32_MAX ||
      dispatch.workgroups[0] * dispatch.workgroups[1] >
          UINT32_MAX / std::max<std::size_t>(dispatch.workgroups[2], 1))
    throw Uninterpretable("it has 2^32 workgroups or more");
  Setting setting{.program = {.workgroup_size = interface.workgroup_size,
                              .workgroups = dispatch.workgroups,
                              .is_own = dispatch.shader.own != nullptr},
                  .file = dispatch.shader.source,
                  .entry_point = interface.entry_point};
  for (const SpecConstant& constant : interface.spec_constants)
    setting.specialisation[constant.id] = constant.bits;
  bind_tensors(plan, pass, interface, memory, setting);
  bind_arguments(pass, interface, blocks, setting);
  return setting;
}

void reconcile_aliases(std::span<Program* const> programs) {
  const auto for_each_bound = [&](const auto& visit) {
    for (Program* program : programs) {
      for (auto& region : program->regions | std::views::filter(&Region::buffer))
        visit(*program, region);
    }
  };
  for_each_bound([](Program& program, const Region& region) {
    region.buffer->granule = std::min(region.buffer->granule, region.granule);
    while (region.start % region.buffer->granule != 0) region.buffer->granule /= 2;
    for (Region& other : program.regions) {
      if (other.buffer == region.buffer && region.is_written) other.is_written = true;
    }
  });
  for_each_bound(
      [](Program& /*program*/, Region& region) { region.granule = region.buffer->granule; });
}

}  // namespace vkdrift::interpreter
