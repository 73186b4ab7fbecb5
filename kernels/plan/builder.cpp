#include "kernels/plan/builder.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {
namespace {

Image block_image(const TensorType& type, std::size_t limit) {
  const PackedLayout layout(type.shape);
  const TexelFormat format{PackedLayout::lanes, std::string(format_of(type.dtype).channel)};
  const std::size_t texels = layout.texel_count();
  if (texels == 0) return {.format = format};
  std::size_t width = layout.texel_columns();
  if (width > limit || texels / width > limit) {
    const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(texels))));
    width = std::min(std::bit_ceil(side), limit);
  }
  return {.width = width, .height = ceil_div(texels, width), .format = format};
}

void feed_sizes(const Launch& launch, ConstantForm form, Dispatch& dispatch) {
  auto& defines = dispatch.shader.defines;
  defines["CONSTANTS"] =
      "CONSTANTS_" + std::string(constant_form_names[static_cast<std::size_t>(form)]);
  const auto feed = [&](const std::string& name, std::size_t size, bool sizes_array) {
    if (form == ConstantForm::spec) {
      dispatch.shader.specialisation["size_" + name] = static_cast<double>(size);
      return;
    }
    if (form == ConstantForm::uniform) dispatch.arguments["size_" + name] = size;
    if (form != ConstantForm::uniform || sizes_array)
      defines["GIVEN_" + name] = std::to_string(size) + "u";
  };
  feed("workgroup_size", launch.workgroup_size, true);
  for (const auto& [name, size] : launch.array_sizes) feed(name, size, true);
  for (const auto& [name, size] : launch.loop_sizes) feed(name, size, false);
}

}  // namespace

ViewId PlanBuilder::input(std::string name, TensorType type) {
  return plan_.add({.name = std::move(name), .role = Role::input, .type = std::move(type)});
}

ViewId PlanBuilder::constant(std::string name, DType dtype, double value) {
  return plan_.add({.name = std::move(name),
                    .role = Role::constant,
                    .type = {.dtype = dtype},
                    .constant = value});
}

ViewId PlanBuilder::scratch(std::string name, TensorType type) {
  return plan_.add({.name = std::move(name), .type = std::move(type)});
}

ViewId PlanBuilder::packed(std::string name, TensorType type, Storage storage) {
  const Image image = block_image(type, limits_.max_image_size);
  const ViewId id = plan_.add(
      {.name = std::move(name), .type = std::move(type), .layout = Layout::blocks_of_2x2()});
  if (storage == Storage::image) plan_.allocations.back().image = image;
  return id;
}

ViewId PlanBuilder::output(TensorType type, std::string name) {
  return plan_.add({.name = std::move(name), .role = Role::output, .type = std::move(type)});
}

void PlanBuilder::add(std::string label, std::vector<Binding> bindings, Kernel kernel) {
  if (kernel.vulkan.invocations == 0) return;
  Work work = limits_.backend == BackendKind::cpu
                  ? Work(kernel.cpu)
                  : Work(to_dispatch(std::move(kernel.vulkan), bindings));
  add_pass(std::move(label), std::move(bindings), std::move(work));
  plan_.passes.back().twin = std::move(kernel.cpu);
}

Dispatch PlanBuilder::to_dispatch(Launch launch, const std::vector<Binding>& bindings) const {
  auto& defines = launch.defines;
  if (launch.arithmetic == DType::f16) defines["HALF_ARITHMETIC"] = "1";
  if (launch.arithmetic == DType::i32) defines["INTEGER_ARITHMETIC"] = "1";
  for (std::size_t slot = 0; slot < bindings.size(); ++slot) {
    const DType dtype = type(bindings[slot].view).dtype;
    defines["FORMAT_" + std::to_string(slot)] = name_of(dtype);
    if (size_of(dtype) == 1 && limits_.byte_storage) defines["BYTE_STORAGE"] = "1";
    if (plan_.allocation_of(bindings[slot].view).image) defines["IMAGE_STORAGE"] = "1";
  }

  const std::size_t workgroups = ceil_div(launch.invocations, launch.workgroup_size);
  const std::size_t rows = ceil_div(workgroups, limits_.max_workgroups);
  Dispatch dispatch{.shader = {.source = std::move(launch.shader),
                               .defines = std::move(defines),
                               .shows_driver = launch.shows_driver},
                    .arguments = std::move(launch.arguments),
                    .workgroups = {ceil_div(workgroups, rows), rows, 1}};
  feed_sizes(launch, form_, dispatch);
  return dispatch;
}

void PlanBuilder::zero(std::string label, ViewId view) {
  if (type(view).count() > 0) add_pass(std::move(label), {writing(view)}, ZeroFill{});
}

Plan PlanBuilder::finish() {
  check_plan(plan_);
  return std::move(plan_);
}

void PlanBuilder::add_pass(std::string label, std::vector<Binding> bindings, Work work) {
  plan_.passes.push_back({.label = std::move(label),
                          .phase = phase_,
                          .bindings = std::move(bindings),
                          .work = std::move(work)});
}

}  // namespace vkdrift
