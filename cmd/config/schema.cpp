#include "cmd/config/loader.hpp"

#include "cmd/config/keys.hpp"
#include "cmd/config/tuned_config.hpp"
#include "kernels/ops/catalog.hpp"

namespace vkdrift {
namespace key {
namespace {

/// Where `key` is `name`, the object's other keys are as in `properties`.
Schema when(std::string_view key, std::string_view name, const Schema& properties) {
  const Form test = needing(key).with("properties", {{key, rule("const", name).schema}});
  return {{"if", test.with("type", "object").schema}, {"then", {{"properties", properties}}}};
}

Form<> form_of(const Precision& /*precision*/) { return limits; }
Form<> form_of(const InputSpec& spec) { return rule("description", spec.summary); }

Form<> form_of(const AttrSpec& spec) {
  Form<> form = one_or_list(whole);
  if (spec.kind == AttrKind::flag) form.schema = flag.schema;
  if (spec.kind == AttrKind::real) form.schema = real.schema;
  if (spec.kind == AttrKind::choice) form = rule("enum", names_of(spec.choices));
  if (spec.kind == AttrKind::pairs)
    form = list_of(list_of(whole).with("minItems", 2).with("maxItems", 2));
  return form.with("description", spec.summary);
}

Form<> form_of(const Parameter& parameter) {
  if (!parameter.choices.empty()) return one_or_list(rule("enum", names_of(parameter.choices)));
  return one_or_list(integer.with("minimum", parameter.low).with("maximum", parameter.high));
}

/// An object whose keys are the rows of a table.
template <typename Specs>
Schema object_of(const Specs& specs,
                 bool (*is_required)(const typename Specs::value_type&) = nullptr) {
  Schema object{{"properties", Schema::object()}, {"additionalProperties", false}};
  for (const auto& spec : specs) {
    object["properties"][std::string(spec.name)] = form_of(spec).schema;
    if (is_required != nullptr && is_required(spec)) object["required"].push_back(spec.name);
  }
  return object;
}

Schema variant_of(const Op& of) {
  const Form names = rule("enum", names_of(of.variants));
  Form entry = typed("object").with("properties", {{variant_name.name, names.schema}});
  for (const Variant& variant : of.variants) {
    const Schema values = object_of(variant.parameters);
    entry.schema["allOf"].push_back(when(variant_name, variant.name, {{params.name, values}}));
  }
  return either(names, has_shader, entry).schema;
}

Schema all_definitions() {
  Schema all{{"op", rule("enum", names_of(catalog())).schema}};
  for (const Object* object : definitions) all[object->title] = object->definition;
  (all["limits_by_precision"] = object_of(all_precisions))["type"] = "object";
  // The ops of a family share their variants.
  std::vector<Schema> seen;
  for (const Op& one : catalog()) {
    const Schema variant = variant_of(one);
    const auto place = std::ranges::find(seen, variant) - seen.begin();
    const std::string name = "variants_" + std::to_string(place);
    if (place == std::ssize(seen)) all[name] = seen.emplace_back(variant);
    all["by_op"]["allOf"].push_back(
        when(op, one.name,
             {{inputs.name, object_of(one.inputs, [](auto& spec) { return !spec.optional; })},
              {attrs.name, object_of(one.attrs, [](auto& spec) { return spec.required; })},
              {variants.name, one_or_list(defined(name)).schema},
              {step_variant.name, defined(name).schema}}));
  }
  return all;
}

}  // namespace
}  // namespace key

std::string config_schema() {
  key::Schema schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                     {"title", fmt::format("vkdrift config, version {}", config_version)}};
  schema.update(key::config.definition);
  schema["definitions"] = key::all_definitions();
  return format_config(schema);
}

}  // namespace vkdrift
