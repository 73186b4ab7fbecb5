#pragma once

#include <map>
#include <optional>
#include <string>

#include "kernels/ops/variant.hpp"
#include "kernels/own/form.hpp"

namespace vkdrift {

/// The views of a user's variant. Passes make a tensor's 2×2 blocks and convert its dtype, timed as
/// packing. The host lays out any other form. Mistakes are InvalidProblem.
class OwnTensors {
 public:
  OwnTensors(const PlanRequest& request, PlanBuilder& plan, const Scope& scope);

  void add_scratch(const std::string& name, const TensorType& type);
  /// Checks the binding against what the shader declares, and adds the pass for its `init`.
  Binding bind(const OwnBinding& binding, const Resource& resource, bool has_atomics);
  /// Adds the copy for a binding's `prior`, once it is bound. It is timed only if the op reads it.
  void restore(const OwnBinding& binding, bool is_read);
  /// Brings the outputs back to their dense, stored form.
  void finish(const std::string& place);

 private:
  struct Entry {
    TensorType type;
    Role role = Role::scratch;
    /// An output that the config gives no format takes that of its binding.
    bool follows_binding = false;
    bool is_written = false;
    std::map<Form, ViewId> forms;
  };

  ViewId add_view(const std::string& name, Role role, const Form& form, const Shape& shape);
  /// A pass can fill it from the dense tensor, or empty it into that.
  static bool has_kernels(const Form& form, const Entry& entry);
  ViewId dense_input(const std::string& name);
  void note_conversion(const std::string& name, const Form& form, const Shape& shape);
  ViewId input_view(const std::string& name, const Form& form);
  ViewId written_view(const OwnBinding& binding, const Form& form);
  Binding bind_nothing(const Resource& resource);
  Binding bind_whole(const OwnBinding& binding, const Resource& resource, bool has_atomics);
  /// The host lays an input or a number out beside the view, and a pass copies it as it lies.
  void copy_in(const std::string& label, const View& source, Form form, ViewId view);
  void initialise(const OwnBinding& binding, const Form& form, ViewId view);

  PlanBuilder& plan_;
  const Scope& scope_;
  std::map<std::string, Entry> entries_;
};

}  // namespace vkdrift
