#include "cmd/config/parse_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "cmd/config/parse_attrs.hpp"
#include "cmd/config/parse_judging.hpp"
#include "cmd/config/parse_names.hpp"
#include "cmd/config/parse_own_op.hpp"
#include "cmd/config/parse_own_variant.hpp"
#include "cmd/config/parse_steps.hpp"
#include "cmd/config/parse_sweep.hpp"
#include "cmd/config/parse_tensor.hpp"
#include "cmd/config/parse_variants.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/own/scope.hpp"

namespace vkdrift {
namespace {

Names keys_with_defaults() {
  return {"description", "attrs",     "variants",       "backends", "precision",
          "emulate",     "tolerance", "known_failures", "sweep"};
}

Behaviours parse_behaviours(const Node& node) {
  Behaviours behaviours;
  for (const Node& name : node.is_list() ? node.list() : std::vector{node})
    behaviours.add(name.pick("behaviour", all_behaviours).kind);
  return behaviours;
}

class CaseParser {
 public:
  CaseParser(const Node& node, const CaseContext& context, const Params& point)
      : node_(node), defaults_(context.defaults), context_(context) {
    case_.sweep = point;
    if (point.empty()) return;
    const auto scope = std::make_shared<Scope>();
    scope->add(point);
    node_ = node.with_scope(scope);
    if (defaults_) defaults_ = defaults_->with_scope(scope);
  }

  Case parse() {
    Names keys{"name", "op", "inputs", "expected", "output", "reference", "steps"};
    for (const std::string_view key : keys_with_defaults()) keys.push_back(key);
    node_.allow_only(keys);

    case_.name = parse_name(node_.require("name", "unique in the config"));
    if (const auto description = setting("description")) std::ignore = description->string();
    if (node_.find("steps")) {
      parse_steps(node_, context_, case_);
    } else {
      parse_op();
      parse_inputs();
      parse_attrs(setting("attrs"), node_, *case_.op, case_.problem);
      validate_problem();
    }
    parse_expected();
    parse_rows();
    parse_judging();
    return std::move(case_);
  }

 private:
  /// The case's own value replaces the default whole.
  [[nodiscard]] std::optional<Node> setting(const std::string& key) const {
    if (auto own = node_.find(key)) return own;
    return defaults_ ? defaults_->find(key) : std::nullopt;
  }

  [[nodiscard]] bool has_own_variant() const {
    const std::optional<Node> variants = setting("variants");
    const std::vector<Node> entries = variants ? variants->one_or_more() : std::vector<Node>{};
    return std::any_of(entries.begin(), entries.end(), is_own_variant);
  }

  void parse_op() {
    const Node name = node_.require("op", "one from `vkdrift list`");
    if (find_named(catalog(), name.string()) == nullptr && has_own_variant()) {
      case_.own_op = parse_own_op(node_, case_.sweep, context_.folder);
      case_.op = case_.own_op.get();
      return;
    }
    case_.op = &name.pick("op", catalog());
    for (const char* key : {"output", "reference"}) {
      if (const auto extra = node_.find(key))
        extra->fail("it is for ops outside the catalog; remove it, or rename the op");
    }
  }

  void parse_inputs() {
    const Node inputs = node_.require("inputs", "an object of tensors by name");
    inputs.allow_only(names_of(case_.op->inputs), fmt::format("{} input", case_.op->name));
    for (const InputSpec& spec : case_.op->inputs) {
      const std::string name(spec.name);
      if (spec.optional && !inputs.find(name)) continue;
      TensorSource source = parse_tensor(
          inputs.require(name, fmt::format("a tensor: {}", spec.summary)), name, context_.folder);
      case_.problem.inputs[name] = source.type;
      case_.inputs.emplace(name, std::move(source));
    }
  }

