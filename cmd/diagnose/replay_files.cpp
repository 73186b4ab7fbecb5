#include <fmt/format.h>

#include "cmd/diagnose/bundle.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/shader/arguments.hpp"
#include "kernels/shader/cache.hpp"
#include "kernels/shader/matrices.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/translation.hpp"

namespace vkdrift {
namespace {

template <typename Items>
std::string bytes_of(const Items& items) {
  const auto bytes = std::as_bytes(std::span(items));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class PlanWriter {
 public:
  explicit PlanWriter(const Plan& plan) : plan_(plan) {}

  void add_allocation(AllocationId id, const NamedTensors& inputs) {
    std::vector<ViewId> views;
    std::map<ViewId, Tensor> given;
    for (ViewId view = 0; view < plan_.views.size(); ++view) {
      if (plan_.views[view].allocation != id) continue;
      views.push_back(view);
      if (plan_.views[view].is_given()) given.emplace(view, given_for(plan_.views[view], inputs));
    }
    const Allocation& allocation = plan_.allocations[id];
    const std::string& name = plan_.views[views[0]].name;
    const std::string file =
        given.empty() && is_plain(plan_, views) ? "-" : fmt::format("buffer-{}.bin", id);
    if (file != "-") files[file] = bytes_of(starting_bytes(plan_, views, given, {}));
    const std::optional<Image>& image = allocation.image;
    add_buffer(image ? image->byte_size() : allocation.size,
               contents_word(allocation.dtype, Poison::nan), file, name);
    if (image)
      add_line(fmt::format("image {} {} {} {} {}", static_cast<int>(image->kind),
                           image->format.vulkan_format().value_or(0), image->width, image->height,
                           image->depth),
               image->format.name());
  }

  /// `ranges` are by element.
  void add_check(ViewId id, const std::vector<std::array<double, 2>>& ranges, double square_sum,
                 const std::string& file) {
    const View& view = plan_.views[id];
    const Places places(view.type.shape, view.layout);
    std::vector<std::array<double, 2>> in_memory(places.end(), {0, -1});
    for (std::size_t i = 0; i < ranges.size(); ++i) in_memory[places.of_element(i)] = ranges[i];
    files[file] = bytes_of(in_memory);
    const Format& format = format_of(view.type.dtype);
    const char* integer = format.range[0] < 0 ? "signed" : "unsigned";
    const char* real = format.spacing.has_infinity ? "float" : "finite";
    add_line(fmt::format("check {} {} {} {} {} {}", view.allocation,
                         is_float(format.dtype) ? real : integer, format.block_bytes,
                         -std::ilogb(format.spacing.epsilon), file, std::min(square_sum, 1e300)),
             format_type(view.type));
  }

  void add_pass(const Pass& pass, const std::string& name) {
    const auto allocation_at = [&](std::size_t slot) {
      return plan_.views[pass.bindings[slot].view].allocation;
    };
    if (std::holds_alternative<ZeroFill>(pass.work))
      return add_line(fmt::format("zero {}", allocation_at(0)), pass.label);
    if (std::holds_alternative<Copy>(pass.work))
      return add_line(fmt::format("copy {} {}", allocation_at(0), allocation_at(1)), pass.label);
    const auto& dispatch = std::get<Dispatch>(pass.work);
    const CompiledShader& shader = shaders_.get(dispatch.shader);
    const ShaderInterface& interface = shader.interface;
    for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
      const Resource& resource = interface.resources[slot];
      if (resource.kind != ResourceKind::address)
        add_binding(resource, allocation_at(slot), window_of(plan_, pass.bindings[slot], resource));
    }
    for (Resource sampler : interface.samplers) {
      for (; sampler.index < sampler.count; ++sampler.index) add_binding(sampler, 0, {});
    }
    const PackedArguments arguments = pack_arguments(dispatch.arguments, interface);
    const std::size_t first_block = add_block(name + "-push.bin", arguments.push_constants);
    for (std::size_t i = 0; i < arguments.uniform_blocks.size(); ++i) {
      const std::size_t block =
          add_block(fmt::format("{}-uniform-{}.bin", name, i), arguments.uniform_blocks[i]);
      add_binding(interface.uniform_blocks[i].as_tensor, block,
                  {0, round_up(arguments.uniform_blocks[i].size(), 16)});
    }
    for (const AddressPlace& place : arguments.addresses)
      add_line(fmt::format("address {} {} {} {}", first_block + place.block, place.offset,
                           allocation_at(place.slot),
                           pass.bindings[place.slot].window.value_or(Window()).start),
               interface.resources[place.slot].name);
    add_module(name, shader, dispatch.shader);
    const auto [x, y, z] = dispatch.workgroups;
    add_line(fmt::format("dispatch {}.spv {} {} {} {} {} {} {:d}", name, interface.entry_point,
                         first_block, dispatch.shader.subgroup_size, x, y, z,
                         dispatch.shader.robustness == Robustness::zeros ||
                             dispatch.shader.has_robust_images),
             pass.label);
  }

  Bundle files;

 private:
  void add_line(const std::string& line, const std::string& comment) {
    files["plan.txt"] += line + "  # " + plain_text(comment) + '\n';
  }

  std::size_t add_buffer(std::size_t size, std::uint32_t word, const std::string& file,
                         const std::string& name) {
    add_line(fmt::format("buffer {} {} {}", size, word, file),
             fmt::format("{}: {}", buffers_, name));
    return buffers_++;
  }

  std::size_t add_block(const std::string& file, const std::vector<std::byte>& bytes) {
    files[file] = bytes_of(bytes);
    return add_buffer(bytes.size(), 0, file, "constants");
  }

  void add_binding(const Resource& place, std::size_t buffer, Window window) {
    add_line(fmt::format("bind {} {} {} {} {} {} {}", static_cast<int>(place.kind), place.set,
                         place.number, place.index, buffer, std::max<std::size_t>(window.size, 1),
                         window.start),
             place.name);
  }

  void add_module(const std::string& name, const CompiledShader& shader, const ShaderId& id) {
    const Spirv spirv = with_defaults(shader.spirv, shader.interface.spec_constants);
    files[name + ".spv"] = bytes_of(id.own ? spirv : with_standard_matrices(spirv));
    const std::string glsl = translate(spirv, Target::glsl).source;
    if (!glsl.empty()) files[name + ".comp"] = glsl;
    if (glsl.empty()) files[name + ".spvasm"] = translate(spirv, Target::spirv).source;
  }

  const Plan& plan_;
  ShaderCache shaders_;
  std::size_t buffers_ = 0;
};

}  // namespace

Bundle replay_files(const Plan& plan, const Workload& workload) {
  PlanWriter writer(plan);
  for (AllocationId id = 0; id < plan.allocations.size(); ++id)
    writer.add_allocation(id, workload.inputs());
  for (std::size_t i = 0; i < plan.passes.size(); ++i)
    writer.add_pass(plan.passes[i], fmt::format("pass-{}", i + 1));
  for (std::size_t i = 0; i < workload.outputs().size(); ++i)
    writer.add_check(plan.output(workload.outputs()[i].name),
                     accepted_ranges(workload.standard(i), workload.stored(i)),
                     accepted_square_sum(workload.standard(i), workload.stored(i)),
                     i == 0 ? "expected.bin" : fmt::format("expected-{}.bin", i + 1));
  return std::move(writer.files);
}

}  // namespace vkdrift
