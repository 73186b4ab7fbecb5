#include <fmt/format.h>
#include <iostream>
#include <limits>
#include <sstream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/flags.hpp"
#include "cmd/commands/run.hpp"
#include "cmd/report/shader_summary.hpp"
#include "cmd/text/names.hpp"

#include "cmd/text/plain_text.hpp"
#include "cmd/text/whole_text.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/translation.hpp"

namespace vkdrift {

namespace {

struct ShaderOptions {
  std::string op;
  std::string variant;
  std::string target = "glsl";
  std::string precision = "f32";
  std::vector<std::string> params;  ///< each NAME=VALUE
  std::string config;               ///< for its shapes, in place of the op's example
  std::string case_name;
  std::optional<std::size_t> pass;  ///< from 1
};

ParamValue parse_param(const Parameter& parameter, std::string_view text) {
  if (!parameter.choices.empty())
    return std::string(pick_named(parameter.name, text, parameter.choices));
  const std::optional<std::int64_t> number = whole_text_as<std::int64_t>(text);
  if (!number || *number < parameter.low || *number > parameter.high) {
    throw UsageError(fmt::format("--param {} takes a whole number from {} to {}, not '{}'",
                                 parameter.name, parameter.low, parameter.high, printable(text)));
  }
  return *number;
}

/// A user's parameters are those that its config sets.
void set_param(const Variant& variant, std::string_view name, std::string_view text,
               Params& params) {
  const std::string what = fmt::format("{} parameter", variant.name);
  if (!variant.is_own) {
    const Parameter& parameter = pick_named(what, name, variant.parameters);
    params[std::string(parameter.name)] = parse_param(parameter, text);
    return;
  }
  Names names;
  for (const auto& param : params) names.emplace_back(param.first);
  ParamValue& value = params.find(pick_named(what, name, names))->second;
  if (const auto real = whole_text_as<double>(text); real && std::trunc(*real) != *real) {
    value = *real;
    return;
  }
  const Parameter any_number{.name = name, .low = INT32_MIN, .high = INT32_MAX};
  value = std::holds_alternative<std::string>(value) ? std::string(text)
                                                     : parse_param(any_number, text);
}

Case case_in_config(const ShaderOptions& options) {
  std::vector<Case> cases = load_cases({.configs = {options.config}});
  std::erase_if(cases, [&](const Case& one) { return !spells(options.op, one.op->name); });
  if (cases.empty())
    throw UsageError(fmt::format("{} has no {} case", options.config, printable(options.op)));
  return options.case_name.empty() ? cases.front()
                                   : pick_named(options.op + " case", options.case_name, cases);
}

Plan plan_for(const ShaderOptions& options) {
  Case source = options.config.empty() ? Case{.op = &pick_named("op", options.op, catalog())}
                                       : case_in_config(options);
  const Variant* found = source.find_variant(options.variant);
  const Variant& variant =
      found != nullptr ? *found
                       : pick_named(options.op + " variant", options.variant, source.op->variants);
  if (options.config.empty()) source.problem = example_for(*source.op, variant);

  const auto listed = std::ranges::find_if(
      source.variants, [&](const VariantChoice& choice) { return choice.variant == &variant; });
  Params params = listed != source.variants.end() ? listed->params : Params{};
  for (const std::string_view setting : options.params) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos)
      throw UsageError(fmt::format("--param takes NAME=VALUE, not '{}'", printable(setting)));
    set_param(variant, setting.substr(0, equals), setting.substr(equals + 1), params);
  }
  try {
    PlanResult planned =
        variant.plan({.problem = source.problem,
                      .precision = pick_named("--precision", options.precision, all_precisions),
                      .params = params,
                      .limits = {.work_budget = std::numeric_limits<std::size_t>::max()}});
    if (const auto* declined = std::get_if<Declined>(&planned)) throw UsageError(declined->reason);
    return std::get<Plan>(std::move(planned));
  } catch (const InvalidProblem& error) {
    throw UsageError((source.document ? describe_at(source, error.place(), "") : "") +
                     error.what());
  }
}

std::string as_comment(const std::string& text, Target target) {
  std::string comment;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    comment += fmt::format("{} {}\n", target == Target::spirv ? ";" : "//", plain_text(line));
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
    std::cout << as_comment(fmt::format("{}: {}, without a shader", title,
                                        std::holds_alternative<Copy>(pass.work)
                                            ? "copies a buffer"
                                            : "fills a buffer with zeros"),
                            target)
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
    std::cerr << "vkdrift: " << plain_text(title) << ": " << message;
  }
  // ESSL allows nothing before its #version line.
  std::string& source = translation.source;
  source.insert(source.starts_with("#version") ? source.find('\n') + 1 : 0,
                as_comment(summary, target));
  std::cout << source << '\n';
  return translation.obstacles.empty();
}

/// It needs no device, and fails if a shader cannot be translated.
ExitCode print_shaders(const ShaderOptions& options) {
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

}  // namespace

Command shader_command() {
  const auto options = std::make_shared<ShaderOptions>();
  const Value pass{"N",
                   [options](const std::string& text) { options->pass = whole_number_in(text); }};
  const Flags flags{
      op_flag(options->op),
      Flag{"variant", text_value(options->variant), "One of its variants", all_variant_names()}
          .required(),
      {"--target", text_value(options->target), "glsl (the default), essl, msl, hlsl or spirv",
       names_of(all_targets)},
      {"--precision", text_value(options->precision), "f32 (the default), f16-storage or f16",
       names_of(all_precisions)},
      Flag{"--param", text_values(options->params, "NAME=VALUE"),
           "Set one of the variant's parameters"}
          .with_commas(),
      {"--config", path_value(options->config, "PATH"),
       "Take shapes and dtypes from its first case of the op"},
      {.name = "--case",
       .value = text_value(options->case_name, "NAME"),
       .help = "Or from this case",
       .needs = "--config"},
      {"--pass", pass, "Only this pass, counted from 1"}};
  return {"shader", "A variant's shaders: interface, statistics and translated source", flags,
          [options] { return print_shaders(*options); }};
}

}  // namespace vkdrift
