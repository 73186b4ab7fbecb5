#pragma once

#include <fmt/format.h>

#include "cmd/config/form.hpp"
#include "cmd/config/limits.hpp"
#include "cmd/config/parse_parts.hpp"

// Every key of a config. The parser reads through these, and the schema is made from them. An op's
// inputs, attributes and parameters are declared in the catalog.

namespace vkdrift::key {

// Values. A string may stand for a number, as an expression in a sweep.
inline const Form string = typed("string");
inline const Form text = string.read_by(&Node::string);
inline const Form label = text.read_by(parse_name);
inline const Form words =
    text.refusing([](auto& given) { return given.empty(); }, "it is empty; write something");
inline const Form flag = typed("boolean").read_by(&Node::boolean);
inline const Form real = typed("number", "string").read_by(&Node::number);
inline const Form finite = real.read_by([](auto& node) { return parse_finite(node, DType::f32); });
inline const Form integer =
    typed("integer", "string").read_by([](const Node& node) { return node.integer(); });
inline const Form whole =
    integer.with("description", "A whole number, or an expression in a sweep.");
inline const Form element =
    typed("number", "boolean", "string")
        .with("description", R"(A number, true or false, "nan", "inf", "-inf" or a hex float.)");
inline const Form expression = typed("number", "boolean", "string").read_by(parse_expression);
inline const Form element_type = rule("enum", names_of(all_formats))
                                     .with("description", "The precision changes only f32.")
                                     .read_by(parse_dtype);
inline const Form extent =
    integer.not_negative("an extent cannot be negative or left open; write 0 or more");
inline const Key description("description", text);

// Tensors.
inline const Names distributions{"uniform", "normal", "log-uniform", "special"};
inline const Key dist("dist", rule("enum", distributions).read_by([](const Node& node) {
  return static_cast<Distribution>(node.choice("distribution", distributions));
}));
inline const Key seed("seed", whole);
inline const Key low("low", real, {.hint = "above 0"});
inline const Key high("high", real, {.hint = "above 0"});
inline const Key mean("mean", finite);
inline const Key deviation("std",
                           finite.refusing([](auto& value) { return value < 0; },
                                           "a deviation cannot be negative; write 0 or more"));
inline const Object any_stream("", dist, seed);
inline const Object normal_stream("", any_stream, mean, deviation);
inline const Object ranged_stream("", any_stream, low, high);
inline const Object stream("random", ranged_stream, mean, deviation);

inline const Key start("start", real);
inline const Key stride("step", real);
inline const Key stop("stop", real);
inline const Object series("ramp", start, stride, stop);

inline const Key index("index", one_or_list(whole), {.required = "a position or coordinates"});
inline const Key value("value", element, {.required = "the element"});
inline const Object replacement("override", index, value);

inline const Key dtype("dtype", element_type,
                       {.hint = fmt::format("one of {}", fmt::join(names_of(all_formats), ", "))});
inline const Key shape("shape", list_of(extent).with("maxItems", max_rank).read_by(parse_shape),
                       {.hint = "a list; [] is a scalar"});
inline const Object type("output", dtype, shape, needing(dtype, shape));

inline const Key data("data", typed("array", "number", "boolean", "string"),
                      {"Flat in row-major order, or nested."});
inline const Key fill("fill", element);
inline const Key random("random", stream);
inline const Key file("file", string, {"A .npy file, or raw elements. Relative to the config."});
inline const Key ramp("ramp", series);
inline const Key halves("halves", one_of("set of halves", Names{"all"}));
inline const Object sources("", data, fill, random, file, ramp, halves);
inline const Key overrides("overrides", list_of(replacement));
inline const Object tensor("tensor", type, sources, overrides, exactly_one(sources.names),
                           rule("dependencies", {{data.name, type.names},
                                                 {fill.name, type.names},
                                                 {random.name, type.names},
                                                 {ramp.name, type.names}}));

// Judging.
inline const Form limit = real.not_negative("a tolerance cannot be negative; write 0 or more");
inline const Key ulp("ulp", limit);
inline const Key abs("abs", limit);
inline const Key rel("rel", limit);
inline const Key nmse("nmse", limit, {"The squared errors' sum over that of the reference."});
inline const Object limits("limits", ulp, abs, rel, nmse, rule("minProperties", 1));

inline const Key why("why", words, {.required = "the cause of the failure"});
inline const Key on_variant("variant", string);
inline const Key on_backend("backend", one_of("backend", names_of(all_backends)));
inline const Key on_precision("precision", one_of("precision", names_of(all_precisions)));
inline const Key id("id", words, {"A glob."});
inline const Key device("device", words, {"A glob."});
inline const Key driver("driver", words, {"A glob."});
inline const Key flaky("flaky", flag, {"Also allows a pass."});
inline const Key kinds("kinds",
                       several(one_of("kind", Names(failure_kinds.begin(), failure_kinds.end()))),
                       {"It covers only these."});
inline const Key max_ulp("max_ulp", limit, {"It covers drift up to this."});
inline const Object known_failure("known_failure", why, on_variant, on_backend, on_precision, id,
                                  device, driver, flaky, kinds, max_ulp);

// The passes of a user's variant.
inline const Key bound_tensor("tensor", string, {.required = "its name"});
inline const Key layout("layout", one_of("layout", Names{"dense", "packed"}));
inline const Key init("init", expression);
inline const Key packed_axis("axis", whole, {.required = "negative counts from the end"});
inline const Key lanes("lanes", whole, {.required = "how many elements lie side by side"});
inline const Object pack("pack", packed_axis, lanes);
inline const Key packs("pack", one_or_more(pack),
                       {"Each few elements of an axis become a new last axis."});
inline const Key strides("strides", typed("array", "number", "string").read_by(parse_expressions),
                         {"In elements, over the axes after pack."});
inline const Key offset("offset", expression, {"In elements."});
inline const Key padding("padding", element,
                         {"What gaps and spare lanes hold, in place of poison."});
inline const Key prior(
    "prior", string,
    {"The input that it holds beforehand. Restoring it is timed only if the shader reads it."});
inline const Key window("bytes", list_of(expression).read_by(parse_expressions),
                        {"The start and the size of all that this binding sees, as any type."});
inline const Object binding("binding", bound_tensor, dtype, layout, packs, strides, offset, padding,
                            init, prior, window);
inline const Form descriptor = either(typed("string", "null"), binding);

inline const Key shader("shader", string,
                        {.about = "GLSL, .hlsl or .spv, relative to the config.",
                         .hint = "a GLSL or .spv file"});
inline const Key preamble("preamble", string, {"A file that is included after the #version line."});
inline const Key include_dirs("include_dirs", one_or_more(string));
inline const Key defines("defines", map_of(expression).read_by(parse_named_expressions));
inline const Key spec_constants("spec_constants", defines.form);
inline const Key bindings(
    "bindings", either(list_of(one_or_more(descriptor)), map_of(one_or_more(descriptor))),
    {"In order, or by \"binding\" or \"set.binding\". A list fills an array of descriptors."});
inline const Key push_constants("push_constants", typed("object"));
inline const Key uniforms("uniforms", typed("object"));
inline const Key dispatch("dispatch", one_or_more(expression), {"Workgroups."});
inline const Key invocations("invocations", one_or_more(expression));
inline const Key entry_point("entry_point", words);
inline const Names environments{"vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4"};
inline const Key target_env("target_env", one_of("environment", environments),
                            {"The default is the lowest that the source needs."});
inline const Key subgroup_size("subgroup_size", expression,
                               {"Required of the device, with full subgroups."});
inline const Form robustness = either(flag, rule("const", "zeros")).read_by([](const Node& node) {
  if (node.is_string() && spells(node.string(), "zeros")) return Robustness::zeros;
  return node.boolean() ? Robustness::any_value : Robustness::none;
});
inline const Key robust_buffers(
    "robust_buffers", robustness,
    {"true if the engine enables robustBufferAccess, and \"zeros\" for robustBufferAccess2."});
inline const Key robust_images("robust_images", flag, {"The engine enables robustImageAccess."});
inline const Object pass("pass", shader, preamble, include_dirs, defines, entry_point, target_env,
                         subgroup_size, robust_buffers, robust_images, spec_constants, bindings,
                         push_constants, uniforms, dispatch, invocations);

// Variants.
inline const Key variant_name("name", text, {.required = "a variant's"});
inline const Key params("params", map_of(one_or_more(real)), {"A list of values is a sweep."});
inline const Key where("where", string, {"Keeps the points at which this expression holds."});
inline const Object built_in("built_in", variant_name, params, where);
/// A slip in this key makes a user's variant look like a built-in one.
inline const Object built_in_or_slip("", built_in, shader);

inline const Key scratch_shape("shape",
                               typed("array", "number", "string").read_by(parse_expressions),
                               {.required = "a list"});
inline const Object buffer("scratch", dtype, scratch_shape);

inline const Key own_name("name", label, {.required = "for the rows' ids"});
inline const Key precision("precision", several(one_of("precision", all_precisions)));
inline const Key scratch("scratch", map_of(buffer));
inline const Key passes("passes", one_or_more(pass));
inline const Form has_shader = either(needing(shader), needing(passes)).with("type", "object");
inline const Object own_variant("own_variant", own_name, description, params, where, precision,
                                scratch, passes, pass, has_shader);

// Steps.
inline const Key step_name("name", label, {.required = "for later steps to read it by"});
inline const Key step_op("op", defined("op"), {.required = "one from `vkdrift list`"});
inline const Key step_inputs(
    "inputs", map_of(text),
    {.about = "The names of the case's inputs or of earlier steps.",
     .required = "for each of the op's inputs, the name of a tensor or an earlier step"});
inline const Key attrs("attrs", typed("object"), {"The op's attributes."});
inline const Object one_variant("step_variant", variant_name, params);
inline const Key step_variant("variant", either(text, one_variant));
inline const Form by_op = rule("allOf", Schema::array({defined("by_op").schema}));
inline const Object step("step", step_name, step_op, step_inputs, attrs, step_variant, description,
                         by_op);

// What a case can take from the defaults.
inline const Key variants("variants", one_or_more(either(text, built_in, own_variant)),
                          {"The default is all that apply, but hazards."});
inline const Key backends("backends", several(one_of("back end", all_backends)));
inline const Form behaviour = one_of("behaviour", all_behaviours);
inline const Key emulate("emulate", one_or_list(behaviour).read_by(parse_behaviours));
inline const Key tolerance(
    "tolerance", either(limits, defined("limits_by_precision")).read_by(parse_tolerances),
    {"In place of the derived bound. An element passes within any one limit."});
inline const Key standard("standard", one_of("standard", all_standards),
                          {"vulkan also admits the textbook formula on the driver's functions."});
inline const Key known_failures("known_failures", list_of(known_failure));
inline const Key sweep("sweep", map_of(one_or_more(typed("integer"))),
                       {"The case runs for each combination."});
inline const Object settings("defaults", description, attrs, variants, backends, precision, emulate,
                             tolerance, standard, known_failures, sweep);

// Captures.
inline const Form positive =
    integer.read_by([](const Node& node) { return node.integer(1, INT64_MAX); });
inline const Key position("dispatch", positive,
                          {.required = "its place among the program's, from 1"});
inline const Key count("count", positive, {"How often the program ran it."});
inline const Key captured_on("device", text);
inline const Key lanes_there("subgroup_size", positive);
inline const Key results("outputs", map_of(tensor), {.required = "the program's own results"});
inline const Object capture("captured", position, count, captured_on, lanes_there, results);
inline const Key captured("captured", capture,
                          {"What a program did, as vkdrift capture writes it."});
inline const Key omitted_name("name", text, {.required = "the pipeline's"});
inline const Object omission("omission", omitted_name, count, why);
inline const Key not_captured("not_captured", list_of(omission));

// Cases.
inline const Key case_name("name", label.with("minLength", 1),
                           {.required = "unique in the config"});
inline const Key op("op", text, {.hint = step_op.notes.required});
inline const Key inputs("inputs", map_of(tensor), {.required = "an object of tensors by name"});
inline const Key expected("expected", either(tensor, map_of(tensor)),
                          {"Compared with in place of the reference. Beside outputs, by name."});
inline const Object result("result", dtype, shape, needing(dtype));
inline const Key output("output", result,
                        {.about = "Its dtype; and for an op of your own, its shape.",
                         .hint = "its dtype and shape"});
inline const Key outputs("outputs", map_of(type).with("minProperties", 1),
                         {"For an op of your own that has several, by name."});
inline const Key reference(
    "reference", string,
    {"\"exact\" for the shader itself, in f64; or a variant of an op of your own."});
inline const Key steps("steps", one_or_more(step), {"A chain, in place of op."});
inline const Object one_case("case", case_name, op, inputs, expected, output, outputs, reference,
                             captured, steps, settings, exactly_one({op, steps}), by_op,
                             either(rule("properties", {{op.name, step_op.form.schema}}),
                                    needing(expected), needing(reference)));

// The top level.
inline const Key version("version", rule("const", config_version));
inline const Key suite("name", label, {"The suite's name in row ids. The default is the file's."});
inline const Key defaults("defaults", settings);
inline const Key cases("cases", list_of(one_case).with("minItems", 1),
                       {.required = "a list of cases"});
inline const Object config("", version, suite, description, defaults, cases, not_captured,
                           Key("$schema", text));

/// The objects that the schema refers to.
inline const std::array definitions{&stream, &series,        &replacement, &type,     &tensor,
                                    &limits, &known_failure, &binding,     &pass,     &built_in,
                                    &buffer, &own_variant,   &one_variant, &step,     &settings,
                                    &result, &pack,          &capture,     &omission, &one_case};

}  // namespace vkdrift::key
