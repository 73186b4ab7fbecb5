#include "kernels/own/variant.hpp"

namespace vkdrift {

namespace {

std::unique_ptr<Reference> no_reference(const ReferenceRequest& /*request*/) {
  return reference_by_element([](std::size_t) { return Expectation{}; });
}

/// An Op only views its names.
struct NamedOp {
  std::string name;
  std::vector<std::string> inputs;
  std::map<std::string, AttrKind> attrs;
  Op op;
};

}  // namespace

std::shared_ptr<const Op> make_own_op(std::string name, std::vector<std::string> inputs,
                                      std::map<std::string, AttrKind> attrs,
                                      const std::vector<Output>& outputs) {
  const auto named = std::make_shared<NamedOp>();
  named->name = std::move(name);
  named->inputs = std::move(inputs);
  named->attrs = std::move(attrs);
  Op& op = named->op;
  for (const auto& [attr, kind] : named->attrs) op.attrs.push_back({.name = attr, .kind = kind});
  op.name = named->name;
  for (const std::string& input : named->inputs) op.inputs.push_back({.name = input});
  for (const Output& output : outputs)
    op.outputs.push_back(
        {output.name, [output](const Problem&) { return output.type; }, no_reference});
  return {named, &op};
}

}  // namespace vkdrift
