#include "kernels/own/op.hpp"

namespace vkdrift {

namespace {

class NoReference : public Reference {
 public:
  void read(std::size_t /*first*/, std::span<Expectation> block) const override {
    std::fill(block.begin(), block.end(), Expectation{});
  }
};

/// An Op only views its names.
struct NamedOp {
  std::string name;
  std::vector<std::string> inputs;
  Op op;
};

}  // namespace

std::shared_ptr<const Op> make_own_op(std::string name, std::vector<std::string> inputs,
                                      const std::vector<Output>& outputs) {
  const auto named = std::make_shared<NamedOp>();
  named->name = std::move(name);
  named->inputs = std::move(inputs);
  Op& op = named->op;
  op.name = named->name;
  for (const std::string& input : named->inputs) op.inputs.push_back({.name = input});
  for (const Output& output : outputs) {
    op.outputs.push_back({output.name, [output](const Problem&) { return output.type; },
                          [](const ReferenceRequest&) { return std::make_unique<NoReference>(); }});
  }
  return {named, &op};
}

}  // namespace vkdrift
