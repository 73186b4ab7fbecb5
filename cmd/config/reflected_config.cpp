#include "cmd/config/reflected_config.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cmd/config/limits.hpp"
#include "cmd/config/loader.hpp"
#include "cmd/config/tuned_config.hpp"
#include "cmd/outcome.hpp"
#include "cmd/text/names.hpp"
#include "kernels/own/form.hpp"
#include "kernels/shader/instructions.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/uses.hpp"

namespace vkdrift {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t guessed_count = 1024;

/// Whether it takes a power, a logarithm or a root, which negative inputs would leave undefined.
bool wants_positive_inputs(const Spirv& spirv) {
  // In GLSL.std.450: Pow, Log, Log2, Sqrt and InverseSqrt.
  constexpr std::array functions{26U, 28U, 30U, 31U, 32U};
  for (std::size_t at = spirv_header_words; at < spirv.size();
       at += spirv[at] >> spv::WordCountShift) {
    if ((spirv[at] & spv::OpCodeMask) == spv::OpExtInst && contains(functions, spirv[at + 4]))
      return true;
  }
  return false;
}

/// A workgroup that is left to the host has one invocation, and would hide every race within it.
std::map<std::string, double> guess_workgroup_size(const Spirv& spirv) {
  constexpr std::size_t usual = 64;
  if (reflect(spirv, {}).workgroup_size[0] != 1) return {};
  for (const SpecConstant& constant : spec_constants_in(spirv, "")) {
    if (constant.bits != 1 || constant.number.kind == NumberKind::boolean) continue;
    std::map<std::string, double> guess{{std::to_string(constant.id), usual}};
    if (reflect(spirv, guess).workgroup_size[0] == usual) return guess;
  }
  return {};
}

Shape image_extents(ImageKind kind) {
  return std::array<Shape, 3>{{{guessed_count}, {32, 32}, {8, 8, 16}}}.at(coordinates_of(kind) - 1);
}

TensorType image_type(const Resource& image) {
  const std::string& scalar = image.scalars[0];
  std::string channel = scalar == "uint" ? "32ui" : (scalar == "int" ? "32i" : "32f");
  if (image.format) channel = image.format->channel;
  // Normalised channels hold integers.
  if (channel.ends_with("_snorm")) channel = channel.substr(0, channel.find('_')) + "i";
  if (std::isdigit(channel.back()) != 0) channel += "ui";
  const auto format = std::ranges::find_if(all_formats, [&](const Format& one) {
    return one.channel == channel && is_float(one.dtype) == channel.ends_with('f');
  });
  Shape shape = image_extents(image.image);
  shape.push_back(image.format ? image.format->channels : 4);
  return {format == all_formats.end() ? DType::f32 : format->dtype, shape};
}

DType declared_dtype(const Resource& buffer, DType otherwise) {
  const auto found = std::ranges::find_if(
      all_formats, [&](const Format& format) { return format.glsl[0] == buffer.scalars[0]; });
  return found == all_formats.end() ? otherwise : found->dtype;
}

TensorType buffer_type(const Resource& buffer, const Use& use) {
  const DType dtype = use.is_read || use.is_written ? use.dtype : declared_dtype(buffer, use.dtype);
  const std::size_t bytes =
      std::max(buffer.header + guessed_count * buffer.stride, buffer.least_size);
  const std::size_t count = ceil_div(bytes, size_of(dtype));
  const bool has_lanes = count > guessed_count && bytes == guessed_count * buffer.stride;
  return {dtype, has_lanes ? Shape{guessed_count, count / guessed_count} : Shape{count}};
}

Json guess_numbers(const Member& member) {
  // The rest of a long array is filled with zeros.
  constexpr std::size_t longest_list = 16;
  const bool is_count = member.number.kind != NumberKind::real && member.number.size > 1;
  const Json number = is_count ? guessed_count : 1;
  return member.offsets.size() == 1 ? number
                                    : Json(std::min(member.offsets.size(), longest_list), number);
}

class CallGuesser {
 public:
  explicit CallGuesser(const Spirv& spirv)
      : constants_(guess_workgroup_size(spirv)),
        interface_(reflect(spirv, constants_)),
        uses_(uses_of(ungrouped(spirv), interface_.entry_point)),
        is_positive_(wants_positive_inputs(spirv)) {}

  /// Adds the tensors to `target`, and the call to `variant`.
  void fill(Json& target, Json& variant) {
    for (const auto& [id, value] : constants_) variant["spec_constants"][id] = std::lround(value);
    variant["bindings"] = Json::object();
    for (const Resource& resource : interface_.resources)
      add_binding(resource, variant["bindings"]);
    for (const Member& member : interface_.push_constants.members)
      variant["push_constants"][member.name] = argument_for(member);
    const bool has_several_blocks =
        interface_.uniform_blocks.size() + (variant.contains("push_constants") ? 1 : 0) > 1;
    for (const ArgumentBlock& block : interface_.uniform_blocks) {
      Json& members = has_several_blocks ? variant["uniforms"][block.name] : variant["uniforms"];
      for (const Member& member : block.members) members[member.name] = argument_for(member);
    }
    add_extents(variant);
    if (outputs_.empty())
      throw ShaderError("it stores to no buffer or image, so nothing can be judged");
    target["inputs"] = inputs_;
    target["outputs"] = outputs_;
  }

