// Configs as people save them, each held to what the clean one gives.

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cmd/config/loader.hpp"
#include "kernels/own/scope.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

constexpr std::string_view clean = R"({
  "version": 1,
  "name": "café",
  "defaults": {"precision": ["f32", "f16-storage"], "backends": ["vulkan"]},
  "cases": [
    {
      "name": "moyenne // à /* deux */, ]",
      "op": "mean",
      "inputs": {"x": {"dtype": "f32", "shape": [2, 3], "data": [1, 2, "nan", "inf", "-inf", 0.5]}},
      "attrs": {"axis": [1], "keep_dims": true},
      "variants": [{"name": "tree", "params": {"constants": "spec"}}],
      "tolerance": {"f16-storage": {"abs": 0.25, "rel": 0.5}}
    },
    {
      "name": "NaN",
      "op": "mirror_pad",
      "inputs": {"x": {"dtype": "i32", "shape": [3], "random": {"dist": "log-uniform", "low": 1, "high": 99, "seed": 7}}},
      "attrs": {"paddings": [[1, 2]], "mode": "reflect"}
    }
  ]
})";

/// All that the config means, as text.
std::string meaning_of(std::string_view config) {
  const std::vector<Case> cases = load_config(config);
  std::string text;
  for (const Trial& trial : expand_trials(cases, {})) text += trial.id + '\n';
  for (const Case& one : cases) {
    text += fmt::format("{} {} {}\n", one.op->name, format_type(one.problem.output()),
                        fmt::join(values_of(one.inputs.at("x").make(0, pool())), " "));
    for (const auto& [precision, limits] : one.tolerances)
      text += fmt::format("{} {} {}\n", precision, limits.abs, limits.rel);
  }
  return text;
}

std::string with(std::string_view old_part, std::string_view new_part) {
  std::string text(clean);
  REQUIRE(contains(text, old_part));
  for (std::size_t at = 0; (at = text.find(old_part, at)) != std::string::npos;
       at += new_part.size())
    text.replace(at, old_part.size(), new_part);
  return text;
}

void check_same(std::initializer_list<std::pair<std::string_view, std::string_view>> edits) {
  const std::string wanted = meaning_of(clean);
  for (const auto& edit : edits) {
    INFO(std::string(edit.second));
    CHECK(meaning_of(with(edit.first, edit.second)) == wanted);
  }
}

/// Of text whose characters take one or two bytes in UTF-8.
std::string as_utf16(std::string_view text, bool big_endian) {
  std::string bytes = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned code = static_cast<unsigned char>(text[i]);
    if (code >= 0x80) code = (code & 0x1fU) << 6U | (static_cast<unsigned char>(text[++i]) & 0x3fU);
    for (const unsigned shift : {big_endian ? 8U : 0U, big_endian ? 0U : 8U})
      bytes += static_cast<char>(code >> shift);
  }
  return bytes;
}

TEST_CASE("a byte-order mark, UTF-16 and any line ending give the clean result") {
  const std::string wanted = meaning_of(clean);
  CHECK_CONTAINS(wanted,
                 "café/moyenne // à /* deux */, ]/vulkan/tree/f16-storage/constants=spec\n");
  CHECK_CONTAINS(wanted, "café/NaN/vulkan/");
  CHECK_CONTAINS(wanted, "mean f32 [2, 1] 1 2 nan inf -inf 0.5\n");
  CHECK(meaning_of("\uFEFF" + std::string(clean)) == wanted);
  CHECK(meaning_of(as_utf16(with("\n", "\r\n"), false)) == wanted);
  CHECK(meaning_of(as_utf16(clean, true)) == wanted);
  check_same({{"\n", "\r\n"}, {"\n", " // old Mac\r"}, {"\n  ", "\n\t\u00A0"}});
}

TEST_CASE("comments and trailing commas are passed over") {
  check_same({{"\n", " // a \"quote, and NaN\n"},
              {"\n", " # it's ]\n"},
              {"\"op\":", "/* one\n two */ \"op\" /**/ :"},
              {"\"op\":", R"("_comment": "why", "op":)"},
              {"0.5]}}", "0.5,],},}"},
              {"    }\n  ]\n}", "    }, // last\n  ], /* end */\n}"}});
  CHECK_THROWS_AS(load_config(with("[1]", "[,]")), UsageError);
  CHECK_THROWS_AS(load_config(with("[1]", "[1,,]")), UsageError);
}

TEST_CASE("numbers may be as Python, ONNX or a template writes them") {
  check_same({{R"("nan", "inf", "-inf")", "NaN, Infinity, -Infinity"},
              {R"("nan", "inf", "-inf")", R"("NaN", "Infinity", "-Inf")"},
              {"[2, 3]", "[2.0, 3e0]"},
              {"[2, 3]", R"(["2", "3"])"},
              {"[3]", "3"},
              {R"("version": 1)", R"("version": 1.0)"},
              {R"("seed": 7)", R"("seed": 7.0)"},
              {"[[1, 2]]", "[[1.0, 2.0]]"},
              {"0.25", R"("0.25")"},
              {"true", "1"},
              {"true", R"("True")"}});
}

