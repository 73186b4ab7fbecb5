#include "cmd/diagnose/workbench.hpp"

#include "cmd/outcome.hpp"

namespace vkdrift {

Backend& Workbench::backend(BackendKind kind) {
  try {
    if (!backends_.contains(kind))
      backends_.merge(open_backends({{.backend = kind}}, {.device = device_}, pool_));
  } catch (const NoSuchDevice& error) {
    throw UsageError(error.what());
  }
  return *backends_.at(kind);
}

Row Workbench::evaluate(const Trial& trial, std::size_t runs) {
  return Evaluator(pool_).evaluate(trial, backend(trial.backend), {.runs = runs}).row;
}

}  // namespace vkdrift
