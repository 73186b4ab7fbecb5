#pragma once

#include <map>
#include <string>
#include "kernels/ops/variant.hpp"
#include "kernels/own/description.hpp"
#include "kernels/own/scope.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

/// The views of a user's variant. Where a binding asks for another element type or layout, it
/// adds the passes that convert, timed as packing. Mistakes are InvalidProblem.
class OwnTensors {
 public:
  OwnTensors(const PlanRequest& request, PlanBuilder& plan);

  void add_scratch(const std::string& name, const TensorType& type);

  /// Checks the binding against what the shader declares.
  Binding bind(const OwnBinding& binding, const Resource& resource, bool has_atomics);

  /// Adds the pass that gives a bound view its starting value.
  void initialise(const OwnBinding& binding, ViewId view, const Scope& scope);

  /// Brings the output back to its dense, stored form.
  void finish(const std::string& place);

 private:
  struct Form {
    DType dtype;
    Layout layout;
    Storage storage;

    auto operator<=>(const Form&) const = default;
  };

  struct Entry {
    TensorType type;
    std::optional<ViewId> dense;  ///< for the op's own tensors
    bool is_input = false;
    bool is_written = false;
    std::map<Form, ViewId> forms;
  };

  ViewId view_in(const Form& form, const OwnBinding& binding, Entry& entry);

  PlanBuilder& plan_;
  std::map<std::string, Entry> entries_;
};

}  // namespace vkdrift
