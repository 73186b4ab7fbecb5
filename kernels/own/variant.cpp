#include "kernels/own/variant.hpp"

#include <fmt/format.h>
#include <cmath>
#include "kernels/own/evaluation.hpp"
#include "kernels/own/matching.hpp"
#include "kernels/own/tensors.hpp"
#include "kernels/shader/arguments.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/uses.hpp"
#include "kernels/shader/validation.hpp"

namespace vkdrift {

namespace {

class OwnPlan {
 public:
  OwnPlan(const OwnDescription& own, ShaderFiles& files, const PlanRequest& request)
      : own_(own),
        files_(files),
        request_(request),
        plan_(request.limits),
        tensors_(request, plan_, scope_) {
    scope_.add(request.problem);
    scope_.add(own.sweep);
    scope_.add(request.params);
  }

  Plan build() {
    for (const auto& [name, scratch] : own_.scratch) add_scratch(name, scratch);
    for (const OwnPass& pass : own_.passes) add_pass(pass);
    tensors_.finish(own_.place);
    for (const auto& param : request_.params) {
      if (scope_.was_used(param.first)) continue;
      throw InvalidProblem(
          own_.place + ".params." + param.first,
          fmt::format(
              R"(nothing uses it; pass it on, as in "defines": {{"{0}": "{{{0}}}"}} or "spec_constants": {{"0": "{0}"}})",
              param.first));
    }
    return plan_.finish();
  }

 private:
  void add_scratch(const std::string& name, const OwnScratch& scratch) {
    const Shape shape = counts_of(scratch.shape, scope_);
    if (const auto why = why_too_large(shape))
      throw InvalidProblem(scratch.place, *why + "; make it smaller");
    tensors_.add_scratch(
        name, {scratch.dtype.value_or(request_.problem.outputs[0].stored(request_.precision).dtype),
               shape});
    scope_.add(name, shape);
  }

  ShaderId shader_of(const OwnPass& pass) {
    ShaderId shader{.source = pass.shader.string(),
                    .entry_point = pass.entry_point,
                    .robustness = pass.robustness,
                    .has_robust_images = pass.has_robust_images};
    if (pass.subgroup_size) {
      shader.subgroup_size = count_of(*pass.subgroup_size, scope_);
      if (!std::has_single_bit(shader.subgroup_size))
        throw InvalidProblem(pass.subgroup_size->place,
                             "it is no power of two; write one, such as 32");
    }
    if (request_.precision.storage == DType::f16) shader.defines["VKDRIFT_HALF_STORAGE"] = "1";
    if (request_.precision.arithmetic == DType::f16)
      shader.defines["VKDRIFT_HALF_ARITHMETIC"] = "1";
    for (const auto& define : pass.defines) {
      shader.defines[define.first] =
          at_place(define.second.place, [&] { return scope_.text(define.second.text); });
    }
    for (const auto& constant : pass.spec_constants) {
      shader.specialisation[constant.first] =
          at_place(constant.second.place, [&] { return scope_.number(constant.second.text); });
    }
    const auto load = [&](bool has_lines) {
      return at_place(pass.place + ".shader", [&] {
        return files_.load({pass.shader, shader.defines, pass.include_folders, pass.entry_point,
                            pass.vulkan_minor_version, pass.preamble, has_lines});
      });
    };
    shader.own = load(false);
    shader.own_with_lines = load(true);
    return shader;
  }

  [[nodiscard]] std::array<std::size_t, 3> workgroups_of(
      const OwnPass& pass, const std::array<std::size_t, 3>& size) const {
    if (pass.extents.empty())
      return {ceil_div(request_.problem.output().count(), size[0] * size[1] * size[2]), 1, 1};
    const Shape extents = counts_of(pass.extents, scope_);
    if (extents.size() > 3)
      throw InvalidProblem(pass.place, "a dispatch has up to three axes; list x, y and z");
    std::array<std::size_t, 3> workgroups{1, 1, 1};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      workgroups[axis] =
          pass.counts_invocations ? ceil_div(extents[axis], size[axis]) : extents[axis];
    }
    return workgroups;
  }

  /// Each member that is given addresses adds their bindings.
  void add_arguments(const OwnPass& pass, const ShaderInterface& declared, Dispatch& dispatch,
                     OwnBindings& bindings) const {
    for (const auto& [name, given] : pass.arguments) {
      dispatch.arguments[name].values = numbers_of(given.numbers, scope_);
      dispatch.arguments[name].bits = given.bits;
      dispatch.arguments[name].holds_addresses = !given.addresses.empty();
    }
    const ShaderInterface interface = as_bound(declared, dispatch.shader);
    std::size_t place = 0;
    for (const ArgumentBlock* block : interface.blocks()) {
      for (const Member& member : block->members) {
        const auto [key, given] = argument_for(dispatch.arguments, *block, member);
        for (const OwnBinding& address :
             given.values.empty() ? pass.arguments.at(key).addresses : OwnBindings()) {
          dispatch.arguments[key].values.push_back(static_cast<double>(bindings.size()));
          dispatch.shader.addresses.push_back(place);
          bindings.push_back(address);
        }
        ++place;
      }
    }
    std::ignore = pack_arguments(dispatch.arguments, interface);
  }

