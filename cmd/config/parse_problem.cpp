#include "cmd/config/parse_problem.hpp"

#include <fmt/core.h>

#include "kernels/platform/memory.hpp"

namespace vkdrift {

void complete_problem(const Node& node, const Op& op, const SourceOfInput& source_of,
                      const CaseContext& context, Problem& problem) {
  try {
    op.infer_outputs(problem);
    for (const Output& output : problem.outputs) {
      if (const auto why = why_too_large(output.type.shape))
        node.fail(fmt::format("the {}'s {}; make it smaller", output.name, *why));
    }
    for (const InputSpec& spec : op.inputs) {
      if (!spec.check_values) continue;
      const TensorSource& source = source_of(std::string(spec.name));
      // Making the tensor and going through it must leave room for the tool itself.
      if (const auto why = why_beyond_memory(2 * source.type.byte_size()))
        node.fail(fmt::format("'{}' alone needs {}; use a smaller tensor", spec.name, *why));
      spec.check_values(problem, source.make(context.seed, context.pool));
    }
  } catch (const InvalidProblem& error) {
    const bool is_inherited = error.place().starts_with("attrs") && !node.has("attrs") &&
                              context.defaults && context.defaults->find("attrs");
    throw BadInput(fmt::format("{}.{}", is_inherited ? "defaults" : node.path(), error.place()),
                   error.what());
  } catch (const NpyError& error) {
    node.fail(error.what());
  }
}

}  // namespace vkdrift