TEST_CASE("keys and names may be in any case, and as other frameworks spell them") {
  check_same({{"mirror_pad", "mirrorPad"},
              {"mirror_pad", "MirrorPad"},
              {"\"mean\"", "\"ReduceMean\""},
              {"\"f32\"", "\"float32\""},
              {"\"f32\"", "\"FP32\""},
              {"\"i32\"", "\"int32\""},
              {"f16-storage", "F16_Storage"},
              {"keep_dims", "keepdims"},
              {"keep_dims", "keepDims"},
              {"keep_dims", "keepdim"},
              {"\"axis\"", "\"axes\""},
              {"reflect", "REFLECT"},
              {"log-uniform", "logUniform"},
              {"\"cases\"", "\"Cases\""},
              {"\"x\"", "\"X\""},
              {"\"backends\": [\"vulkan\"]", "\"backend\": \"Vulkan\""},
              {"\"tree\"", "\"Tree\""},
              {"constants", "Constants"},
              {"spec", "Spec"},
              {"\"abs\"", "\"atol\""},
              {"\"rel\"", "\"rtol\""},
              {"\"name\"", "\"Name\""},
              {"\"dtype\"", "\"dType\""}});
}

TEST_CASE("null leaves a key out, and sets a default aside") {
  check_same({{"\"op\":", R"("expected": null, "description": null, "op":)"}});
  CHECK(load_config(with("\"op\":", R"("precision": null, "op":)"))[0].precisions ==
        std::vector{f32_precision});
  const std::string arg_max = R"("op": "argmax", "attrs": {"axis": null},
      "inputs": {"x": {"dtype": "f32", "shape": [2, 2], "fill": 1}})";
  CHECK_CONTAINS(message_of<UsageError>([&] { load_config(config_of(arg_max)); }), "disagree");
}

TEST_CASE("a config that is written again has vkdrift's spelling") {
  const auto json = load_config(with("keep_dims", "KeepDims"))[0].document->respelled();
  CHECK(json["cases"][0]["attrs"].dump() == R"({"axis":[1],"keep_dims":true})");
  CHECK(load_config(with("mirror_pad", "MirrorPad"))[0].document->respelled()["cases"][1]["op"] ==
        "mirror_pad");
}

TEST_CASE("an op of the user's keeps a name that differs from the catalog's only in case") {
  const std::string tensor = tensor_json("f32", {2}, R"("fill": 1)");
  const auto op_of = [&](std::string_view variants) {
    return std::string(load_config(config_of(fmt::format(
        R"("op": "Exp", "inputs": {{"x": {0}}}, "expected": {0},
           "variants": [{1}{{"name": "mine", "shader": "mine.comp"}}])",
        tensor, variants)))[0]
                           .op->name);
  };
  CHECK(op_of("") == "Exp");
  CHECK(op_of(R"("vec4", )") == "exp");
}

TEST_CASE("the keys of engines and models take other frameworks' words, or name their choices") {
  const auto attention = [](std::string_view causal) {
    return config_of(fmt::format(
        R"("op": "scaled_dot_product_attention", "attrs": {{"is_causal": {1}}},
           "inputs": {{"q": {0}, "k": {0}, "v": {0}}},
           "known_failures": [{{"kinds": ["Uninitialized"], "why": "w"}}])",
        tensor_json("torch.bfloat16", {1, 1, 2, 4}, R"("fill": 1)"), causal));
  };
  const Case loaded = load_config(attention(R"("Top_Left")")).at(0);
  CHECK(loaded.op->name == "attention");
  CHECK(loaded.document->respelled()["cases"][0]["attrs"].dump() == R"({"causal":"top-left"})");
  CHECK_CONTAINS(message_of<UsageError>([&] { load_config(attention("true")); }),
                 "found true; write a string: none, top-left, bottom-right");
}

TEST_CASE("a misspelt address is refused as a tensor, unless it is a struct's number") {
  const auto mistake_in = [](std::string_view name) {
    const std::string config = config_of(fmt::format(
        R"("op": "exp", "inputs": {{"x": {}}}, "variants": [{{"name": "mine", "shader": "mine.comp",
           "params": {{"size": 4}}, "push_constants": {{"source": {{"address": "{}"}}}}}}])",
        tensor_json("f32", {2}, R"("fill": 1)"), name));
    return message_of<UsageError>([&] { load_config(config); });
  };
  CHECK_CONTAINS(mistake_in("input"), "unknown tensor 'input'");
  for (const char* name : {"X", "size", "x.count", "12"}) CHECK(mistake_in(name) == "");
}

TEST_CASE("a quoted parameter is a number in expressions, and keeps its spelling in macros") {
  Scope scope;
  scope.add(Params{{"factor", std::string("0.50")}});
  CHECK(scope.number("factor * 2") == 1);
  CHECK(scope.text("{factor}") == "0.50");
}

TEST_CASE("paths may have spaces, accents and Windows' separators") {
  TempFolder folder;
  folder.write("mes données/à côté/x y.npy", read_file("tests/fixtures/matrix-f32.npy"));
  folder.write("mes données/Été 1.JSON", R"({"cases": [{"name": "c", "op": "exp",
      "inputs": {"x": {"file": "à côté\\x y.npy"}}}]})");
  ConfigLoader loader(0, pool());
  loader.add_path(folder.path() / "mes données");
  const Case loaded = loader.finish().at(0);
  CHECK(loaded.suite == "Été 1");
  CHECK(loaded.inputs.at("x").make(0, pool()).get(1) == 2.5);
}

}  // namespace
}  // namespace vkdrift::test
