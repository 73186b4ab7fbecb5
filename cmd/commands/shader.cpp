#include "cmd/commands/shader.hpp"

#include <fmt/format.h>
#include <charconv>
#include <iostream>
#include <limits>
#include <sstream>
#include "cmd/config/loader.hpp"
#include "cmd/config/names.hpp"
#include "cmd/report/shader_summary.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/translation.hpp"

namespace vkdrift {

namespace {

ParamValue parse_param(const Parameter& parameter, std::string_view text) {
  if (!parameter.choices.empty())
    return std::string(pick_named(parameter.name, text, parameter.choices));
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < parameter.low ||
      number > parameter.high) {
    throw UsageError(fmt::format("--param {} takes a whole number from {} to {}, not '{}'",
                                 parameter.name, parameter.low, parameter.high, printable(text)));
  }
  return number;
}

Params parse_params(const Variant& variant, const std::vector<std::string>& settings) {
  Params params;
  for (const std::string_view setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
      throw UsageError(fmt::format("--param takes NAME=VALUE, not '{}'", printable(setting)));
    }
    const Parameter& parameter = pick_named(fmt::format("{} parameter", variant.name),
                                            setting.substr(0, equals), variant.parameters);
    params[std::string(parameter.name)] = parse_param(parameter, setting.substr(equals + 1));
  }
  return params;
}

Problem problem_in_config(const Op& op, const ShaderOptions& options) {
  ThreadPool pool;
  ConfigLoader loader(0, pool);
  loader.add_path(options.config);
  std::vector<Case> cases = loader.finish();
  std::erase_if(cases, [&](const Case& one) { return one.op != &op; });
  if (cases.empty()) throw UsageError(fmt::format("{} has no {} case", options.config, op.name));
  if (options.case_name.empty()) return cases.front().problem;
  return pick_named(fmt::format("{} case", op.name), options.case_name, cases).problem;
}

Plan plan_for(const ShaderOptions& options) {
  const Op& op = pick_named("op", options.op, catalog());
  const Variant& variant =
      pick_named(fmt::format("{} variant", op.name), options.variant, op.variants);
  const Problem problem =
      options.config.empty() ? example_for(op, variant) : problem_in_config(op, options);
  PlanResult planned =
      variant.plan({.problem = problem,
                    .precision = pick_named("--precision", options.precision, all_precisions),
                    .params = parse_params(variant, options.params),
                    .limits = {.work_budget = std::numeric_limits<std::size_t>::max()}});
  if (const auto* declined = std::get_if<Declined>(&planned)) throw UsageError(declined->reason);
  return std::get<Plan>(std::move(planned));
}

std::string as_comment(const std::string& text, Target target) {
  std::string comment;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    comment += fmt::format("{} {}\n", target == Target::spirv ? ";" : "//", line);
  }
  return comment;
}

/// The summary is a comment, so the text of one pass compiles as it is. Returns false on an
/// obstacle.
bool print_pass(const Plan& plan, std::size_t index, Target target, ShaderCache& cache) {
  const Pass& pass = plan.passes[index];
  const std::string title =
      fmt::format("pass {} of {}, {}", index + 1, plan.passes.size(), pass.label);
  const auto* dispatch = std::get_if<Dispatch>(&pass.work);
  if (dispatch == nullptr) {
    std::cout << as_comment(title + ": fills a buffer with zeros, without a shader", target)
              << '\n';
    return true;
  }
  const CompiledShader& shader = cache.get(dispatch->shader);
  const Spirv spirv = with_defaults(shader.spirv, shader.interface.spec_constants);
  Translation translation = translate(spirv, target);
  std::string summary = fmt::format("{}: {}\n{}", title, dispatch->shader.source,
                                    render_shader_summary(plan, pass, shader.interface, spirv));
  for (const std::string& obstacle : translation.obstacles) {
    const std::string message = fmt::format("{} cannot express {}\n", name_of(target), obstacle);
    summary += message;
    std::cerr << "vkdrift: " << title << ": " << message;
  }
  // ESSL allows nothing before its #version line.
  std::string& source = translation.source;
  source.insert(source.starts_with("#version") ? source.find('\n') + 1 : 0,
                as_comment(summary, target));
  std::cout << source << '\n';
  return translation.obstacles.empty();
}

}  // namespace

ExitCode shader_command(const ShaderOptions& options) {
  const Target target = pick_named("--target", options.target, all_targets);
  const Plan plan = plan_for(options);
  if (plan.passes.empty()) throw UsageError("this case's output is empty, so it runs no shader");
  if (options.pass && (*options.pass < 1 || *options.pass > plan.passes.size())) {
    throw UsageError(fmt::format("--pass must be from 1 to {}", plan.passes.size()));
  }
  ShaderCache cache;
  bool translated = true;
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    if (!options.pass || *options.pass == index + 1)
      translated &= print_pass(plan, index, target, cache);
  }
  return translated ? ExitCode::ok : ExitCode::failed;
}

}  // namespace vkdrift
