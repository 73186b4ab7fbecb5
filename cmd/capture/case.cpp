#include "cmd/capture/case.hpp"

#include <fmt/core.h>

#include <cstring>

#include "cmd/config/loader.hpp"
#include "kernels/own/form.hpp"
#include "kernels/shader/uses.hpp"

namespace vkdrift::capture {
namespace {

Json one_or_all(const Json& list) { return list.size() == 1 ? list[0] : list; }

/// As a config writes it; null where that would change its bits.
Json number_from(std::uint64_t bits, NumberType type) {
  if (type.kind == NumberKind::boolean) return bits != 0;
  const double value = decode_number(bits, type);
  if (std::isnan(value)) return encode_number(NAN, type) == bits ? Json("nan") : Json();
  if (std::isinf(value)) return fmt::format("{}", value);
  if (type.kind != NumberKind::real)
    return std::abs(value) < 0x1p53 ? Json(static_cast<std::int64_t>(value)) : Json();
  return type.size == 8
             ? value
             : std::strtod(fmt::format("{}", static_cast<float>(value)).c_str(), nullptr);
}

Json spec_constants_of(const Record& record, const std::vector<SpecConstant>& declared) {
  Json constants = Json::object();
  for (const SpecConstant& constant : declared) {
    if (!record.spec_constants.contains(constant.id)) continue;
    const Json& number = constants[std::to_string(constant.id)] =
        number_from(record.spec_constants.at(constant.id), constant.number);
    if (number.is_null())
      throw std::runtime_error(
          fmt::format("no number stands for its specialisation constant {}", constant.id));
  }
  return constants;
}

Shape shape_of(const Contents& contents) {
  if (!contents.is_image()) return {contents.size / size_of(contents.dtype)};
  const Image& image = contents.image;
  Shape shape{image.depth, image.height, image.width, image.format.channels};
  shape.erase(shape.begin(),
              shape.end() - 1 - static_cast<std::ptrdiff_t>(coordinates_of(image.kind)));
  return shape;
}

/// Gives each place of a record its tensor, and the case the tensors that are bound.
class Binder {
 public:
  Binder(const Record& record, const ShaderInterface& interface, bool follows_addresses,
         Json& target)
      : record_(record),
        interface_(interface),
        follows_addresses_(follows_addresses),
        case_(target),
        names_(record.contents.size()) {}

  Json bindings() {
    Json all = Json::object();
    for (const Resource& resource : interface_.bindings()) {
      Json list = Json::array();
      for (const Place& place : record_.places) {
        const bool is_declared = resource.count == 0 || place.index < resource.count;
        if (!place.is_address && place.set == resource.set && place.number == resource.number &&
            is_declared)
          list[place.index] = bind(place, resource);
      }
      if (list.empty()) continue;
      while (list.size() < resource.count) list.push_back(nullptr);
      all[(resource.set == 0 ? "" : fmt::format("{}.", resource.set)) +
          std::to_string(resource.number)] = one_or_all(list);
    }
    return all;
  }

  Json push_constants() {
    Json all = Json::object();
    for (const Member& member : interface_.push_constants.members) {
      const Json addresses = addresses_in(member);
      all[member.name] = addresses.empty() ? numbers_in(member) : one_or_all(addresses);
    }
    return all;
  }

 private:
  Json numbers_in(const Member& member) {
    Json numbers = Json::array();
    Json patterns = Json::array();
    for (const std::size_t offset : member.offsets) {
      std::uint64_t bits = 0;
      if (offset + member.number.size <= record_.push_constants.size())
        std::memcpy(&bits, &record_.push_constants[offset], member.number.size);
      if (member.target && bits != 0 && follows_addresses_)
        throw std::runtime_error(fmt::format("its address '{}' is in no buffer", member.name));
      numbers.push_back(number_from(bits, member.number));
      patterns.push_back(fmt::format("{:#x}", bits));
    }
    return contains(numbers, nullptr) ? Json{{"bits", one_or_all(patterns)}} : one_or_all(numbers);
  }

  Json addresses_in(const Member& member) {
    Json addresses = Json::array();
    const std::size_t step = 8 / member.number.size;
    for (const Place& place : record_.places) {
      if (!place.is_address || !contains(member.offsets, place.number)) continue;
      const std::size_t next = addresses.size() * step;
      if (next + step > member.offsets.size() || member.offsets[next] != place.number)
        throw std::runtime_error(
            fmt::format("its constant '{}' mixes addresses and numbers", member.name));
      addresses.push_back(
          {{"address", bind(place, member.target.value_or(Resource{.scalars = {"uint"}}))}});
    }
    return addresses;
  }

  /// The layer takes all addresses for written if one is, since it does not know their types.
  [[nodiscard]] bool is_output(const Place& place, const Resource& resource) const {
    const bool is_alone = std::ranges::count(record_.places, place.contents, &Place::contents) == 1;
    return is_alone && !resource.writable
               ? false
               : record_.contents[place.contents].is_written || !resource.readable;
  }

