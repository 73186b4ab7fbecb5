#include "kernels/ops/reduce/kernels.hpp"

namespace vkdrift {
namespace {

/// One invocation per result.
Launch launch_of(std::string shader, const Stage& stage) {
  constexpr std::array fold_names{"SUM",     "PRODUCT", "COMPENSATED_SUM",
                                  "EXTREME", "TRUTH",   "POSITION"};
  Launch launch{.shader = std::move(shader),
                .arithmetic = stage.arithmetic,
                .invocations = stage.results(),
                .workgroup_size = stage.workgroup_size,
                .defines = {{"FOLD", fold_names[static_cast<std::size_t>(stage.fold)]}},
                .arguments = {{"count", stage.results()},
                              {"extent", stage.extent},
                              {"inner", stage.inner},
                              {"window", stage.window},
                              {"term_scale", stage.term_scale},
                              {"result_scale", stage.result_scale}}};
  // Only where the fold reads them, since each set of macros is a pipeline of its own.
  const auto define_if = [&](bool holds, const char* name) {
    if (holds) launch.defines[name] = "1";
  };
  const bool locates = stage.fold == Fold::position;
  define_if(stage.smallest, "SMALLEST");
  define_if(stage.fold == Fold::sum && stage.term_scale != 1, "SCALE_TERMS");
  define_if(locates && stage.is_first, "FIRST_STAGE");
  define_if((locates || stage.fold == Fold::compensated_sum) && stage.is_last(), "LAST_STAGE");
  return launch;
}

}  // namespace

Kernel staged_kernel(const Stage& stage) {
  Launch launch = launch_of("reduce/windows.comp", stage);
  launch.defines["STAGED"] = "1";
  launch.loop_sizes["window"] = stage.window;
  return {.vulkan = std::move(launch), .cpu = staged_call(stage)};
}

Kernel columns_kernel(const Stage& stage) {
  Launch launch = launch_of("reduce/windows.comp", stage);
  if (stage.inner == 1 && stage.extent % 4 == 0 && stage.window % 4 == 0)
    launch.defines["VECTORS"] = "1";
  return {.vulkan = std::move(launch), .cpu = vector_call(stage)};
}

Kernel strips_kernel(const Stage& stage) {
  Launch launch = launch_of("reduce/strips.comp", stage);
  launch.invocations =
      stage.results() / stage.inner * ceil_div(stage.inner, stage.strip()) * stage.workgroup_size;
  launch.arguments["strip"] = stage.strip();
  return {.vulkan = std::move(launch), .cpu = vector_call(stage)};
}

Kernel rows_kernel(const Stage& stage, Meeting meeting) {
  Launch launch = launch_of("reduce/rows.comp", stage);
  launch.invocations *= stage.workgroup_size;
  if (meeting == Meeting::subgroups) launch.defines["SUBGROUPS"] = "1";
  return {.vulkan = std::move(launch), .cpu = vector_call(stage)};
}

}  // namespace vkdrift
