#include "cmd/config/parse_own_variant.hpp"

#include "cmd/config/parse_names.hpp"
#include "cmd/config/parse_tensor.hpp"

namespace vkdrift {

namespace {

Names pass_keys() {
  return {"shader",         "include_dirs", "defines",  "spec_constants", "bindings",
          "push_constants", "uniforms",     "dispatch", "invocations"};
}

Expression parse_expression(const Node& node) {
  if (node.is_string()) return {node.string(), node.path()};
  if (node.is_bool()) return {node.boolean() ? "1" : "0", node.path()};
  std::ignore = node.number();
  return {node.dump(), node.path()};
}

/// Nested lists are flattened.
Expressions parse_expressions(const Node& node) {
  if (!node.is_list()) return {parse_expression(node)};
  Expressions all;
  for (const Node& item : node.list()) {
    const Expressions own = parse_expressions(item);
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

/// A nested object is a struct, or a block by its name.
void parse_arguments(const Node& node, const std::string& prefix,
                     std::map<std::string, Expressions>& arguments) {
  for (const auto& [name, value] : node.members()) {
    if (value.is_object()) {
      parse_arguments(value, prefix + name + ".", arguments);
    } else if (!arguments.emplace(prefix + name, parse_expressions(value)).second) {
      value.fail("it is given twice; put each inside an object named after its block");
    }
  }
}

class OwnParser {
 public:
  OwnParser(const Node& entry, const Case& source, const UserFiles& files)
      : entry_(entry), source_(source), files_(files) {}

  OwnDescription parse() {
    Names keys{"name", "description", "params", "where", "precision", "scratch", "passes"};
    for (const std::string_view key : pass_keys()) keys.push_back(key);
    entry_.allow_only(keys);
    own_.name = parse_name(entry_.require("name", "for the rows' ids"));
    own_.place = entry_.path();
    own_.sweep = source_.sweep;
    for (const auto* tensors : {&source_.inputs, &source_.expected}) {
      for (const auto& [name, tensor] : *tensors) {
        if (tensor.may_widen) own_.may_widen.insert(name);
      }
    }
    if (const auto names = entry_.find("precision"))
      own_.precisions = parse_choices(*names, "precision", all_precisions);
    if (const auto scratch = entry_.find("scratch")) parse_scratch(*scratch);
    const std::optional<Node> passes = entry_.find("passes");
    for (const Node& pass : passes ? passes->one_or_more() : std::vector{entry_}) {
      if (passes) pass.allow_only(pass_keys());
      own_.passes.push_back(parse_pass(pass));
    }
    return std::move(own_);
  }

 private:
  /// The op's inputs and outputs in order, and the scratch buffers so far.
  [[nodiscard]] Names tensor_names() const {
    Names names;
    for (const InputSpec& input : source_.op->inputs) {
      if (source_.inputs.contains(input.name)) names.push_back(input.name);
    }
    for (const OutputSpec& output : source_.op->outputs) names.emplace_back(output.name);
    for (const auto& scratch : own_.scratch) names.emplace_back(scratch.first);
    return names;
  }

  void parse_scratch(const Node& node) {
    for (const auto& [name, buffer] : node.members()) {
      if (find_named(source_.op->outputs, name) != nullptr || source_.inputs.contains(name))
        buffer.fail("a tensor of the op has this name; rename it");
      buffer.allow_only({"dtype", "shape"});
      OwnScratch scratch{.place = buffer.path(),
                         .shape = parse_expressions(buffer.require("shape", "a list"))};
      if (const auto dtype = buffer.find("dtype")) scratch.dtype = parse_dtype(*dtype);
      own_.scratch[name] = std::move(scratch);
    }
  }

  [[nodiscard]] OwnBinding parse_binding(const Node& node) const {
    OwnBinding binding{.place = node.path()};
    if (node.is_null()) return binding;
    const Names names = tensor_names();
    binding.tensor =
        (node.is_object() ? node.require("tensor", "its name") : node).pick("tensor", names);
    if (!node.is_object()) return binding;
    node.allow_only({"tensor", "dtype", "layout", "init"});
    if (const auto dtype = node.find("dtype")) binding.dtype = parse_dtype(*dtype);
    const std::optional<Node> layout = node.find("layout");
    if (layout && layout->choice("layout", {"dense", "packed"}) == 1)
      binding.layout = Layout::blocks_of_2x2();
    if (const auto init = node.find("init")) {
      if (source_.inputs.contains(binding.tensor))
        init->fail("an input has its values already; remove the key");
      binding.init = parse_expression(*init);
    }
    return binding;
  }

  [[nodiscard]] std::vector<OwnBinding> parse_bindings(const std::optional<Node>& list,
                                                       const std::string& place) const {
    std::vector<OwnBinding> bindings;
    if (list) {
      for (const Node& binding : list->list()) bindings.push_back(parse_binding(binding));
      return bindings;
    }
    for (const std::string_view name : tensor_names()) {
      bindings.push_back({.place = place + ".bindings", .tensor = std::string(name)});
      if (name == source_.op->outputs.back().name) break;
    }
    return bindings;
  }

  [[nodiscard]] OwnPass parse_pass(const Node& node) const {
    const auto setting = [&](const std::string& key) {
      return node.find(key) ? node.find(key) : entry_.find(key);
    };
    const auto named = [&](const std::string& key) {
      std::map<std::string, Expression> expressions;
      if (const auto object = setting(key)) {
        for (const auto& [name, value] : object->members())
          expressions[name] = parse_expression(value);
      }
      return expressions;
    };
    const std::optional<Node> shader = setting("shader");
    OwnPass pass{
        .place = node.path(),
        .shader = files_.path_in(shader ? *shader : node.require("shader", "a GLSL or .spv file"))};
    pass.defines = named("defines");
    if (!pass.defines.empty() && pass.shader.extension() == ".spv")
      node.fail(R"(SPIR-V has no macros; use "spec_constants" in place of "defines")");
    pass.spec_constants = named("spec_constants");
    pass.bindings = parse_bindings(setting("bindings"), pass.place);
    if (const auto folders = setting("include_dirs")) {
      for (const Node& folder : folders->one_or_more())
        pass.include_folders.push_back(files_.path_in(folder));
    }
    for (const char* key : {"push_constants", "uniforms"}) {
      if (const auto arguments = setting(key)) parse_arguments(*arguments, "", pass.arguments);
    }
    parse_extents(node.find("dispatch") || node.find("invocations") ? node : entry_, pass);
    return pass;
  }

  static void parse_extents(const Node& node, OwnPass& pass) {
    pass.counts_invocations = node.find("invocations").has_value();
    if (pass.counts_invocations && node.find("dispatch"))
      node.fail(R"(it has "dispatch" and "invocations"; keep one)");
    if (const auto extents = node.find(pass.counts_invocations ? "invocations" : "dispatch")) {
      for (const Node& extent : extents->one_or_more())
        pass.extents.push_back(parse_expression(extent));
    }
  }

  const Node& entry_;
  const Case& source_;
  const UserFiles& files_;
  OwnDescription own_;
};

}  // namespace

bool is_own_variant(const Node& entry) {
  return entry.is_object() && (entry.find("shader") || entry.find("passes"));
}

OwnDescription parse_own_variant(const Node& entry, const Case& source, const UserFiles& files) {
  return OwnParser(entry, source, files).parse();
}

}  // namespace vkdrift
