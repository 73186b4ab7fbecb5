#include "cmd/config/parse_case.hpp"

#include <algorithm>
#include <utility>

#include "cmd/config/keys.hpp"
#include "kernels/ops/catalog.hpp"
#include "kernels/own/scope.hpp"

namespace vkdrift {
namespace {

/// The case's own value replaces the default whole.
const Node& holder_of(std::string_view key, const Node& node, const std::optional<Node>& defaults) {
  return node.has(key) || !defaults ? node : *defaults;
}

/// The keys that mean the same whatever the op.
void parse_settings(const Node& node, const std::optional<Node>& defaults, Mistakes& mistakes,
                    Case& target) {
  const auto read = [&](const auto& key, auto& value) {
    mistakes.attempt([&] { value = key(holder_of(key, node, defaults), value); });
  };
  std::string unused;
  target.backends = {all_backends.begin(), all_backends.end()};
  target.precisions = {f32_precision};
  read(key::description, unused);
  read(key::emulate, target.emulate);
  read(key::backends, target.backends);
  read(key::precision, target.precisions);
  read(key::tolerance, target.tolerances);
  read(key::standard, target.standard);
}

class CaseParser {
 public:
  CaseParser(const Node& node, const CaseContext& context, const Params& point)
      : node_(node), defaults_(context.defaults), context_(context) {
    case_.sweep = point;
    case_.shaders = context.shader_files;
    if (point.empty()) return;
    const auto scope = std::make_shared<Scope>();
    scope->add(point);
    node_ = node.with_scope(scope);
    if (defaults_) defaults_ = defaults_->with_scope(scope);
  }

  /// Goes on after a mistake with whatever does not depend on it.
  Case parse() {
    attempt([&] { key::one_case.check(node_); });
    attempt([&] { case_.name = key::case_name(node_); });
    const bool has_problem = key::steps(node_)
                                 ? attempt([&] { parse_steps(node_, context_, case_); })
                                 : attempt([&] { parse_op(); }) && parse_problem();
    if (has_problem && !case_.own_op)
      attempt([&] { parse_output_format(node_, case_.problem.outputs[0]); });
    attempt([&] { parse_expected(node_, has_problem, context_.files, case_); });
    const bool has_variants = has_problem && attempt([&] { parse_rows(); });
    if (!has_problem && case_.op != nullptr) attempt([&] { check_variant_names(); });
    parse_settings(node_, defaults_, mistakes_, case_);
    attempt([&] { parse_known(has_variants); });
    mistakes_.throw_if_any();
    case_.place = node_.path();
    return std::move(case_);
  }

 private:
  bool attempt(const std::function<void()>& check) { return mistakes_.attempt(check); }

  [[nodiscard]] std::optional<Node> setting(std::string_view key) const {
    return holder_of(key, node_, defaults_).find(key);
  }

  [[nodiscard]] std::vector<Node> variant_entries() const {
    const std::optional<Node> variants = setting(key::variants);
    return variants ? variants->one_or_more() : std::vector<Node>{};
  }

  /// A user's op may be called "Add", as long as nothing in the case needs the catalog's.
  [[nodiscard]] bool is_own_op(const std::string& name) const {
    if (find_named(catalog(), name) != nullptr) return false;
    const std::vector<Node> entries = variant_entries();
    if (std::ranges::none_of(entries, is_own_variant)) return false;
    if (!position_of(name, names_of(catalog()))) return true;
    const std::optional<Node> attrs = setting(key::attrs);
    return std::ranges::all_of(entries, is_own_variant) && (!attrs || attrs->members().empty()) &&
           (key::expected(node_) || key::reference(node_));
  }

  void parse_op() {
    const Node name = key::op.in(node_);
    if (is_own_op(name.string())) {
      case_.own_op = parse_own_op(node_, setting(key::attrs), case_.sweep, context_.files);
      case_.op = case_.own_op.get();
      return;
    }
    case_.op = &name.pick("op", catalog());
    for (const std::string_view key : Names{key::outputs, key::reference}) {
      if (const auto extra = node_.find(key);
          extra && (key != "reference" || !is_exact_reference(*extra)))
        extra->fail("it is for ops outside the catalog; remove it, or rename the op");
    }
  }

