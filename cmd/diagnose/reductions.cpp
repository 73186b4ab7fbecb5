#include "cmd/diagnose/reductions.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <set>
#include "cmd/results/json_keys.hpp"

namespace vkdrift {

namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_listed = 65536;

std::vector<double> corner_of(const Tensor& tensor, const Shape& shape, bool at_end) {
  const Shape strides = row_major_strides(tensor.shape());
  std::vector<double> values(element_count(shape));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Shape place = unravel(i, shape);
    std::size_t position = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      position += (place[axis] + (at_end ? tensor.shape()[axis] - shape[axis] : 0)) * strides[axis];
    values[i] = tensor.get(position);
  }
  return values;
}

/// Drops the steps and the inputs that the last step does not need.
Json pruned(Json json) {
  Json& steps = json["steps"];
  std::set<Json> needed{steps.back()["name"]};
  for (std::size_t i = steps.size(); i-- > 0;) {
    if (needed.contains(steps[i]["name"])) {
      needed.insert(steps[i]["inputs"].begin(), steps[i]["inputs"].end());
    } else {
      steps.erase(i);
    }
  }
  const Json inputs = json["inputs"];
  for (const auto& input : inputs.items()) {
    if (!needed.contains(input.key())) json["inputs"].erase(input.key());
  }
  return json;
}

/// Whether any number or text in it satisfies `holds`.
template <typename Holds>
bool any_value(const Json& json, const Holds& holds) {
  if (!json.is_structured()) return holds(json);
  return std::ranges::any_of(json, [&](const Json& item) { return any_value(item, holds); });
}

}  // namespace

Json tensor_to_json(const TensorType& type, const std::vector<double>& values) {
  Json json{{"dtype", name_of(type.dtype)}, {"shape", type.shape}, {"data", Json::array()}};
  Json& data = json["data"];
  for (const double value : values) {
    // The fewest digits that give the same f32.
    data.push_back(
        is_float(type.dtype)
            ? to_stored(std::strtod(fmt::format("{}", static_cast<float>(value)).c_str(), nullptr))
            : Json(static_cast<std::int64_t>(value)));
  }
  if (data.empty() || std::count(data.begin(), data.end(), data[0]) != std::ssize(data))
    return json;
  return {{"dtype", name_of(type.dtype)}, {"shape", type.shape}, {"fill", data[0]}};
}

std::vector<AxisGroup> axis_groups(const Case& source) {
  std::map<std::size_t, AxisGroup, std::greater<>> by_extent;
  for (const auto& [name, input] : source.inputs) {
    for (std::size_t axis = 0; axis < input.type.shape.size(); ++axis) {
      if (input.type.shape[axis] > 1)
        by_extent[input.type.shape[axis]].axes.emplace_back(name, axis);
    }
  }
  std::vector<AxisGroup> groups;
  for (const auto& [extent, group] : by_extent) {
    const auto& axes = group.axes;
    groups.push_back({axes, extent});
    for (std::size_t i = 0; i < axes.size() && axes.size() > 1; ++i) {
      groups.push_back({{axes[i]}, extent});
      for (std::size_t j = 0; j < i && axes.size() > 2; ++j) {
        if (axes[j].first != axes[i].first) groups.push_back({{axes[j], axes[i]}, extent});
      }
    }
  }
  return groups;
}

std::string pinning_key(const Json& json, const Case& source, const AxisGroup& group,
                        bool is_stray) {
  std::set<Json> sizes{group.extent};
  for (const auto& axis : group.axes) sizes.insert(source.inputs.at(axis.first).type.count());
  const auto is_size = [&](const Json& value) { return sizes.contains(value); };
  const auto is_expression = [](const Json& value) { return value.is_string(); };

  std::vector<Json> holders;
  for (const Json& variant : json.value("variants", Json::array())) {
    holders.push_back(variant);
    for (const Json& pass : variant.value("passes", Json::array())) holders.push_back(pass);
  }
  for (const Json& holder : holders) {
    for (const char* key : {"push_constants", "uniforms", "spec_constants", "defines", "scratch",
                            "bindings", "dispatch", "invocations"}) {
      if (holder.contains(key) && any_value(holder[key], is_size)) return key;
    }
    for (const char* key : {"dispatch", "invocations"}) {
      if (is_stray && holder.contains(key) && !any_value(holder[key], is_expression)) return key;
    }
  }
  return "";
}

std::optional<Json> cropped(Json json, const Case& source, const AxisGroup& group,
                            std::size_t extent, Crop crop, ThreadPool& pool) {
  std::map<std::string, Shape> shapes;
  for (const auto& [name, axis] : group.axes)
    shapes.try_emplace(name, source.inputs.at(name).type.shape).first->second[axis] = extent;
  // The point of a sweep that gave the axis may also feed a user's shader.
  for (const auto& [name, value] : source.sweep) {
    if (json["sweep"][name] == group.extent) json["sweep"][name] = extent;
  }
  for (const auto& [name, shape] : shapes) {
    const TensorSource& input = source.inputs.at(name);
    Json& tensor = json["inputs"][name];
    const bool can_regenerate =
        input.overrides.empty() && !tensor.contains("data") && !tensor.contains("file");
    if (can_regenerate && (crop == Crop::regenerate || tensor.contains("fill"))) {
      tensor["shape"] = shape;
    } else if (element_count(shape) <= most_listed) {
      tensor = tensor_to_json({input.type.dtype, shape},
                              corner_of(input.make(0, pool), shape, crop == Crop::keep_end));
    } else {
      return std::nullopt;
    }
  }
  return json;
}

std::vector<Json> with_fewer_steps(const Json& json) {
  std::vector<Json> smaller;
  // A fused shader computes the whole chain and no other.
  if (json.contains("variants")) return smaller;
  const Json steps = json.value("steps", Json::array());
  for (std::size_t count = 1; count < steps.size(); ++count) {
    Json shorter = json;
    shorter["steps"] = Json(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(count));
    smaller.push_back(pruned(std::move(shorter)));
  }
  for (std::size_t skipped = 0; skipped + 1 < steps.size(); ++skipped) {
    for (const Json& stand_in : steps[skipped]["inputs"]) {
      Json bypassed = json;
      for (Json& step : bypassed["steps"])
        std::replace(step["inputs"].begin(), step["inputs"].end(), steps[skipped]["name"],
                     stand_in);
      smaller.push_back(pruned(std::move(bypassed)));
    }
  }
  return smaller;
}

}  // namespace vkdrift
