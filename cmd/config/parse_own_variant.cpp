#include "cmd/config/keys.hpp"

namespace vkdrift {

namespace {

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
    key::own_variant.check(entry_);
    own_.name = key::own_name(entry_);
    own_.place = entry_.path();
    own_.sweep = source_.sweep;
    for (const auto* tensors : {&source_.inputs, &source_.expected}) {
      for (const auto& [name, tensor] : *tensors) {
        if (tensor.may_widen) own_.may_widen.insert(name);
      }
    }
    own_.precisions = key::precision(entry_);
    if (const auto scratch = key::scratch(entry_)) parse_scratch(*scratch);
    const std::optional<Node> passes = key::passes(entry_);
    for (const Node& pass : passes ? passes->one_or_more() : std::vector{entry_}) {
      if (passes) key::pass.check(pass);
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
      key::buffer.check(buffer);
      OwnScratch scratch{.place = buffer.path(), .shape = key::scratch_shape(buffer)};
      if (buffer.find(key::dtype)) scratch.dtype = key::dtype(buffer);
      own_.scratch[name] = std::move(scratch);
    }
  }

  [[nodiscard]] OwnBinding parse_binding(const Node& node) const {
    OwnBinding binding{.place = node.path()};
    if (node.is_null()) return binding;
    const Names names = tensor_names();
    binding.tensor = (node.is_object() ? key::bound_tensor.in(node) : node).pick("tensor", names);
    if (!node.is_object()) return binding;
    key::binding.check(node);
    if (node.find(key::dtype)) binding.dtype = key::dtype(node);
    if (key::layout(node) == "packed") binding.layout = Layout::blocks_of_2x2();
    if (const auto init = node.find(key::init)) {
      if (source_.inputs.contains(binding.tensor))
        init->fail("an input has its values already; remove the key");
      binding.init = key::init(node);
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
    const auto setting = [&](const auto& key) { return key(node.find(key) ? node : entry_); };
    const std::optional<Node> shader = setting(key::shader);
    OwnPass pass{.place = node.path(),
                 .shader = files_.path_in(shader ? *shader : key::shader.in(node))};
    pass.defines = setting(key::defines);
    if (!pass.defines.empty() && pass.shader.extension() == ".spv")
      node.fail(R"(SPIR-V has no macros; use "spec_constants" in place of "defines")");
    pass.spec_constants = setting(key::spec_constants);
    pass.bindings = parse_bindings(setting(key::bindings), pass.place);
    if (const auto folders = setting(key::include_dirs)) {
      for (const Node& folder : folders->one_or_more())
        pass.include_folders.push_back(files_.path_in(folder));
    }
    for (const auto& arguments : {setting(key::push_constants), setting(key::uniforms)}) {
      if (arguments) parse_arguments(*arguments, "", pass.arguments);
    }
    parse_extents(key::dispatch(node) || key::invocations(node) ? node : entry_, pass);
    return pass;
  }

  static void parse_extents(const Node& node, OwnPass& pass) {
    pass.counts_invocations = key::invocations(node).has_value();
    if (pass.counts_invocations && key::dispatch(node))
      node.fail(R"(it has "dispatch" and "invocations"; keep one)");
    if (const auto extents = (pass.counts_invocations ? key::invocations : key::dispatch)(node)) {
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

Expression parse_expression(const Node& node) {
  if (node.is_string()) return {node.string(), node.path()};
  if (node.is_bool()) return {node.boolean() ? "1" : "0", node.path()};
  std::ignore = node.number();
  return {node.dump(), node.path()};
}

Expressions parse_expressions(const Node& node) {
  if (!node.is_list()) return {parse_expression(node)};
  Expressions all;
  for (const Node& item : node.list()) {
    const Expressions own = parse_expressions(item);
    append(all, own);
  }
  return all;
}

std::map<std::string, Expression> parse_named_expressions(const Node& node) {
  std::map<std::string, Expression> expressions;
  for (const auto& [name, value] : node.members()) expressions[name] = parse_expression(value);
  return expressions;
}

bool is_own_variant(const Node& entry) {
  return entry.is_object() && (key::shader(entry) || key::passes(entry));
}

OwnDescription parse_own_variant(const Node& entry, const Case& source, const UserFiles& files) {
  return OwnParser(entry, source, files).parse();
}

}  // namespace vkdrift
