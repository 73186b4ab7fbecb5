#include "kernels/plan/plan.hpp"

#include <fmt/core.h>

#include <set>
#include <stdexcept>

namespace vkdrift {

TensorType View::memory_type() const {
  return layout.is_dense() ? type : TensorType{type.dtype, {Places(type.shape, layout).end()}};
}

ViewId Plan::add(View view, std::optional<ViewId> beside) {
  view.allocation = beside ? views.at(*beside).allocation : allocations.size();
  // A block's scale is a half, and a NaN there spoils all its values.
  if (!beside)
    allocations.push_back({.dtype = is_quantised(view.type.dtype) ? DType::f16 : view.type.dtype});
  std::size_t& size = allocations[view.allocation].size;
  size = std::max(size, view.memory_type().byte_size());
  views.push_back(std::move(view));
  return views.size() - 1;
}

ViewId Plan::output(std::string_view name) const {
  const auto found = std::ranges::find_if(
      views, [&](const View& view) { return view.role == Role::output && view.name == name; });
  if (found == views.end()) throw std::logic_error(fmt::format("the plan has no '{}'", name));
  return found - views.begin();
}

bool Plan::has(Phase phase) const {
  return std::ranges::any_of(passes, [phase](const Pass& pass) { return pass.phase == phase; });
}

std::set<std::string_view> Plan::unread_inputs() const {
  std::set<std::string_view> names;
  for (const Pass& pass : passes) {
    if (pass.phase == Phase::pack && std::holds_alternative<Copy>(pass.work))
      names.insert(views[pass.bindings.front().view].name);
  }
  return names;
}

std::size_t Plan::essential_bytes() const {
  std::size_t bytes = 0;
  std::set<std::string_view> counted = unread_inputs();
  for (const View& view : views) {
    const bool is_essential = view.role == Role::input || view.role == Role::output;
    if (is_essential && counted.insert(view.name).second) bytes += view.type.byte_size();
  }
  return bytes;
}

void check_plan(const Plan& plan) {
  std::vector<bool> defined = transformed(
      plan.views, [](const View& view) { return view.is_given() || view.type.count() == 0; });
  for (const Pass& pass : plan.passes) {
    for (const Binding& binding : pass.bindings) {
      const View& view = plan.views.at(binding.view);
      if (binding.reads && !defined[binding.view]) {
        throw std::logic_error(
            fmt::format("pass '{}' reads '{}' before it is written", pass.label, view.name));
      }
      if (binding.writes && view.is_given()) {
        throw std::logic_error(
            fmt::format("pass '{}' writes the input '{}'", pass.label, view.name));
      }
      if (binding.writes) defined[binding.view] = true;
    }
  }
  for (ViewId id = 0; id < plan.views.size(); ++id) {
    if (plan.views[id].role == Role::output && !defined[id])
      throw std::logic_error(fmt::format("no pass writes the {}", plan.views[id].name));
  }
}

}  // namespace vkdrift
