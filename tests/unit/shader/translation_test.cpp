#include "kernels/shader/translation.hpp"
#include <fmt/format.h>
#include <set>
#include "cmd/measure/timing.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/shader/cache.hpp"
#include "kernels/shader/compiler.hpp"
#include "kernels/shader/rewrite.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

void add_shaders(const Plan& plan, std::set<ShaderId>& shaders) {
  for (const Pass& pass : plan.passes) {
    if (const auto* dispatch = std::get_if<Dispatch>(&pass.work)) shaders.insert(dispatch->shader);
  }
}

/// The defaults, and then each choice of each parameter by itself.
std::vector<Params> settings_of(const Variant& variant) {
  std::vector<Params> settings{{}};
  for (const Parameter& parameter : variant.parameters) {
    for (const std::string_view choice : parameter.choices)
      settings.push_back({{std::string(parameter.name), std::string(choice)}});
  }
  return settings;
}

std::set<ShaderId> built_in_shaders() {
  std::set<ShaderId> shaders;
  for (const Op& op : catalog()) {
    for (const Variant& variant : op.variants) {
      const auto add = [&](const Precision& precision, const Params& params) {
        const PlanResult planned = variant.plan(
            {.problem = example_for(op, variant), .precision = precision, .params = params});
        if (const auto* plan = std::get_if<Plan>(&planned)) add_shaders(*plan, shaders);
      };
      for (const Precision& precision : all_precisions) add(precision, {});
      for (const Params& params : settings_of(variant)) add(f32_precision, params);
    }
  }
  add_shaders(sweep_plan(64, 1, {}), shaders);
  // No example reduces columns.
  const auto columns = load_config(config_of(
      R"("op": "sum", "attrs": {"axis": 0}, "inputs": {"x": {"dtype": "f32", "shape": [100, 2], "fill": 1}})"));
  for (const Trial& trial : expand_trials(columns, {.backends = {"vulkan"}}))
    add_shaders(plan_of(trial, {}), shaders);
  // Nor is any ragged.
  const auto ragged = load_config(config_of(fmt::format(
      R"("op": "matmul", "variants": ["cooperative"], "inputs": {{"a": {0}, "b": {0}}})",
      tensor_json("f16", {257, 257}, R"("fill": 1)"))));
  add_shaders(plan_of(expand_trials(ragged, {}).front(), {}), shaders);
  return shaders;
}

/// Whether the shader uses a feature that the manual says the target lacks.
bool is_beyond(const ShaderInterface& interface, Target target) {
  return std::any_of(interface.features.begin(), interface.features.end(),
                     [&](const std::string& feature) {
                       if (contains(feature, "Atomic") || contains(feature, "cooperative") ||
                           contains(feature, "DotProduct"))
                         return target != Target::spirv;
                       if (contains(feature, "SUBGROUP"))
                         return target != Target::spirv && target != Target::msl;
                       return target == Target::essl;
                     });
}

TEST_CASE(
    "every built-in shader translates to each target or names its obstacle, and GLSL and ESSL "
    "compile again" *
    doctest::test_suite("sweeps")) {
  Workspace workspace;
  ShaderCache cache;
  std::set<std::string, std::less<>> sources;
  std::size_t files = 0;
  for (const ShaderId& id : built_in_shaders()) {
    sources.insert(id.source);
    const CompiledShader& shader = cache.get(id);
    const Spirv spirv = with_defaults(shader.spirv, shader.interface.spec_constants);
    for (const Target target : all_targets) {
      const Translation translation = translate(spirv, target);
      const std::string obstacles = fmt::format("{}", fmt::join(translation.obstacles, "; "));
      INFO(id.source, " to ", name_of(target), ": ", obstacles);
      CHECK(translation.obstacles.empty() == !is_beyond(shader.interface, target));
      CHECK(contains(translation.source, "main") == translation.obstacles.empty());
      CHECK(!contains(obstacles, "SPIRV-Cross says"));
      CHECK(!contains(translation.source, "unimplemented"));
      if (translation.source.starts_with("#version"))
        workspace.write(fmt::format("{}.comp", ++files), translation.source);
    }
  }
  for (const auto& embedded : shader_sources()) {
    // The probe asks what Vulkan does, so it has no use in another language.
    if (embedded.first.ends_with(".comp") && !embedded.first.starts_with("probe/"))
      CHECK_MESSAGE(sources.contains(embedded.first), embedded.first);
  }
  // Without a Vulkan target, glslang holds them to OpenGL's and OpenGL ES's own rules.
  const Finished compiled =
      workspace.shell("glslangValidator *.comp >log || { grep -B1 ERROR log; exit 1; }");
  CHECK_MESSAGE(compiled.exit_code == 0, compiled.out, compiled.err);
  CHECK(files > 500);
}

}  // namespace
}  // namespace vkdrift::test
