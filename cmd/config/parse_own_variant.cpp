#include <charconv>
#include <sstream>

#include "cmd/config/keys.hpp"
#include "kernels/own/scope.hpp"
#include "kernels/platform/text.hpp"

namespace vkdrift {

namespace {

/// Of {"bits": "0x7fc00001"}, or a list of such. Nothing for a struct with a member of that name.
std::vector<std::uint64_t> bits_in(const Node& node) {
  const std::optional<Node> given =
      node.is_object() && node.members().size() == 1 ? node.find("bits") : std::nullopt;
  std::vector<std::uint64_t> all;
  for (const Node& item : given ? given->as_list() : std::vector<Node>()) {
    const std::string text = item.is_string() ? item.string() : "";
    if (!text.starts_with("0x")) return {};
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data() + 2, end, all.emplace_back(), 16) !=
        std::from_chars_result{end})
      item.fail("these are not up to 16 hexadecimal digits; correct them");
  }
  return all;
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
  [[nodiscard]] Names names_of_inputs() const {
    Names names = names_of(source_.input_order);
    for (const InputSpec& input : source_.op->inputs) {
      if (source_.inputs.contains(input.name) && !source_.chain) names.push_back(input.name);
    }
    return names;
  }

  /// The op's inputs and outputs in order, and the scratch buffers so far.
  [[nodiscard]] Names tensor_names() const {
    Names names = names_of_inputs();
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
      if (const auto dtype = buffer.find(key::dtype)) scratch.dtype = parse_written_dtype(*dtype);
      own_.scratch[name] = std::move(scratch);
    }
  }

  [[nodiscard]] Pack parse_pack(const Node& node, const std::string& tensor) const {
    key::pack.check(node);
    const Output* output = find_named(source_.problem.outputs, tensor);
    std::size_t axes = output != nullptr ? output->type.shape.size() : 0;
    if (source_.inputs.contains(tensor)) axes = source_.inputs.at(tensor).type.shape.size();
    if (own_.scratch.contains(tensor)) axes = scratch_rank(own_.scratch.at(tensor));
    // A scalar packs as a vector of one.
    const auto rank = static_cast<std::int64_t>(std::max<std::size_t>(axes, 1));
    const std::int64_t axis = key::packed_axis.in(node).integer(-rank, rank - 1);
    return {static_cast<std::size_t>(axis < 0 ? -1 - axis : rank - 1 - axis),
            static_cast<std::size_t>(key::lanes.in(node).integer(1, 1 << 16))};
  }

  /// One of its expressions may be a whole shape.
  [[nodiscard]] std::size_t scratch_rank(const OwnScratch& scratch) const {
    Scope scope;
    scope.add(source_.problem);
    std::size_t rank = 0;
    for (const Expression& extent : scratch.shape) rank += scope.length_of(extent.text);
    return rank;
  }

  /// No expression, so as an address it is a tensor's name that is misspelt.
  [[nodiscard]] bool is_unknown_word(const std::string& text) const {
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    const std::optional<Node> params = key::params(entry_);
    return std::ranges::all_of(text, is_letter) && !text.starts_with('_') && !decimal_in(text) &&
           !source_.sweep.contains(text) && !(params && params->has(text));
  }

  /// A struct may have a member of that name, whose value is no tensor.
  [[nodiscard]] bool is_address(const Node& node) const {
    const std::optional<Node> target =
        node.is_object() && node.members().size() == 1 ? node.find("address") : std::nullopt;
    return target && (target->is_object()
                          ? target->has(key::bound_tensor)
                          : target->is_string() && (contains(tensor_names(), target->string()) ||
                                                    is_unknown_word(target->string())));
  }

  /// A nested object is a struct, or a block by its name.
  void parse_arguments(const Node& node, const std::string& prefix, std::string_view wildcard,
                       OwnPass& pass) const {
    for (const auto& [name, value] : node.members()) {
      const bool has_addresses =
          is_address(value.is_list() && value.size() > 0 ? value.item(0) : value);
      std::vector<std::uint64_t> bits = bits_in(value);
      if (value.is_object() && !has_addresses && bits.empty()) {
        parse_arguments(value, prefix + name + ".", wildcard, pass);
        continue;
      }
      const auto [entry, is_new] = pass.arguments.try_emplace(
          prefix.empty() && name == "*" ? fmt::format("{}.*", wildcard) : prefix + name);
      if (!is_new) value.fail("it is given twice; put each inside an object named after its block");
      if (!has_addresses && bits.empty()) entry->second.numbers = parse_expressions(value);
      entry->second.bits = std::move(bits);
      for (const Node& item : has_addresses ? value.as_list() : std::vector<Node>())
        entry->second.addresses.push_back(parse_binding(item.require("address", "a tensor")));
    }
  }

  [[nodiscard]] OwnBinding parse_binding(const Node& node) const {
    OwnBinding binding{.place = node.path()};
    if (node.is_null()) return binding;
    const Names names = tensor_names();
    binding.tensor = (node.is_object() ? key::bound_tensor.in(node) : node).pick("tensor", names);
    if (!node.is_object()) return binding;
    key::binding.check(node);
    if (const auto dtype = node.find(key::dtype))
      binding.dtype = source_.inputs.contains(binding.tensor) ? parse_dtype(*dtype)
                                                              : parse_written_dtype(*dtype);
    binding.has_blocks = key::layout(node) == "packed";
    if (const auto packs = key::packs(node))
      binding.packs = transformed(
          packs->one_or_more(), [&](const Node& pack) { return parse_pack(pack, binding.tensor); });
    binding.strides = key::strides(node);
    if (node.find(key::offset)) binding.offset = key::offset(node);
    if (const auto padding = key::padding(node))
      binding.padding =
          padding->is_string() ? parse_element(*padding, DType::f32) : padding->number();
    if (binding.has_blocks &&
        (!binding.packs.empty() || !binding.strides.empty() || binding.offset))
      node.fail(
          R"("layout": "packed" is a whole layout; remove it, or "pack", "strides" and "offset")");
    if (const auto init = node.find(key::init)) {
      if (source_.inputs.contains(binding.tensor))
        init->fail("an input has its values already; remove the key");
      binding.init = key::init(node);
    }
    if (const auto prior = key::prior(node)) {
      if (source_.inputs.contains(binding.tensor) || binding.init)
        prior->fail("the tensor has its values already; remove the key");
      binding.prior = prior->pick("input", names_of_inputs());
    }
    binding.window = key::window(node);
    return binding;
  }

  [[nodiscard]] OwnBindings parse_descriptors(const Node& node) const {
    return transformed(node.one_or_more(), [this](const Node& one) { return parse_binding(one); });
  }

  [[nodiscard]] auto parse_placed_bindings(const Node& node) const {
    std::map<std::array<std::uint32_t, 2>, OwnBindings> bindings;
    for (const auto& [name, value] : node.members()) {
      std::istringstream words(name.find('.') == std::string::npos ? "0." + name : name);
      std::array<std::uint32_t, 2> place{};
      char dot = 0;
      if (!(words >> place[0] >> dot >> place[1]) || dot != '.' || !words.eof())
        value.fail(
            R"(this is no place; write a binding's number, or "1.2" for binding 2 of set 1)");
      if (!bindings.emplace(place, parse_descriptors(value)).second)
        value.fail("this binding is given twice; remove one");
    }
    return bindings;
  }

  [[nodiscard]] std::vector<OwnBindings> parse_bindings(const std::optional<Node>& list,
                                                        const std::string& place) const {
    if (list)
      return transformed(list->list(), [this](const Node& one) { return parse_descriptors(one); });
    std::vector<OwnBindings> bindings;
    for (const std::string_view name : tensor_names()) {
      bindings.push_back({{.place = place + ".bindings", .tensor = std::string(name)}});
      if (name == source_.op->outputs.back().name) break;
    }
    return bindings;
  }

  [[nodiscard]] OwnPass parse_pass(const Node& node) const {
    const auto setting = [&](const auto& key) { return key(node.find(key) ? node : entry_); };
    const std::optional<Node> shader = setting(key::shader);
    OwnPass pass{.place = node.path(),
                 .shader = files_.path_in(shader ? *shader : key::shader.in(node))};
    if (const auto preamble = setting(key::preamble)) pass.preamble = files_.path_in(*preamble);
    pass.defines = setting(key::defines);
    if ((!pass.defines.empty() || !pass.preamble.empty()) && pass.shader.extension() == ".spv")
      node.fail(R"(SPIR-V has no macros; use "spec_constants" in place of "defines")");
    pass.spec_constants = setting(key::spec_constants);
    if (const std::optional<Node> bindings = setting(key::bindings);
        bindings && bindings->is_object()) {
      pass.placed_bindings = parse_placed_bindings(*bindings);
    } else {
      pass.bindings = parse_bindings(bindings, pass.place);
    }
    if (const auto folders = setting(key::include_dirs)) {
      for (const Node& folder : folders->one_or_more())
        pass.include_folders.push_back(files_.path_in(folder));
    }
    for (const auto* key : {&key::push_constants, &key::uniforms}) {
      if (const auto arguments = setting(*key)) parse_arguments(*arguments, "", key->name, pass);
    }
    pass.entry_point = setting(key::entry_point);
    if (const std::string_view environment = setting(key::target_env); !environment.empty())
      pass.vulkan_minor_version = environment.back() - '0';
    if (const Expression size = setting(key::subgroup_size); !size.text.empty())
      pass.subgroup_size = size;
    pass.robustness = setting(key::robust_buffers);
    pass.has_robust_images = setting(key::robust_images);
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
