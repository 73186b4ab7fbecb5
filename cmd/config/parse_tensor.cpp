#include <algorithm>
#include <cmath>
#include "cmd/config/keys.hpp"
#include "cmd/text/names.hpp"
#include "kernels/tensor/npy.hpp"

namespace vkdrift {
namespace {

TensorType whole_blocks(const Node& node, TensorType type) {
  if (const auto why = why_not_in_blocks(type)) key::shape.in(node).fail(*why + "; mend the shape");
  return type;
}

void parse_nested(const Node& node, const TensorType& type, std::size_t axis,
                  std::vector<double>& values) {
  if (axis == type.shape.size()) {
    values.push_back(parse_element(node, type.dtype));
    return;
  }
  if (node.size() != type.shape[axis]) {
    node.fail(fmt::format("{} items, where axis {} of shape {} has {}; mend the data or the shape",
                          node.size(), axis, format_shape(type.shape), type.shape[axis]));
  }
  for (std::size_t i = 0; i < node.size(); ++i) parse_nested(node.item(i), type, axis + 1, values);
}

std::vector<double> parse_data(const Node& node, const TensorType& type) {
  std::vector<double> values;
  const std::size_t count = node.is_list() ? node.size() : 1;
  if (node.is_list() && count > 0 && node.item(0).is_list()) {
    parse_nested(node, type, 0, values);
    return values;
  }
  if (count != type.count()) {
    node.fail(fmt::format("{} values, where shape {} holds {}; mend the data or the shape", count,
                          format_shape(type.shape), type.count()));
  }
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    values.push_back(parse_element(node.is_list() ? node.item(i) : node, type.dtype));
  return values;
}

Ramp parse_ramp(const Node& node, const TensorType& type) {
  key::series.check(node);
  if (type.dtype == DType::boolean) node.fail("a ramp needs numbers; make the dtype f32 or i32");
  Ramp ramp{.start = key::start(node), .step = key::stride(node, 1)};
  const auto steps = static_cast<double>(std::max<std::size_t>(type.count(), 2) - 1);
  if (const auto stop = node.find(key::stop)) {
    if (node.find(key::stride)) stop->fail(R"(it does not go with "step"; remove one)");
    ramp.step = (key::stop(node) - ramp.start) / steps;
  }
  for (const double end : {ramp.start, ramp.start + ramp.step * steps}) {
    const bool fits = is_float(type.dtype)
                          ? std::abs(end) < spacing_of(type.dtype).overflow_threshold()
                          : format_of(type.dtype).holds(std::trunc(end));
    if (!fits)
      node.fail(
          fmt::format("it reaches {}, which {} cannot hold; shorten it", end, name_of(type.dtype)));
  }
  if (is_integer(type.dtype) &&
      (ramp.start != std::trunc(ramp.start) || ramp.step != std::trunc(ramp.step)))
    node.fail(fmt::format("a ramp of {} needs a whole start and step", name_of(type.dtype)));
  return ramp;
}

/// A row-major position, negative from the end, or a list of coordinates.
std::size_t parse_position(const Node& node, const Shape& shape) {
  const auto within = [](const Node& given, std::size_t size) {
    const auto extent = static_cast<std::int64_t>(size);
    if (extent == 0) given.fail("the tensor has no elements; remove the override");
    const std::int64_t place = given.integer(-extent, extent - 1);
    return static_cast<std::size_t>(place < 0 ? place + extent : place);
  };
  if (!node.is_list()) return within(node, element_count(shape));
  const std::vector<Node> coordinates = node.list();
  if (coordinates.size() != shape.size())
    node.fail(fmt::format("the shape has {} axes; write as many coordinates", shape.size()));
  std::size_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    position = position * shape[axis] + within(coordinates[axis], shape[axis]);
  return position;
}

TensorSource parse_file(const Node& tensor, const Node& file, UserFiles& files) {
  const std::filesystem::path path = files.path_in(file);
  const std::optional<Node> dtype = tensor.find(key::dtype);
  try {
    if (dtype && tensor.find(key::shape) && !is_numpy_file(path)) {
      const TensorType type = parse_tensor_type(tensor);
      check_raw_size(path, type);
      return {type, path};
    }
  } catch (const NpyError& error) {
    file.fail(fmt::format("{}: {}", path.string(), error.what()));
  }
  const auto named = dtype ? position_of(dtype->string(), names_of(all_formats)) : std::nullopt;
  const DType asked = named ? all_formats[*named].dtype : DType::f32;
  const NpySummary& held = files.summary_of(file, asked);
  TensorType type = held.type;
  const auto disagree = [&](const Node& node) {
    node.fail(fmt::format("{} holds {}, which gives {}; correct this key or leave it out",
                          path.string(), held.file_dtype, format_type(type)));
  };
  const auto is_files_own = [&](const std::string& name) {
    const std::string_view own = held.file_dtype;
    return spells(name, own) ||
           spells(name, fmt::format("{}{}", own[0], own.substr(own.rfind('t') + 1)));
  };
  if (dtype && !is_files_own(dtype->string())) {
    if (held.is_mask && parse_dtype(*dtype) == DType::boolean) type.dtype = DType::boolean;
    if (is_quantised(asked) && is_float(type.dtype)) type.dtype = asked;
    if (parse_dtype(*dtype) != type.dtype) disagree(*dtype);
    if (const auto why = why_not_in_blocks(type)) file.fail(*why + "; mend the file");
  }
  if (key::shape(tensor, type.shape) != type.shape) disagree(key::shape.in(tensor));
  return {.type = type,
          .values = path,
          .is_rounded = held.rounded > 0,
          .may_widen = held.file_dtype == "float16" && type.dtype == DType::f16};
}

TensorSource parse_source(const Node& node, std::string_view name, UserFiles& files) {
  if (const auto given = key::sources.count_in(node); given != 1) {
    node.fail(fmt::format(
        R"({} sources; give exactly one of "data", "fill", "random", "file", "ramp" and "halves")",
        given));
  }
  if (const auto file = key::file(node)) return parse_file(node, *file, files);
  if (!key::halves(node).empty()) {
    const DType dtype = key::dtype(node, DType::f32);
    if (!is_float(dtype)) key::dtype.in(node).fail(R"(halves are floats; write "f32")");
    return {whole_blocks(node, {dtype, key::shape(node, {65536})}), AllHalves{}};
  }

  const TensorType type = parse_tensor_type(node);
  if (const auto data = key::data(node)) return {type, parse_data(*data, type)};
  if (const auto fill = key::fill(node)) return {type, parse_element(*fill, type.dtype)};
  if (const auto ramp = key::ramp(node)) return {type, parse_ramp(*ramp, type)};
  return {type, parse_random(key::random.in(node), type.dtype, name)};
}

}  // namespace

Shape parse_shape(const Node& node) {
  Shape shape;
  for (const Node& extent : node.as_list()) shape.push_back(key::extent.read(extent));
  if (const auto why = why_too_large(shape)) node.fail(*why + "; use a smaller tensor");
  return shape;
}

TensorType parse_tensor_type(const Node& node) {
  TensorType type;
  Mistakes mistakes;
  mistakes.attempt([&] { type.dtype = parse_dtype(key::dtype.in(node)); });
  mistakes.attempt([&] { type.shape = parse_shape(key::shape.in(node)); });
  mistakes.throw_if_any();
  return whole_blocks(node, type);
}

TensorSource parse_tensor(const Node& node, std::string_view name, UserFiles& files) {
  key::tensor.check(node);
  TensorSource source = parse_source(node, name, files);
  const std::optional<Node> overrides = key::overrides(node);
  for (const Node& entry : overrides ? overrides->as_list() : std::vector<Node>{}) {
    key::replacement.check(entry);
    source.overrides[parse_position(key::index.in(entry), source.type.shape)] =
        parse_element(key::value.in(entry), source.type.dtype);
  }
  return source;
}

}  // namespace vkdrift
