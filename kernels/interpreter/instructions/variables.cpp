#include "kernels/interpreter/instructions/families.hpp"
#include "kernels/interpreter/workgroup.hpp"

namespace vkdrift::interpreter {
namespace {

std::size_t along(std::size_t index, const std::array<std::size_t, 3>& extents, std::size_t axis) {
  for (std::size_t inner = 0; inner < axis; ++inner) index /= extents[inner];
  return index % extents[axis];
}

/// A word of the mask of the lanes from `first` to before `end`.
std::uint64_t lanes_between(std::size_t first, std::size_t end, std::size_t word) {
  const auto below = [&](std::size_t lane) {
    return (std::uint64_t{1} << (std::clamp(lane, 32 * word, 32 * word + 32) - 32 * word)) - 1;
  };
  return below(end) & ~below(first);
}

std::uint64_t input_of(const Subgroup& lanes, std::size_t lane, spv::BuiltIn which,
                       std::size_t axis) {
  const Program& program = lanes.workgroup().program();
  const auto local = [&] { return along(lanes.invocation(lane), program.workgroup_size, axis); };
  const auto workgroup = [&] { return along(lanes.workgroup().index(), program.workgroups, axis); };
  switch (which) {
    case spv::BuiltInLocalInvocationId:
      return local();
    case spv::BuiltInWorkgroupId:
      return workgroup();
    case spv::BuiltInGlobalInvocationId:
      return (workgroup() * program.workgroup_size[axis] + local()) & UINT32_MAX;
    case spv::BuiltInLocalInvocationIndex:
      return lanes.invocation(lane);
    case spv::BuiltInSubgroupId:
      return lanes.index();
    case spv::BuiltInSubgroupLocalInvocationId:
      return lane;
    case spv::BuiltInSubgroupEqMask:
      return lanes_between(lane, lane + 1, axis);
    case spv::BuiltInSubgroupGeMask:
      return lanes_between(lane, lanes.size(), axis);
    case spv::BuiltInSubgroupGtMask:
      return lanes_between(lane + 1, lanes.size(), axis);
    case spv::BuiltInSubgroupLeMask:
      return lanes_between(0, lane + 1, axis);
    default:
      return lanes_between(0, lane, axis);
  }
}

void run_built_in(Subgroup& lanes, const Step& step) {
  for (const std::size_t lane : lanes.active())
    lanes[step.result][lane] = {
        input_of(lanes, lane, static_cast<spv::BuiltIn>(step.given[0]), step.given[1])};
}

std::string name_of_variable(Lowering& code, const char* otherwise) {
  const std::string name = code.module.text(code.word(2));
  return name.empty() ? otherwise : name.substr(0, 200);
}

Pointer local_variable(Lowering& code, Id pointee) {
  const Terms slots = code.new_terms(code.scalars_of(pointee));
  if (slots.empty()) refuse_malformed();
  Terms start(slots.size(), code.constant(unset_value, uint32));
  if (code.statement().size() > 4) start = code.terms(4);
  if (code.word(3) == spv::StorageClassInput) {
    const auto which = code.module.decoration(code.word(2), spv::DecorationBuiltIn);
    if (!which) refuse_malformed();
    for (std::size_t i = 0; i < start.size(); ++i)
      start[i] = built_in(code, static_cast<spv::BuiltIn>(*which), i);
  }
  for (std::size_t i = 0; i < slots.size(); ++i) code.copy(slots[i].slot, start.at(i).slot);
  code.program.arrays.push_back(name_of_variable(code, "a local array"));
  return {.pointee = pointee,
          .first = slots[0].slot,
          .extent = slots.size(),
          .name = code.program.arrays.size() - 1};
}

Regions shared_variable(Lowering& code, const Type& type) {
  std::vector<Region>& regions = code.program.regions;
  const bool is_block = code.module.decoration(type.id, spv::DecorationBlock).has_value();
  const std::size_t number =
      is_block ? code.shared_blocks.value_or(regions.size()) : regions.size();
  if (is_block) code.shared_blocks = number;
  const std::size_t element =
      type.op == spv::OpTypeArray ? code.type(type.member(0)).packed_size : type.packed_size;
  if (number == regions.size())
    regions.push_back({.name = name_of_variable(code, "shared memory"),
                       .element_size = is_block ? 1 : std::max<std::size_t>(element, 1),
                       .is_written = true});
  const std::size_t size = laid_out_size(code, type);
  regions[number].size = std::max(regions[number].size, size);
  regions[number].starts_as_zero = regions[number].starts_as_zero || code.statement().size() > 4;
  return {number, 1};
}

Regions descriptor(Lowering& code) {
  const auto decoration = [&](spv::Decoration which) {
    return code.module.decoration(code.word(2), which).value_or(0);
  };
  const auto found = code.setting.descriptors.find(
      {decoration(spv::DecorationDescriptorSet), decoration(spv::DecorationBinding)});
  return found != code.setting.descriptors.end() ? found->second : Regions{};
}

}  // namespace

std::size_t laid_out_size(Lowering& code, const Type& type) {
  if (const auto stride = code.module.decoration(type.id, spv::DecorationArrayStride))
    return *stride * type.length;
  if (type.op != spv::OpTypeStruct)
    return type.op == spv::OpTypeMatrix ? 2 * type.packed_size : type.packed_size;
  std::size_t end = type.packed_size;
  for (std::uint32_t i = 0; i < type.length; ++i) {
    if (const auto offset = code.module.decoration(type.id, spv::DecorationOffset, i))
      end = std::max(end, *offset + laid_out_size(code, code.type(type.member(i))));
  }
  return end;
}

Term built_in(Lowering& code, spv::BuiltIn which, std::size_t component) {
  const bool is_mask = which >= spv::BuiltInSubgroupEqMask && which <= spv::BuiltInSubgroupLtMask;
  if (component >= (is_mask ? 4 : 3)) refuse_malformed();
  if (is_mask ||
      (which >= spv::BuiltInSubgroupSize && which <= spv::BuiltInSubgroupLocalInvocationId))
    code.use_subgroups();
  switch (which) {
    case spv::BuiltInNumWorkgroups:
      return code.constant(code.program.workgroups[component]);
    case spv::BuiltInWorkgroupSize:
      return code.constant(code.program.workgroup_size[component]);
    case spv::BuiltInSubgroupSize:
      return code.constant(code.setting.subgroup_size);
    case spv::BuiltInNumSubgroups:
      return code.constant(ceil_div(code.program.invocations(), code.setting.subgroup_size));
    case spv::BuiltInDeviceIndex:
      return code.constant(0);
    default:
      if (!is_mask &&
          !(which >= spv::BuiltInWorkgroupId && which <= spv::BuiltInLocalInvocationIndex) &&
          which != spv::BuiltInSubgroupId && which != spv::BuiltInSubgroupLocalInvocationId)
        throw Uninterpretable("the built-in variable " + std::to_string(which));
      return code.compute({.run = run_built_in, .given = {which, component}}, uint32);
  }
}

Pointer lower_variable(Lowering& code) {
  const Type& type = code.type(code.result_type().member(0));
  const std::uint32_t storage = code.word(3);
  if (is_one_of<std::uint32_t>(
          storage, {spv::StorageClassFunction, spv::StorageClassPrivate, spv::StorageClassInput}))
    return local_variable(code, type.id);
  Pointer pointer{.pointee = type.id};
  if (storage == spv::StorageClassWorkgroup) {
    pointer.regions = shared_variable(code, type);
  } else if (storage == spv::StorageClassPushConstant) {
    pointer.regions = code.setting.push_constants;
  } else {
    pointer.regions = descriptor(code);
    pointer.picks_descriptor = type.op == spv::OpTypeArray || type.op == spv::OpTypeRuntimeArray;
  }
  // A sampler has no region.
  pointer.address =
      code.constant(pointer.regions.count > 0 ? address_of(pointer.regions.first) : 0, uint64);
  return pointer;
}

}  // namespace vkdrift::interpreter
