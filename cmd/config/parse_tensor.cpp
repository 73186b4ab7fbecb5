#include "cmd/config/parse_tensor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cmd/config/parse_values.hpp"
#include "kernels/tensor/npy.hpp"

namespace vkdrift {
namespace {

DType parse_dtype(const Node& node) {
  static constexpr std::array dtypes{DType::f32, DType::i32, DType::boolean};
  if (node.is_string() && node.string() == name_of(DType::f16)) {
    node.fail(R"(half is a precision, not a dtype; write "f32" and set the case's "precision")");
  }
  return node.pick("dtype", dtypes);
}

Shape parse_shape(const Node& node) {
  Shape shape;
  for (const Node& extent : node.list()) shape.push_back(extent.integer(0, max_elements));
  if (const auto why = why_too_large(shape)) node.fail(*why + "; use a smaller tensor");
  return shape;
}

void parse_nested(const Node& node, const TensorType& type, std::size_t axis,
                  std::vector<double>& values) {
  if (axis == type.shape.size()) {
    values.push_back(parse_element(node, type.dtype));
    return;
  }
  const std::vector<Node> items = node.list();
  if (items.size() != type.shape[axis]) {
    node.fail(fmt::format("{} items, where axis {} of shape {} has {}; mend the data or the shape",
                          items.size(), axis, format_shape(type.shape), type.shape[axis]));
  }
  for (const Node& item : items) parse_nested(item, type, axis + 1, values);
}

std::vector<double> parse_data(const Node& node, const TensorType& type) {
  std::vector<double> values;
  const std::vector<Node> items = node.is_list() ? node.list() : std::vector{node};
  if (!items.empty() && items.front().is_list()) {
    parse_nested(node, type, 0, values);
    return values;
  }
  if (items.size() != type.count()) {
    node.fail(fmt::format("{} values, where shape {} holds {}; mend the data or the shape",
                          items.size(), format_shape(type.shape), type.count()));
  }
  for (const Node& item : items) values.push_back(parse_element(item, type.dtype));
  return values;
}

TensorSource parse_file(const Node& tensor, const Node& file, const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / file.string();
  TensorType type;
  try {
    type = read_npy_type(path);
  } catch (const NpyError& error) {
    file.fail(fmt::format("{}: {}", path.string(), error.what()));
  }
  if (type.dtype == DType::f16) type.dtype = DType::f32;

  const auto disagree = [&](const Node& node) {
    node.fail(fmt::format("{} holds {}; correct this key or leave it out", path.string(),
                          format_type(type)));
  };
  if (const auto dtype = tensor.find("dtype"); dtype && parse_dtype(*dtype) != type.dtype) {
    disagree(*dtype);
  }
  if (const auto shape = tensor.find("shape"); shape && parse_shape(*shape) != type.shape) {
    disagree(*shape);
  }
  return {.type = type, .values = path};
}

}  // namespace

TensorType parse_tensor_type(const Node& node) {
  return {.dtype = parse_dtype(node.require("dtype", "f32, i32 or bool")),
          .shape = parse_shape(node.require("shape", "a list; [] is a scalar"))};
}

TensorSource parse_tensor(const Node& node, std::string_view name,
                          const std::filesystem::path& folder) {
  node.allow_only({"dtype", "shape", "data", "fill", "random", "file"});
  static constexpr std::array sources{"data", "fill", "random", "file"};
  const auto given = std::count_if(sources.begin(), sources.end(),
                                   [&](const char* key) { return node.find(key).has_value(); });
  if (given != 1) {
    node.fail(fmt::format(R"({} sources; give exactly one of "data", "fill", "random" and "file")",
                          given));
  }
  if (const auto file = node.find("file")) return parse_file(node, *file, folder);

  const TensorType type = parse_tensor_type(node);
  if (const auto data = node.find("data")) return {type, parse_data(*data, type)};
  if (const auto fill = node.find("fill")) return {type, parse_element(*fill, type.dtype)};
  return {type, parse_random(node.require("random", "an object"), type.dtype, name)};
}

}  // namespace vkdrift
