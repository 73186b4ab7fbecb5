#include "kernels/own/tensors.hpp"

#include <fmt/core.h>
#include <cmath>
#include "kernels/ops/layout/kernels.hpp"

namespace vkdrift {

namespace {

/// Words and structs may hold anything, and atomics on a float's bits may go through int.
void check_element(const OwnBinding& binding, const Resource& resource, DType dtype,
                   bool has_atomics) {
  const std::string& scalar = resource.scalar;
  if (scalar == "uint" || scalar == "struct" ||
      (scalar == "int" && has_atomics && resource.writable))
    return;
  if (resource.kind == ResourceKind::sampled_image && scalar == "float" &&
      format_of(dtype).image.ends_with('f'))
    return;
  const auto admits = [&](const Format& format) {
    return std::ranges::count(format.glsl, scalar) > 0;
  };
  if (admits(format_of(dtype))) return;
  std::string cure = fmt::format("declare it as {} or uint", format_of(dtype).glsl[0]);
  if (const auto held = std::ranges::find_if(all_formats, admits); held != all_formats.end()) {
    cure = fmt::format(
        R"(mend the shader{}, or bind {{"tensor": "{}", "dtype": "{}"}})",
        is_float(held->dtype) && is_float(dtype) ? R"(, give the variant its "precision")" : "",
        binding.tensor, held->name);
  }
  throw InvalidProblem(
      binding.place,
      fmt::format("binding {} ('{}') holds {}, but '{}' is stored as {}; {}", resource.number,
                  resource.name, resource.element, binding.tensor, name_of(dtype), cure));
}

}  // namespace

OwnTensors::OwnTensors(const PlanRequest& request, PlanBuilder& plan) : plan_(plan) {
  for (const auto& input : request.problem.inputs) {
    const ViewId view = request.add_input(plan, input.first);
    entries_[input.first] = {.type = plan.type(view), .dense = view, .is_input = true};
  }
  for (std::size_t i = 0; i < request.problem.outputs.size(); ++i) {
    const ViewId view = request.add_output(plan, i);
    entries_[request.problem.outputs[i].name] = {.type = plan.type(view), .dense = view};
  }
}

void OwnTensors::add_scratch(const std::string& name, const TensorType& type) {
  entries_[name] = {.type = type};
}

ViewId OwnTensors::view_in(const Form& form, const OwnBinding& binding, Entry& entry) {
  if (const auto found = entry.forms.find(form); found != entry.forms.end()) return found->second;
  if (!entry.is_input && !entry.forms.empty()) {
    throw InvalidProblem(
        binding.place,
        fmt::format("'{}' has another dtype or layout in an earlier binding; make them agree",
                    binding.tensor));
  }
  const bool is_dense = form.layout.is_dense();
  if (entry.dense && is_dense && form.dtype == entry.type.dtype)
    return entry.forms[form] = *entry.dense;

  const TensorType type{form.dtype, entry.type.shape};
  const ViewId view = is_dense ? plan_.scratch(binding.tensor, type)
                               : plan_.packed(binding.tensor, type, form.storage);
  if (entry.dense && entry.is_input) {
    plan_.enter(Phase::pack);
    plan_.add("pack " + binding.tensor, {reading(*entry.dense), writing(view)},
              is_dense ? convert_kernel(type) : pack_kernel(type));
    plan_.enter(Phase::op);
  }
  return entry.forms[form] = view;
}

Binding OwnTensors::bind(const OwnBinding& binding, const Resource& resource, bool has_atomics) {
  const auto refuse = [&](std::string_view cause) {
    throw InvalidProblem(
        binding.place, fmt::format("binding {} ('{}') {}", resource.number, resource.name, cause));
  };
  if (binding.tensor.empty()) refuse("is in the shader; name its tensor");
  Entry& entry = entries_.at(binding.tensor);
  const bool is_image = resource.kind != ResourceKind::buffer;
  if (is_image && (binding.layout.is_dense() || binding.init)) {
    refuse(R"(is an image, which holds 2x2 blocks; give it "layout": "packed" and no "init")");
  }
  const Form form{binding.dtype.value_or(entry.type.dtype), binding.layout,
                  is_image ? Storage::image : Storage::buffer};
  check_element(binding, resource, form.dtype, has_atomics);
  const std::size_t size =
      View{.type = {form.dtype, entry.type.shape}, .layout = form.layout}.memory_type().byte_size();
  if (resource.least_size > Allocation{.size = size}.padded_size()) {
    refuse(fmt::format("declares {} bytes, but '{}' has {}; leave its array without a size",
                       resource.least_size, binding.tensor, size));
  }

  const ViewId view = view_in(form, binding, entry);
  if (entry.is_input) {
    if (!resource.readable)
      refuse(fmt::format("is writeonly, but '{}' is an input; check the order of the bindings",
                         binding.tensor));
    return reading(view);
  }
  entry.is_written = entry.is_written || resource.writable || binding.init;
  if (!entry.is_written) {
    refuse(fmt::format(
        "is readonly, but nothing has written '{}' yet; check the order of the bindings",
        binding.tensor));
  }
  return resource.writable ? writing(view) : reading(view);
}

void OwnTensors::initialise(const OwnBinding& binding, ViewId view, const Scope& scope) {
  if (!binding.init) return;
  const std::string label = "init " + binding.tensor;
  const TensorType type = plan_.type(view);
  const bool is_dense = binding.layout.is_dense();
  if (const auto source = entries_.find(binding.init->text); source != entries_.end()) {
    const Entry& from = source->second;
    if (!from.is_input || !from.dense || from.type.count() != type.count()) {
      throw InvalidProblem(
          binding.init->place,
          fmt::format("it must be a number, or an input of {} elements", type.count()));
    }
    plan_.add(label, {reading(*from.dense), writing(view)},
              is_dense ? convert_kernel(type) : pack_kernel(type));
    return;
  }
  const double value = scope.number(binding.init->text);
  if (value == 0) {
    plan_.zero(label, view);
    return;
  }
  if (!is_float(type.dtype) &&
      (std::trunc(value) != value || value < INT32_MIN || value > INT32_MAX)) {
    throw InvalidProblem(binding.init->place,
                         fmt::format("{} cannot hold {}", name_of(type.dtype), value));
  }
  plan_.add(label, {reading(plan_.constant(label, type.dtype, value)), writing(view)},
            tile_kernel(View{.type = type, .layout = binding.layout}.memory_type()));
}

void OwnTensors::finish(const std::string& place) {
  plan_.enter(Phase::unpack);
  for (const auto& [name, output] : entries_) {
    if (output.is_input || !output.dense) continue;
    if (!output.is_written)
      throw InvalidProblem(place,
                           fmt::format(R"(no pass writes "{}"; add it to the bindings)", name));
    const auto& [form, view] = *output.forms.begin();
    if (view == *output.dense) continue;
    plan_.add("unpack", {reading(view), writing(*output.dense)},
              form.layout.is_dense() ? convert_kernel(output.type) : unpack_kernel(output.type));
  }
}

}  // namespace vkdrift
