#include "cmd/config/schema.hpp"

#include <nlohmann/json.hpp>

#include "cmd/config/embedded.hpp"
#include "cmd/config/tuned_config.hpp"
#include "cmd/text/names.hpp"
#include "kernels/ops/catalog.hpp"

namespace vkdrift {
namespace {

using Json = nlohmann::ordered_json;

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

Json one_or_list(const Json& item) {
  return {{"anyOf", {item, {{"type", "array"}, {"items", item}}}}};
}

/// Where `key` is `name`, `rule` holds.
Json when(const std::string& key, std::string_view name, Json rule) {
  return {
      {"if", {{"type", "object"}, {"required", {key}}, {"properties", {{key, {{"const", name}}}}}}},
      {"then", std::move(rule)}};
}

Json closed_object() { return {{"properties", Json::object()}, {"additionalProperties", false}}; }

Json attr_schema(const AttrSpec& spec) {
  if (spec.kind == AttrKind::flag) return {{"type", "boolean"}};
  if (spec.kind == AttrKind::real) return {{"type", {"number", "string"}}};
  if (spec.kind == AttrKind::choice) return {{"enum", names_of(spec.choices)}};
  if (spec.kind != AttrKind::pairs) return one_or_list(reference("whole"));
  return {{"type", "array"},
          {"items",
           {{"type", "array"}, {"items", reference("whole")}, {"minItems", 2}, {"maxItems", 2}}}};
}

Json params_schema(const Variant& variant) {
  Json params = closed_object();
  for (const Parameter& parameter : variant.parameters) {
    const Json number{
        {"type", {"integer", "string"}}, {"minimum", parameter.low}, {"maximum", parameter.high}};
    params["properties"][std::string(parameter.name)] = one_or_list(
        parameter.choices.empty() ? number : Json{{"enum", names_of(parameter.choices)}});
  }
  return params;
}

Json variant_schema(const Op& op) {
  const Json names{{"enum", names_of(op.variants)}};
  Json built_in{{"type", "object"}, {"properties", {{"name", names}}}};
  for (const Variant& variant : op.variants)
    built_in["allOf"].push_back(
        when("name", variant.name, {{"properties", {{"params", params_schema(variant)}}}}));
  return {{"anyOf", {names, reference("has_shader"), built_in}}};
}

/// For a case or a step.
Json op_schema(const Op& op, const Json& variant) {
  Json inputs = closed_object();
  for (const InputSpec& spec : op.inputs) {
    inputs["properties"][std::string(spec.name)] = {{"description", spec.summary}};
    if (!spec.optional) inputs["required"].push_back(spec.name);
  }
  Json attrs = closed_object();
  for (const AttrSpec& spec : op.attrs) {
    Json& attr = attrs["properties"][std::string(spec.name)] = attr_schema(spec);
    attr["description"] = spec.summary;
    if (spec.required) attrs["required"].push_back(spec.name);
  }
  return {{"properties",
           {{"inputs", inputs},
            {"attrs", attrs},
            {"variants", one_or_list(variant)},
            {"variant", variant}}}};
}

}  // namespace

std::string config_schema() {
  Json schema = Json::parse(embedded_schema().begin()->second);
  Json rules = Json::array();
  // The ops of a family share their variants.
  std::vector<Json> variants;
  for (const Op& op : catalog()) {
    const Json variant = variant_schema(op);
    const auto index = std::ranges::find(variants, variant) - variants.begin();
    const std::string name = "variants_" + std::to_string(index);
    if (index == std::ssize(variants)) schema["definitions"][name] = variants.emplace_back(variant);
    rules.push_back(when("op", op.name, op_schema(op, reference(name))));
  }
  schema["definitions"]["by_op"]["allOf"] = std::move(rules);
  schema["definitions"]["dtype"]["enum"] = names_of(all_formats);
  schema["definitions"]["op"]["enum"] = names_of(catalog());
  schema["definitions"]["behaviour"]["enum"] = names_of(all_behaviours);
  return format_config(schema);
}

}  // namespace vkdrift