  bool parse_problem() {
    const bool has_inputs = attempt([&] { parse_inputs(); });
    const bool has_attrs =
        attempt([&] { parse_attrs(setting(key::attrs), node_, *case_.op, case_.problem); });
    const auto source_of = [&](const std::string& input) -> const TensorSource& {
      return case_.inputs.at(input);
    };
    return has_inputs && has_attrs &&
           attempt([&] { complete_problem(node_, *case_.op, source_of, context_, case_.problem); });
  }

  void parse_inputs() {
    const Node inputs = key::inputs.in(node_);
    Mistakes mistakes;
    mistakes.attempt([&] {
      inputs.allow_only(names_of(case_.op->inputs), fmt::format("{} input", case_.op->name));
    });
    for (const InputSpec& spec : case_.op->inputs) {
      mistakes.attempt([&] {
        const std::string name(spec.name);
        if (spec.optional && !inputs.find(name)) return;
        TensorSource source = parse_tensor(
            inputs.require(name, fmt::format("a tensor: {}", spec.summary)), name, context_.files);
        case_.problem.inputs[name] = source.type;
        case_.inputs.emplace(name, std::move(source));
      });
    }
    mistakes.throw_if_any();
  }

  void parse_rows() {
    // A default list names the variants of single ops.
    if (const auto variants = case_.chain ? key::variants(node_) : setting(key::variants)) {
      parse_variants(*variants, context_, case_);
    } else {
      for (const Variant& variant : case_.op->variants) {
        if (variant.applies_to(case_.problem) && variant.runs_unnamed())
          case_.variants.push_back({.variant = &variant});
      }
    }
    if (const auto reference = key::reference(node_)) parse_reference(*reference, case_);
    if (const auto captured = key::captured(node_))
      case_.captured = parse_captured(*captured, case_, context_.files);
  }

  /// What can be said of the variants without a problem for them to solve.
  void check_variant_names() const {
    const std::string what = fmt::format("{} variant", case_.op->name);
    check_each(variant_entries(), [&](const Node& entry) {
      if (entry.is_string()) std::ignore = entry.pick(what, case_.op->variants);
    });
  }

  void parse_known(bool has_variants) {
    const std::optional<Node> known = setting(key::known_failures);
    if (!known) return;
    // A default list serves cases of several ops.
    Names names = context_.variant_names;
    if (has_variants && key::known_failures(node_)) {
      names = names_of(case_.op->variants);
      for (const auto& variant : case_.own_variants) names.push_back(variant->name);
    }
    case_.known_failures = parse_known_failures(*known, names);
  }

  Node node_;
  std::optional<Node> defaults_;
  const CaseContext& context_;
  Case case_;
  Mistakes mistakes_;
};

}  // namespace

void check_defaults(const Node& node, const Names& variant_names) {
  if (const auto steps = key::steps(node)) steps->fail("steps belong to one case; move them there");
  if (const auto expected = key::expected(node))
    expected->fail("an expected tensor belongs to one case; move it there");
  Mistakes mistakes;
  mistakes.attempt([&] { key::settings.check(node); });
  Case unused;
  parse_settings(node, std::nullopt, mistakes, unused);
  if (const auto known = key::known_failures(node))
    mistakes.attempt([&] { parse_known_failures(*known, variant_names); });
  mistakes.throw_if_any();
}

std::vector<Case> parse_case(const Node& node, const CaseContext& context) {
  const std::optional<Node> sweep = key::sweep(holder_of(key::sweep, node, context.defaults));
  const auto parse_extent = [](const std::string& name, const Node& value) {
    check_identifier(name, value);
    return value.integer();
  };
  const std::vector<Params> points =
      sweep ? parse_sweep(*sweep, sweep->members(), parse_extent) : std::vector<Params>{{}};
  std::vector<Case> cases;
  for (const Params& point : points) {
    try {
      cases.push_back(CaseParser(node, context, point).parse());
    } catch (const BadInput& error) {
      if (point.empty()) throw;
      std::vector<Mistake> mistakes = error.mistakes();
      for (Mistake& mistake : mistakes)
        mistake.message += fmt::format(" (at {})", format_params(point, ", "));
      throw BadInput(std::move(mistakes));
    }
    const std::size_t bytes = Footprint::of(cases.back());
    // The first point speaks for the rest, so that a refusal does not wait for them.
    if (cases.size() == 1) context.footprint.check_room(node, bytes * points.size());
    context.footprint.add(node, bytes);
  }
  return cases;
}

}  // namespace vkdrift
