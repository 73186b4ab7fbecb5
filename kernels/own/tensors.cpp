#include "kernels/own/tensors.hpp"

#include <fmt/format.h>

#include "kernels/ops/layout/kernels.hpp"
#include "kernels/own/evaluation.hpp"
#include "kernels/platform/memory.hpp"

namespace vkdrift {

OwnTensors::OwnTensors(const PlanRequest& request, PlanBuilder& plan, const Scope& scope)
    : plan_(plan), scope_(scope) {
  for (const auto& [name, type] : request.problem.inputs)
    entries_[name] = {request.stored(type), Role::input};
  for (const Output& output : request.problem.outputs) {
    const bool is_named = output.format || output.type.dtype != result_of_moving(output.type.dtype);
    entries_[output.name] = {output.stored(request.precision), Role::output, !is_named};
  }
}

void OwnTensors::add_scratch(const std::string& name, const TensorType& type) {
  entries_[name] = {type};
}

bool OwnTensors::has_kernels(const Form& form, const Entry& entry) {
  const bool is_plain = form.has_blocks || (form.layout.is_dense() && !form.image);
  return is_plain && !form.padding && is_computable(form.dtype) &&
         is_computable(entry.type.dtype) && !is_quantised(form.dtype);
}

ViewId OwnTensors::add_view(const std::string& name, Role role, const Form& form,
                            const Shape& shape) {
  const TensorType type{form.dtype, shape};
  const ViewId id = form.has_blocks
                        ? plan_.packed(name, type, form.image ? Storage::image : Storage::buffer)
                        : plan_.view({.name = name, .type = type, .layout = form.layout});
  plan_.draft().views[id].role = role;
  Allocation& allocation = plan_.draft().allocations.back();
  allocation.padding =
      form.has_blocks && role == Role::input ? form.padding.value_or(0) : form.padding;
  if (!form.has_blocks) allocation.image = form.image;
  return id;
}

ViewId OwnTensors::dense_input(const std::string& name) {
  return input_view(name, {entries_.at(name).type.dtype});
}

void OwnTensors::note_conversion(const std::string& name, const Form& form, const Shape& shape) {
  const DType stored = entries_.at(name).type.dtype;
  const bool overlaps = Places(shape, form.layout).overlaps();
  const bool widens = is_float(stored) && is_float(form.dtype) && !is_quantised(form.dtype) &&
                      spacing_of(form.dtype).holds(spacing_of(stored));
  if (overlaps || (form.dtype != stored && !widens))
    plan_.draft().conversions.inputs.push_back(
        {name, form.dtype, overlaps ? form.layout : Layout()});
}

ViewId OwnTensors::input_view(const std::string& name, const Form& form) {
  Entry& entry = entries_.at(name);
  if (const auto found = entry.forms.find(form); found != entry.forms.end()) return found->second;
  note_conversion(name, form, entry.type.shape);
  if (form == Form{entry.type.dtype} || !has_kernels(form, entry))
    return entry.forms[form] = add_view(name, Role::input, form, entry.type.shape);
  const ViewId dense = dense_input(name);
  const ViewId view = add_view(name, Role::scratch, form, entry.type.shape);
  plan_.enter(Phase::pack);
  plan_.add("pack " + name, {reading(dense), writing(view)},
            (form.has_blocks ? pack_kernel : convert_kernel)(plan_.type(view)));
  plan_.enter(Phase::op);
  return entry.forms[form] = view;
}

ViewId OwnTensors::written_view(const OwnBinding& binding, const Form& form) {
  Entry& entry = entries_.at(binding.tensor);
  if (const auto found = entry.forms.find(form); found != entry.forms.end()) return found->second;
  if (!entry.forms.empty())
    throw InvalidProblem(
        binding.place,
        fmt::format("'{}' has another dtype or layout in an earlier binding; make them agree",
                    binding.tensor));
  if (Places(entry.type.shape, form.layout).overlaps())
    throw InvalidProblem(binding.place,
                         fmt::format("with these strides '{}' overlaps itself, so that writing one "
                                     "element changes another; widen them",
                                     binding.tensor));
  if (entry.follows_binding && form.dtype != entry.type.dtype &&
      format_of(form.dtype).kind == format_of(entry.type.dtype).kind)
    entry.type.dtype = plan_.draft().conversions.outputs[binding.tensor] = form.dtype;
  const bool is_unpacked =
      entry.role == Role::output && has_kernels(form, entry) && form != Form{entry.type.dtype};
  return entry.forms[form] = add_view(binding.tensor, is_unpacked ? Role::scratch : entry.role,
                                      form, entry.type.shape);
}

/// It is all guard zone, so a shader that does touch it fails.
Binding OwnTensors::bind_nothing(const Resource& resource) {
  Form form{resource.scalars[0].starts_with("float") ? DType::f32 : DType::i32};
  if (resource.holds_texels()) {
    const std::string channel =
        resource.scalars[0] == "uint" ? "32ui" : std::string(format_of(form.dtype).channel);
    form.image =
        Image{.kind = resource.image, .format = resource.format.value_or(TexelFormat{4, channel})};
  }
  const ViewId view =
      add_view(fmt::format("null, at binding {}", resource.number), Role::constant, form, {0});
  if (form.image) plan_.draft().allocations.back().size = form.image->byte_size();
  return reading(view);
}

Binding OwnTensors::bind(const OwnBinding& binding, const Resource& resource, bool has_atomics) {
  if (binding.tensor.empty()) return bind_nothing(resource);
  Binding bound = bind_whole(binding, resource, has_atomics);
  bound.window =
      checked_window(binding, resource, plan_.draft().allocation_of(bound.view).size, scope_);
  return bound;
}

Binding OwnTensors::bind_whole(const OwnBinding& binding, const Resource& resource,
                               bool has_atomics) {
  Entry& entry = entries_.at(binding.tensor);
  Form form = form_of(binding, entry.type, resource, has_atomics, scope_);
  // Or a stray write of that very value would not show.
  if (entry.role == Role::output && !form.layout.has_no_gaps()) form.padding.reset();
  if (const auto why =
          why_beyond_memory(Places(entry.type.shape, form.layout).end() * size_of(form.dtype));
      why && !form.layout.has_no_gaps())
    refuse_binding(binding, resource, fmt::format("needs {}; use smaller strides", *why));
  if (entry.role == Role::input) {
    if (!resource.readable)
      refuse_binding(
          binding, resource,
          fmt::format("is writeonly, but '{}' is an input; check the order of the bindings",
                      binding.tensor));
    return reading(input_view(binding.tensor, form));
  }
  entry.is_written =
      entry.is_written || resource.writable || binding.init || !binding.prior.empty();
  if (!entry.is_written)
    refuse_binding(
        binding, resource,
        fmt::format(
            "is readonly, but nothing has written '{}' yet; check the order of the bindings",
            binding.tensor));
  const ViewId view = written_view(binding, form);
  if (binding.init && entry.type.count() > 0) initialise(binding, form, view);
  return resource.writable ? writing(view) : reading(view);
}

void OwnTensors::copy_in(const std::string& label, const View& source, Form form, ViewId view) {
  form.image.reset();
  const ViewId given = add_view(source.name, source.role, form, plan_.type(view).shape);
  Plan& draft = plan_.draft();
  const std::optional<Image> image = draft.allocation_of(view).image;
  draft.views[given].constant = source.constant;
  draft.allocations.back().copied_to = draft.views[view].allocation;
  if (image) draft.allocations.back().size = image->byte_size();
  plan_.add_pass(label, {reading(given), writing(view)}, Copy{});
}

void OwnTensors::restore(const OwnBinding& binding, bool is_read) {
  const auto& [form, view] = *entries_.at(binding.tensor).forms.begin();
  const TensorType type = plan_.type(view);
  if (entries_.at(binding.prior).type.count() != type.count())
    throw InvalidProblem(binding.place + ".prior",
                         fmt::format("it must be an input of {} elements", type.count()));
  if (type.count() == 0) return;
  note_conversion(binding.prior, form, type.shape);
  plan_.enter(is_read ? Phase::op : Phase::pack);
  copy_in("restore " + binding.tensor, {binding.prior, Role::input}, form, view);
  plan_.enter(Phase::op);
}

void OwnTensors::initialise(const OwnBinding& binding, const Form& form, ViewId view) {
  const Expression init = binding.init.value_or(Expression());
  const std::string label = "init " + binding.tensor;
  const TensorType type = plan_.type(view);
  const auto source = entries_.find(init.text);
  const bool is_number = source == entries_.end();
  const double value =
      is_number ? at_place(init.place, [&] { return scope_.number(init.text); }) : 0;
  if (!is_number &&
      (source->second.role != Role::input || source->second.type.count() != type.count()))
    throw InvalidProblem(
        init.place, fmt::format("it must be a number, or an input of {} elements", type.count()));
  if (!is_float(type.dtype) &&
      !format_of(type.dtype == DType::boolean ? DType::i32 : type.dtype).holds(value))
    throw InvalidProblem(init.place, fmt::format("{} cannot hold {}", name_of(type.dtype), value));
  if (!is_number) note_conversion(init.text, form, type.shape);

  if (form.image || !has_kernels(form, is_number ? entries_.at(binding.tensor) : source->second)) {
    return copy_in(label,
                   is_number ? View{.name = label, .role = Role::constant, .constant = value}
                             : View{init.text, Role::input},
                   form, view);
  }
  if (!is_number)
    return plan_.add(label, {reading(dense_input(init.text)), writing(view)},
                     (form.has_blocks ? pack_kernel : convert_kernel)(type));
  if (value == 0) return plan_.zero(label, view);
  plan_.add(label, {reading(plan_.constant(label, type.dtype, value)), writing(view)},
            tile_kernel(View{.type = type, .layout = form.layout}.memory_type()));
}

void OwnTensors::finish(const std::string& place) {
  plan_.enter(Phase::unpack);
  for (const auto& [name, entry] : entries_) {
    if (entry.role == Role::input && find_named(plan_.draft().views, name) == nullptr)
      dense_input(name);
    if (entry.role != Role::output) continue;
    if (!entry.is_written)
      throw InvalidProblem(place,
                           fmt::format(R"(no pass writes "{}"; add it to the bindings)", name));
    const auto& [form, view] = *entry.forms.begin();
    if (plan_.draft().views[view].role == Role::output) continue;
    plan_.add("unpack", {reading(view), writing(plan_.output(entry.type, name))},
              (form.has_blocks ? unpack_kernel : convert_kernel)(entry.type));
  }
}

}  // namespace vkdrift
