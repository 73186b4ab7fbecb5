#include "kernels/own/variant.hpp"

#include <fmt/format.h>
#include <cmath>
#include "kernels/own/tensors.hpp"
#include "kernels/shader/arguments.hpp"

namespace vkdrift {

namespace {

/// Gives a failure of `function` its place in the config.
template <typename Function>
auto at_place(const std::string& place, Function function) {
  try {
    return function();
  } catch (const ExpressionError& error) {
    throw InvalidProblem(place, error.what());
  } catch (const ShaderError& error) {
    throw InvalidProblem(place, error.what());
  }
}

/// One binding for each resource: in their order, or by number where the shader leaves gaps.
std::vector<const OwnBinding*> match_bindings(const OwnPass& pass,
                                              const std::vector<Resource>& resources) {
  const bool in_order = pass.bindings.size() == resources.size();
  const bool by_number = !resources.empty() && resources.back().set == 0 &&
                         pass.bindings.size() == resources.back().number + 1;
  std::vector<const OwnBinding*> matched;
  std::vector<std::string> declared;
  for (const Resource& resource : resources) {
    declared.push_back(fmt::format("{} '{}'", resource.number, resource.name));
    if (in_order || by_number)
      matched.push_back(&pass.bindings[in_order ? matched.size() : resource.number]);
  }
  if (in_order || by_number) return matched;
  const auto given = transformed(pass.bindings, &OwnBinding::tensor);
  throw InvalidProblem(
      pass.place + ".bindings",
      fmt::format("{} has bindings [{}], but gets [{}]; list one tensor for each",
                  pass.shader.string(), fmt::join(declared, ", "), fmt::join(given, ", ")));
}

class OwnPlan {
 public:
  OwnPlan(const OwnDescription& own, ShaderFiles& files, const PlanRequest& request)
      : own_(own),
        files_(files),
        request_(request),
        plan_(request.limits),
        tensors_(request, plan_) {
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
  [[nodiscard]] std::vector<double> numbers(const Expressions& expressions) const {
    std::vector<double> values;
    for (const Expression& expression : expressions) {
      const auto own = at_place(expression.place, [&] { return scope_.numbers(expression.text); });
      append(values, own);
    }
    return values;
  }

  [[nodiscard]] Shape counts(const Expressions& expressions) const {
    Shape result;
    for (const Expression& expression : expressions) {
      for (const double value : numbers({expression})) {
        if (value != std::trunc(value) || value < 0 || value > UINT32_MAX) {
          throw InvalidProblem(
              expression.place,
              fmt::format(
                  "it gives {}, which is no 32-bit count; ceil_div(a, b) divides and rounds up",
                  value));
        }
        result.push_back(static_cast<std::size_t>(value));
      }
    }
    return result;
  }

  void add_scratch(const std::string& name, const OwnScratch& scratch) {
    const Shape shape = counts(scratch.shape);
    if (const auto why = why_too_large(shape))
      throw InvalidProblem(scratch.place, *why + "; make it smaller");
    tensors_.add_scratch(
        name, {scratch.dtype.value_or(request_.stored(request_.problem.output()).dtype), shape});
    scope_.add(name, shape);
  }

  ShaderId shader_of(const OwnPass& pass) {
    ShaderId shader{.source = pass.shader.string()};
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
    shader.own = at_place(pass.place + ".shader", [&] {
      return files_.load(pass.shader, shader.defines, pass.include_folders);
    });
    return shader;
  }

  [[nodiscard]] std::array<std::size_t, 3> workgroups_of(
      const OwnPass& pass, const std::array<std::size_t, 3>& size) const {
    if (pass.extents.empty())
      return {ceil_div(request_.problem.output().count(), size[0] * size[1] * size[2]), 1, 1};
    const Shape extents = counts(pass.extents);
    if (extents.size() > 3)
      throw InvalidProblem(pass.place, "a dispatch has up to three axes; list x, y and z");
    std::array<std::size_t, 3> workgroups{1, 1, 1};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      workgroups[axis] =
          pass.counts_invocations ? ceil_div(extents[axis], size[axis]) : extents[axis];
    }
    return workgroups;
  }

  void add_pass(const OwnPass& pass) {
    Dispatch dispatch{.shader = shader_of(pass)};
    const ShaderInterface interface = at_place(
        pass.place, [&] { return reflect(*dispatch.shader.own, dispatch.shader.specialisation); });
    for (std::size_t axis = 0; axis < 3; ++axis) {
      scope_.set(fmt::format("workgroup.{}", "xyz"[axis]),
                 static_cast<double>(interface.workgroup_size[axis]));
    }
    dispatch.workgroups = workgroups_of(pass, interface.workgroup_size);

    std::vector<Binding> bindings;
    for (const OwnBinding* given : match_bindings(pass, interface.resources)) {
      const Resource& resource = interface.resources[bindings.size()];
      OwnBinding binding = *given;
      if (!binding.dtype && resource.scalar == "float" && own_.may_widen.contains(binding.tensor))
        binding.dtype = request_.precision.storage;
      bindings.push_back(tensors_.bind(binding, resource, interface.has_atomics));
      at_place(binding.place, [&] { tensors_.initialise(binding, bindings.back().view, scope_); });
    }

    for (const auto& [name, expressions] : pass.arguments)
      dispatch.arguments[name].values = numbers(expressions);
    at_place(
        pass.place + (interface.push_constants.members.empty() && !interface.uniform_blocks.empty()
                          ? ".uniforms"
                          : ".push_constants"),
        [&] { return pack_arguments(dispatch.arguments, interface); });
    plan_.add_pass(pass.shader.filename().string(), std::move(bindings), std::move(dispatch));
  }

  const OwnDescription& own_;
  ShaderFiles& files_;
  const PlanRequest& request_;
  PlanBuilder plan_;
  OwnTensors tensors_;
  Scope scope_;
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
