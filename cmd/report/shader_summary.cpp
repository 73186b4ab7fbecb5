#include "cmd/report/shader_summary.hpp"

#include <fmt/format.h>
#include "cmd/report/table.hpp"
#include "kernels/shader/arguments.hpp"
#include "kernels/shader/reflection.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/validation.hpp"

namespace vkdrift {

namespace {

std::string describe(const Resource& resource) {
  constexpr std::array kinds{"sampler",       "sampled image", "texture",
                             "storage image", "texel buffer",  "storage texel buffer",
                             "uniform block", "buffer",        "address"};
  const char* access = resource.writable ? "written" : "read";
  return fmt::format("{} of {}, {}", kinds[static_cast<std::size_t>(resource.kind)],
                     resource.element,
                     resource.readable && resource.writable ? "read and written" : access);
}

void add_block(Table& table, const std::string& heading, const ArgumentBlock& block,
               const Arguments& arguments) {
  for (const Member& member : block.members) {
    const Argument given = argument_for(arguments, block, member).value;
    table.add(
        {{&member == &block.members.front() ? heading : ""},
         {member.name},
         {fmt::format("{} at {}", member.type, member.offsets.front())},
         {given.holds_addresses ? "" : fmt::format("{:.9g}", fmt::join(given.values, ", "))}});
  }
}

std::string render_interface(const Plan& plan, const Pass& pass, const ShaderInterface& interface) {
  Table table(std::vector(4, Align::left));
  for (std::size_t slot = 0; slot < interface.resources.size(); ++slot) {
    const Resource& resource = interface.resources[slot];
    const View& view = plan.views[pass.bindings[slot].view];
    table.add(
        {{resource.kind == ResourceKind::address ? "" : fmt::format("binding {}", resource.number)},
         {resource.name},
         {describe(resource)},
         {fmt::format("{} {} {}", view.name, name_of(view.type.dtype),
                      format_shape(view.type.shape))}});
  }
  const Arguments& arguments = std::get<Dispatch>(pass.work).arguments;
  add_block(table, "push constants", interface.push_constants, arguments);
  for (const ArgumentBlock& block : interface.uniform_blocks) {
    add_block(table, fmt::format("uniforms {}", block.number), block, arguments);
  }
  for (const SpecConstant& constant : interface.spec_constants) {
    table.add({{fmt::format("constant_id {}", constant.id)},
               {constant.name},
               {glsl_name(constant.number)},
               {fmt::format("{}", decode_number(constant.bits, constant.number))}});
  }
  return table.render({});
}

std::string render_statistics(const Spirv& spirv) {
  std::vector alignments(11, Align::right);
  alignments.front() = Align::left;
  Table table(alignments);
  table.add_header({"SPIR-V", "bytes", "instructions", "arithmetic", "divisions", "loads", "stores",
                    "atomics", "branches", "loops", "barriers"});
  const auto add = [&](std::string name, const Spirv& module) {
    const SpirvStatistics counts = statistics_of(module);
    std::vector<Cell> line{{std::move(name)}};
    for (const std::size_t count :
         {module.size() * sizeof(std::uint32_t), counts.instructions, counts.arithmetic,
          counts.divisions, counts.loads, counts.stores, counts.atomics, counts.branches,
          counts.loops, counts.barriers}) {
      line.push_back({std::to_string(count)});
    }
    table.add(std::move(line));
  };
  add("as run", spirv);
  if (beyond_validator(spirv).empty()) add("optimised", optimised(spirv));
  return table.render({});
}

}  // namespace

std::string render_shader_summary(const Plan& plan, const Pass& pass,
                                  const ShaderInterface& interface, const Spirv& spirv) {
  std::string text =
      fmt::format("  {} workgroups of {} invocations, with {} bytes of shared memory\n",
                  fmt::join(std::get<Dispatch>(pass.work).workgroups, "x"),
                  fmt::join(interface.workgroup_size, "x"), interface.shared_bytes);
  if (!interface.features.empty())
    text += fmt::format("  needs {}\n", fmt::join(interface.features, ", "));
  return text + render_interface(plan, pass, interface) + render_statistics(spirv);
}

}  // namespace vkdrift