  void validate_problem() {
    Problem& problem = case_.problem;
    try {
      problem.output = case_.op->infer_output(problem);
      if (const auto why = why_too_large(problem.output.shape)) {
        node_.fail("the output's " + *why + "; make it smaller");
      }
      for (const InputSpec& spec : case_.op->inputs) {
        if (!spec.check_values) continue;
        const TensorSource& source = case_.inputs.at(std::string(spec.name));
        spec.check_values(problem, source.make(context_.seed, context_.pool));
      }
    } catch (const InvalidProblem& error) {
      const bool inherited = error.place().starts_with("attrs") && !node_.find("attrs");
      throw ConfigError(fmt::format("{}.{}: {}", inherited ? "defaults" : node_.path(),
                                    error.place(), error.what()));
    }
  }

  void parse_expected() {
    const std::optional<Node> node = node_.find("expected");
    if (!node) return;
    TensorSource expected = parse_tensor(*node, "expected", context_.folder);
    if (expected.type != case_.problem.output) {
      node->fail(fmt::format("it is {}, but {} gives {} here; correct it",
                             format_type(expected.type), case_.op->name,
                             format_type(case_.problem.output)));
    }
    case_.expected = std::move(expected);
  }

  void parse_rows() {
    if (const auto variants = setting("variants"); variants && !case_.chain) {
      parse_variants(*variants, context_, case_);
    } else {
      for (const Variant& variant : case_.op->variants) {
        if (variant.applies_to(case_.problem) && !variant.is_hazard)
          case_.variants.push_back({.variant = &variant});
      }
    }
    if (const auto reference = node_.find("reference")) parse_reference(*reference, case_);
    if (const auto emulate = setting("emulate")) case_.emulate = parse_behaviours(*emulate);
    const std::optional<Node> backends = setting("backends");
    case_.backends = backends ? parse_choices(*backends, "back end", all_backends)
                              : std::vector(all_backends.begin(), all_backends.end());
    const std::optional<Node> precision = setting("precision");
    case_.precisions = precision ? parse_choices(*precision, "precision", all_precisions)
                                 : std::vector{f32_precision};
  }

  void parse_judging() {
    if (const auto tolerance = setting("tolerance"))
      case_.tolerances = parse_tolerances(*tolerance);
    if (const auto known = setting("known_failures")) {
      // A default list serves cases of several ops.
      Names own = names_of(case_.op->variants);
      for (const auto& variant : case_.own_variants) own.push_back(variant->name);
      case_.known_failures =
          parse_known_failures(*known, node_.find("known_failures") ? own : context_.variant_names);
    }
  }

  Node node_;
  std::optional<Node> defaults_;
  const CaseContext& context_;
  Case case_;
};

}  // namespace

void check_defaults(const Node& node, const Names& variant_names) {
  if (const auto steps = node.find("steps"))
    steps->fail("steps belong to one case; move them there");
  if (const auto emulate = node.find("emulate")) parse_behaviours(*emulate);
  if (const auto expected = node.find("expected")) {
    expected->fail("an expected tensor belongs to one case; move it there");
  }
  node.allow_only(keys_with_defaults());
  if (const auto backends = node.find("backends"))
    parse_choices(*backends, "back end", all_backends);
  if (const auto names = node.find("precision")) parse_choices(*names, "precision", all_precisions);
  if (const auto tolerance = node.find("tolerance")) parse_tolerances(*tolerance);
  if (const auto known = node.find("known_failures")) parse_known_failures(*known, variant_names);
}

std::vector<Case> parse_case(const Node& node, const CaseContext& context) {
  std::optional<Node> sweep = node.find("sweep");
  if (!sweep && context.defaults) sweep = context.defaults->find("sweep");
  const auto parse_extent = [](const std::string& name, const Node& value) {
    check_identifier(name, value);
    return value.integer();
  };
  std::vector<Case> cases;
  for (const Params& point : sweep ? parse_sweep(*sweep, parse_extent) : std::vector<Params>{{}}) {
    try {
      cases.push_back(CaseParser(node, context, point).parse());
    } catch (const ConfigError& error) {
      if (point.empty()) throw;
      throw ConfigError(fmt::format("{} (at {})", error.what(), format_params(point, ", ")));
    }
  }
  return cases;
}

}  // namespace vkdrift