 private:
  void add_binding(const Resource& resource, Json& bindings) {
    const auto found = uses_.descriptors.find({resource.set, resource.number});
    const Use use = found == uses_.descriptors.end() ? Use() : found->second;
    if (!use.is_written && !resource.readable) return;
    Json& place = bindings[(resource.set == 0 ? "" : fmt::format("{}.", resource.set)) +
                           std::to_string(resource.number)];
    for (std::uint32_t i = 0; i < std::max(resource.count, 1U); ++i)
      place.push_back(bind(resource.name, resource, use));
    if (resource.count == 1) place = Json(place[0]);
  }

  Json argument_for(const Member& member) {
    if (!member.target) return guess_numbers(member);
    Use use = uses_.addresses.value_or(Use());
    use.is_written = use.is_written && member.target->writable;
    // One use stands for all addresses, so only the declaration tells their types apart.
    use.dtype = declared_dtype(*member.target, use.dtype);
    Json addresses = Json::array();
    while (addresses.size() < member.offsets.size())
      addresses.push_back({{"address", bind(member.name, *member.target, use)}});
    return addresses.size() == 1 ? addresses[0] : addresses;
  }

  /// An output starts with values, since the shader may read them or write only some.
  Json bind(const std::string& declared_name, const Resource& resource, const Use& use) {
    const TensorType type =
        resource.holds_texels() ? image_type(resource) : buffer_type(resource, use);
    const Json described{{"dtype", name_of(type.dtype)}, {"shape", type.shape}};
    const std::string name = unused_name(declared_name);
    Json binding{{"tensor", name}};
    std::string input = name;
    if (use.is_written) {
      outputs_[name] = described;
      binding["prior"] = input = unused_name(name + "_before");
      if (resource.holds_texels()) written_image_ = resource.image;
    }
    inputs_[input] = described;
    inputs_[input]["random"] =
        is_float(type.dtype) ? Json{{"low", is_positive_ ? Json(0.125) : Json(-1)}, {"high", 1}}
                             : Json{{"low", 1}, {"high", 100}};
    if (!resource.holds_texels() && !takes_whole(resource, type, interface_.has_atomics))
      binding["bytes"] = {0, type.byte_size()};
    return binding.size() == 1 ? Json(name) : binding;
  }

  std::string unused_name(std::string wanted) {
    std::ranges::replace_if(wanted, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    if (wanted.empty() || std::isalpha(wanted[0]) == 0) wanted.insert(0, "tensor");
    std::string name = wanted;
    for (std::size_t number = 2; !names_.insert(folded(name)).second; ++number)
      name = wanted + std::to_string(number);
    return name;
  }

  void add_extents(Json& variant) const {
    const auto& size = interface_.workgroup_size;
    if (written_image_) {
      const Shape extents = image_extents(*written_image_);
      variant["invocations"] = Shape(extents.rbegin(), extents.rend());
    } else if (size[1] * size[2] == 1) {
      variant["invocations"] = Json::array({guessed_count});
    } else {
      variant["dispatch"] = {ceil_div(guessed_count, size[0] * size[1] * size[2]), 1, 1};
    }
  }

  std::map<std::string, double> constants_;
  ShaderInterface interface_;
  ShaderUses uses_;
  bool is_positive_;
  Json inputs_ = Json::object();
  Json outputs_ = Json::object();
  std::set<std::string> names_{"output", "attrs", "workgroup"};
  std::optional<ImageKind> written_image_;
};

void check_loads(const std::string& text, const std::filesystem::path& config) {
  ThreadPool pool(1);
  ConfigLoader loader(0, pool);
  loader.add_text(text, config);
  const Case loaded = loader.finish().at(0);
  std::ignore = loaded.variants.at(0).variant->plan({loaded.problem, f32_precision, {}, {}});
}

}  // namespace

std::string reflected_config(const std::filesystem::path& shader, const Defines& defines,
                             const std::filesystem::path& config) {
  namespace fs = std::filesystem;
  Spirv spirv;
  try {
    spirv = load_shader({.file = shader, .defines = defines});
  } catch (const ShaderError& error) {
    const bool lacks_name = std::string_view(error.what()).find("undeclared") != std::string::npos;
    throw UsageError(
        fmt::format("{}{}", error.what(),
                    lacks_name ? "\nIf the host defines it, add --define NAME=VALUE." : ""));
  }
  try {
    // The shader's own name stays, even if it is a link.
    const fs::path folder =
        fs::proximate(fs::absolute(shader).parent_path(), fs::absolute(config).parent_path());
    Json variant{{"name", "mine"},
                 {"shader", (folder / shader.filename()).lexically_normal().generic_string()},
                 {"precision", "f32"}};
    if (!defines.empty()) variant["defines"] = defines;
    Json only{{"name", "guessed"}, {"op", "dispatch"}, {"reference", "exact"}};
    CallGuesser(spirv).fill(only, variant);
    only["variants"] = Json::array({variant});
    std::string text =
        format_config({{"version", config_version},
                       {"description",
                        "Guessed by `vkdrift init`. Set the shapes, constants and invocations as "
                        "your host does."},
                       {"cases", Json::array({only})}});
    check_loads(text, config);
    return text;
  } catch (const Json::type_error&) {
    throw UsageError(shader.string() +
                     ": a config cannot hold a name that is not UTF-8; rename it");
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("{}: {}", shader.string(), error.what()));
  }
}

}  // namespace vkdrift