  Json bind(const Place& place, const Resource& resource) {
    const Contents& contents = record_.contents.at(place.contents);
    const TensorType type{contents.dtype, shape_of(contents)};
    std::string& name = names_[place.contents];
    Json binding{{"tensor", name}};
    if (name.empty()) {
      const auto stored = [&](const std::string& file) {
        return Json{{"dtype", name_of(type.dtype)}, {"shape", type.shape}, {"file", file}};
      };
      const bool is_written = is_output(place, resource);
      binding["tensor"] = name = fmt::format(
          "{}{}{}{}", is_written ? "out" : "in",
          place.is_address ? "_at_" : (place.set == 0 ? "" : fmt::format("{}_", place.set)),
          place.number, resource.count == 1 ? "" : fmt::format("_item{}", place.index));
      case_["inputs"][is_written ? name + "_before" : name] = stored(contents.before);
      if (is_written) {
        binding["prior"] = name + "_before";
        case_["outputs"][name] = {{"dtype", name_of(type.dtype)}, {"shape", type.shape}};
        case_["captured"]["outputs"][name] =
            stored(contents.is_written ? contents.after : contents.before);
      }
    }
    if (!contents.is_image() && (place.size - place.pointed_at != contents.size ||
                                 !takes_whole(resource, type, interface_.has_atomics)))
      binding["bytes"] = {place.offset + place.pointed_at, place.size - place.pointed_at};
    return binding.size() == 1 ? Json(name) : binding;
  }

  const Record& record_;
  const ShaderInterface& interface_;
  bool follows_addresses_;
  Json& case_;
  std::vector<std::string> names_;  ///< by contents
};

bool follows_addresses(const Spirv& spirv, const Record& record, const ShaderInterface& interface) {
  const auto is_pointer = [](const Member& member) { return member.target.has_value(); };
  return std::ranges::any_of(interface.push_constants.members, is_pointer) &&
         uses_of(spirv, record.entry_point).addresses;
}

Json variant_of(const Record& record, const Spirv& spirv, Json& target) {
  const Json constants = spec_constants_of(record, spec_constants_in(spirv, record.entry_point));
  std::map<std::string, double> values;
  for (const auto& [id, value] : constants.items())
    values[id] = value.is_string()
                     ? std::stod(value.get<std::string>())
                     : (value.is_boolean() ? (value == true ? 1 : 0) : value.get<double>());
  const ShaderInterface interface = reflect(spirv, values, record.entry_point);
  Binder binder(record, interface, follows_addresses(spirv, record, interface), target);
  Json variant{{"name", Captured::variant_name}, {"shader", record.shader}, {"precision", "f32"}};
  if (record.entry_point != "main") variant["entry_point"] = record.entry_point;
  // A config can require a size only with full subgroups.
  if (record.subgroup_size != 0 && interface.workgroup_size[0] % record.subgroup_size == 0)
    variant["subgroup_size"] = record.subgroup_size;
  if (record.robustness != Robustness::none)
    variant["robust_buffers"] = record.robustness == Robustness::zeros ? Json("zeros") : Json(true);
  if (record.has_robust_images && std::ranges::any_of(record.contents, &Contents::is_image))
    variant["robust_images"] = true;
  if (!constants.empty()) variant["spec_constants"] = constants;
  variant["bindings"] = binder.bindings();
  if (!interface.push_constants.members.empty())
    variant["push_constants"] = binder.push_constants();
  // For blocks that the shader declares and never reads.
  if (!interface.uniform_blocks.empty()) variant["uniforms"] = {{"*", 0}};
  variant["dispatch"] = record.workgroups;
  return variant;
}

}  // namespace

Json CaseWriter::case_of(const Record& record, std::size_t count) {
  if (contains(record.workgroups, 0U)) throw std::runtime_error("it has no workgroups");
  Json captured{{"dispatch", record.number}, {"count", count}, {"device", record.device}};
  if (const std::uint32_t size =
          record.subgroup_size != 0 ? record.subgroup_size : record.device_subgroup_size)
    captured["subgroup_size"] = size;
  Json result{{"name", record.name},       {"op", "dispatch"},     {"inputs", Json::object()},
              {"outputs", Json::object()}, {"reference", "exact"}, {"captured", captured}};
  const Json variant =
      variant_of(record, *shaders_->load({.file = folder_ / record.shader}), result);
  if (result["outputs"].empty()) throw std::runtime_error("it writes nothing");
  result["variants"] = Json::array({variant});

  const Case parsed =
      parse_excerpt(Json{{"case", result}}.dump(-1, ' ', false, Json::error_handler_t::replace),
                    folder_ / config_name, 0, shaders_, pool_);
  std::ignore = parsed.variants.at(0).variant->plan({parsed.problem, f32_precision, {}, {}});
  return result;
}

}  // namespace vkdrift::capture