  void add_notices(const ShaderId& shader, const ShaderInterface& declared) {
    std::vector<Notice>& notices = plan_.draft().notices;
    for (const std::string& id : declared.ignored_constants)
      notices.push_back({Notice::Kind::ignored_constant, id});
    if (const std::string unknown = beyond_validator(*shader.own); !unknown.empty())
      notices.push_back({Notice::Kind::unvalidated, unknown});
  }

  void restore_priors(const OwnBindings& given, const std::vector<Resource>& resources,
                      const ShaderId& shader) {
    const auto has_prior = [](const OwnBinding& binding) { return !binding.prior.empty(); };
    if (std::ranges::none_of(given, has_prior)) return;
    ShaderUses uses = uses_of(ungrouped(*shader.own), shader.entry_point);
    std::set<std::string> read;
    for (std::size_t i = 0; i < given.size(); ++i) {
      const Resource& resource = resources[i];
      const Use use = resource.kind == ResourceKind::address
                          ? uses.addresses.value_or(Use())
                          : uses.descriptors[{resource.set, resource.number}];
      if (use.is_read) read.insert(given[i].tensor);
    }
    for (const OwnBinding& binding : given) {
      if (has_prior(binding)) tensors_.restore(binding, read.contains(binding.tensor));
    }
  }

  void add_pass(const OwnPass& pass) {
    Dispatch dispatch{.shader = shader_of(pass)};
    ShaderId& shader = dispatch.shader;
    const ShaderInterface declared = at_place(pass.place, [&] {
      return reflect(*shader.own, shader.specialisation, shader.entry_point);
    });
    add_notices(shader, declared);
    for (std::size_t axis = 0; axis < 3; ++axis)
      scope_.set(fmt::format("workgroup.{}", "xyz"[axis]),
                 static_cast<double>(declared.workgroup_size[axis]));
    dispatch.workgroups = workgroups_of(pass, declared.workgroup_size);

    OwnBindings given = match_bindings(pass, declared, shader);
    const bool has_only_uniforms =
        declared.push_constants.members.empty() && !declared.uniform_blocks.empty();
    at_place(pass.place + (has_only_uniforms ? ".uniforms" : ".push_constants"),
             [&] { add_arguments(pass, declared, dispatch, given); });
    std::vector<Binding> bindings;
    const std::vector<Resource> resources = as_bound(declared, shader).resources;
    for (const Resource& resource : resources) {
      OwnBinding& binding = given.at(bindings.size());
      const bool wants_f32 =
          resource.scalars == std::vector<std::string>{"float"} && !resource.holds_texels();
      if (!binding.dtype &&
          (wants_f32 || (binding.has_blocks && resource.format == TexelFormat{4, "32f"})) &&
          own_.may_widen.contains(binding.tensor))
        binding.dtype = request_.precision.storage;
      bindings.push_back(tensors_.bind(binding, resource, declared.has_atomics));
    }
    restore_priors(given, resources, shader);
    plan_.add_pass(pass.shader.filename().string(), std::move(bindings), std::move(dispatch));
  }

  const OwnDescription& own_;
  ShaderFiles& files_;
  const PlanRequest& request_;
  PlanBuilder plan_;
  Scope scope_;
  OwnTensors tensors_;
};

PlanResult plan_own(const OwnDescription& own, ShaderFiles& files, const PlanRequest& request) {
  if (!own.precisions.empty() && !contains(own.precisions, request.precision)) {
    return Declined{fmt::format("its \"precision\" leaves out {}", request.precision.name)};
  }
  return OwnPlan(own, files, request).build();
}

}  // namespace

std::shared_ptr<const Variant> make_own_variant(OwnDescription description,
                                                std::shared_ptr<ShaderFiles> files) {
  // The variant's name points into the description, which its function keeps alive.
  const auto own = std::make_shared<const OwnDescription>(std::move(description));
  return std::make_shared<const Variant>(
      Variant{.name = own->name,
              .build = [own, files = std::move(files)](
                           const PlanRequest& request) { return plan_own(*own, *files, request); },
              .is_own = true});
}

}  // namespace vkdrift
