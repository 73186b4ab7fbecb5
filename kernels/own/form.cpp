#include "kernels/own/form.hpp"

#include <fmt/format.h>

#include "kernels/own/evaluation.hpp"

namespace vkdrift {
namespace {

std::size_t size_of_scalar(const std::string& scalar) {
  const std::size_t digits = scalar.find_first_of("123456789");
  return digits == std::string::npos ? 4 : std::stoul(scalar.substr(digits)) / 8;
}

/// Bytes, unsigned words and structs may hold anything, a signed word may hold narrower integers,
/// and atomics on a float's bits may go through int.
bool may_hold(const std::string& scalar, const Format& format, bool takes_atomics) {
  if (contains(format.glsl, scalar) || scalar == "struct" || format.dtype == DType::u8 ||
      (is_quantised(format.dtype) && !scalar.starts_with("float")))
    return true;
  if (size_of_scalar(scalar) < format.block_bytes || scalar.starts_with("float")) return false;
  return scalar.starts_with("uint") || is_integer(format.dtype) ||
         (scalar == "int" && takes_atomics);
}

[[noreturn]] void refuse_element(const OwnBinding& binding, const Resource& resource, DType dtype,
                                 const std::string& declared, std::string cure,
                                 const std::function<bool(const Format&)>& admits) {
  if (const auto held = std::ranges::find_if(scalar_formats, admits);
      held != scalar_formats.end()) {
    cure = fmt::format(
        R"(mend the shader{}, or bind {{"tensor": "{}", "dtype": "{}"}})",
        is_float(held->dtype) && is_float(dtype) ? R"(, give the variant its "precision")" : "",
        binding.tensor, held->name);
  }
  refuse_binding(binding, resource,
                 fmt::format("holds {}, but '{}' is stored as {}; {}", declared, binding.tensor,
                             name_of(dtype), cure));
}

bool may_hold(const Resource& resource, DType dtype, bool has_atomics) {
  return std::ranges::any_of(resource.scalars, [&](const std::string& scalar) {
    return may_hold(scalar, format_of(dtype), has_atomics && resource.writable);
  });
}

void check_element(const OwnBinding& binding, const Resource& resource, DType dtype,
                   bool has_atomics) {
  const Format& format = format_of(dtype);
  if (may_hold(resource, dtype, has_atomics)) return;
  refuse_element(binding, resource, dtype, resource.element,
                 fmt::format("declare it as {} or uint", format.glsl[0]),
                 [&](const Format& other) { return contains(other.glsl, resource.scalars[0]); });
}

/// What a shader that declares no format sees of a channel: floats of integers are normalised.
std::string channel_for(const Format& format, const std::string& scalar) {
  const std::string bits = std::to_string(8 * format.block_bytes);
  if (scalar.starts_with("uint")) return bits + "ui";
  if (scalar.starts_with("int")) return is_float(format.dtype) ? "" : bits + "i";
  if (format.channel.ends_with('f')) return std::string(format.channel);
  if (!is_integer(format.dtype) || format.block_bytes == 4) return "";
  return format.range[0] < 0 ? bits + "_snorm" : bits;
}

std::string checked_channel(const OwnBinding& binding, const Resource& resource, DType dtype) {
  const auto admits = [&](const Format& format) {
    const std::string channel = channel_for(format, resource.scalars[0]);
    return !channel.empty() && (!resource.format || resource.format->channel == channel);
  };
  if (!admits(format_of(dtype)))
    refuse_element(binding, resource, dtype,
                   resource.format ? resource.format->name() : resource.element,
                   "declare another format", [&](const Format& format) {
                     return admits(format) &&
                            (is_float(format.dtype) == resource.scalars[0].starts_with("float") ||
                             !is_float(format.dtype));
                   });
  return channel_for(format_of(dtype), resource.scalars[0]);
}

Image checked_image(const OwnBinding& binding, const Resource& resource, const Form& form,
                    const Shape& shape) {
  Shape texels = Places(shape, form.layout).packed_shape();
  const std::size_t last = texels.empty() ? 1 : texels.back();
  TexelFormat format{last == 2 || last == 4 ? last : 1,
                     checked_channel(binding, resource, form.dtype)};
  if (form.has_blocks) {
    if (resource.image != ImageKind::d2 || (resource.format && resource.format->channels != 4) ||
        format.channel != format_of(form.dtype).channel)
      refuse_binding(
          binding, resource,
          fmt::format(
              R"(cannot take 2x2 blocks, which need a 2D image of rgba{}; mend the shader, or use "pack")",
              format_of(form.dtype).channel));
    return {.format = {4, format.channel}};
  }
  if (resource.format) format.channels = resource.format->channels;
  if (last != format.channels && (format.channels > 1 || !form.layout.packs.empty()))
    refuse_binding(
        binding, resource,
        fmt::format(
            R"(has texels of {0} channels, but the last axis of '{1}' has {2}; give it "pack": {{"axis": -1, "lanes": {0}}} or the like, or "layout": "packed")",
            format.channels, binding.tensor, last));
  if (last == format.channels && !texels.empty()) texels.pop_back();
  if (resource.image == ImageKind::texel_buffer) {
    texels = {
        ceil_div(Places(shape, form.layout).end(), std::max<std::size_t>(format.channels, 1))};
  } else if (!form.layout.has_no_gaps()) {
    refuse_binding(binding, resource,
                   R"(is an image, whose texels lie in order; remove "strides" and "offset")");
  }
  return image_of(resource.image, texels, format);
}

void check_quantised(const OwnBinding& binding, const Resource& resource, const Form& form,
                     const Shape& shape) {
  if (const auto why = why_not_in_blocks({form.dtype, shape}))
    throw InvalidProblem(binding.place + ".dtype", *why + "; mend the tensor's shape");
  if (form != Form{form.dtype} || resource.holds_texels())
    refuse_binding(binding, resource,
                   fmt::format("cannot rearrange '{}', whose blocks of {} lie in order in a "
                               R"(buffer; bind it so, or with "dtype": "f32")",
                               binding.tensor, name_of(form.dtype)));
}

Layout checked_layout(const OwnBinding& binding, const Shape& shape, const Scope& scope) {
  if (binding.has_blocks) return Layout::blocks_of_2x2();
  Layout layout{.packs = binding.packs};
  const Shape packed = Places(shape, layout).packed_shape();
  if (binding.offset) layout.offset = count_of(*binding.offset, scope);
  layout.strides = counts_of(binding.strides, scope);
  if (!binding.strides.empty() && layout.strides.size() != packed.size())
    throw InvalidProblem(binding.place + ".strides",
                         fmt::format("'{}' lies as {}; give {} strides", binding.tensor,
                                     format_shape(packed), packed.size()));
  // In floats, which cannot overflow.
  double lanes = 1;
  auto end = static_cast<double>(layout.offset);
  for (std::size_t axis = 0; axis < packed.size(); ++axis) {
    lanes *= static_cast<double>(packed[axis]);
    if (!layout.strides.empty())
      end += static_cast<double>(packed[axis]) * static_cast<double>(layout.strides[axis]);
  }
  if (std::max(end, lanes + static_cast<double>(layout.offset)) > 0x1p40 ||
      Places(shape, layout).end() > max_elements || lanes > max_elements)
    throw InvalidProblem(binding.place,
                         fmt::format("laid out so, '{}' is above the limit of {} elements; use "
                                     "smaller strides or a smaller offset",
                                     binding.tensor, max_elements));
  if (layout.strides == row_major_strides(packed)) layout.strides.clear();
  return layout;
}

}  // namespace

void refuse_binding(const OwnBinding& binding, const Resource& resource, std::string_view cause) {
  const std::string which = resource.kind == ResourceKind::address
                                ? "the address"
                                : fmt::format("binding {}", resource.number);
  throw InvalidProblem(binding.place, fmt::format("{} ('{}') {}", which, resource.name, cause));
}

bool takes_whole(const Resource& resource, const TensorType& tensor, bool has_atomics) {
  const std::size_t size = tensor.byte_size();
  return may_hold(resource, tensor.dtype, has_atomics) && resource.rounded(size) == size &&
         resource.least_size <= size;
}

std::optional<Window> checked_window(const OwnBinding& binding, const Resource& resource,
                                     std::size_t bytes, const Scope& scope) {
  if (binding.window.empty()) return std::nullopt;
  const Shape given = counts_of(binding.window, scope);
  if (resource.holds_texels())
    refuse_binding(binding, resource, R"(is an image, which is bound whole; remove "bytes")");
  if (given.size() != 2 || given[1] == 0 || given[0] > bytes || given[1] > bytes - given[0])
    throw InvalidProblem(
        binding.place + ".bytes",
        fmt::format("write a start and a size within the {} bytes of '{}'", bytes, binding.tensor));
  return Window{given[0], given[1]};
}

Form form_of(const OwnBinding& binding, const TensorType& tensor, const Resource& resource,
             bool has_atomics, const Scope& scope) {
  Form form{.dtype = binding.dtype.value_or(tensor.dtype),
            .layout = checked_layout(binding, tensor.shape, scope),
            .padding = binding.padding,
            .has_blocks = binding.has_blocks};
  if (form.padding && !is_float(form.dtype) && !format_of(form.dtype).holds(*form.padding))
    throw InvalidProblem(binding.place + ".padding",
                         fmt::format("{} cannot hold {}", name_of(form.dtype), *form.padding));
  if (is_quantised(form.dtype)) check_quantised(binding, resource, form, tensor.shape);
  if (resource.holds_texels()) {
    form.image = checked_image(binding, resource, form, tensor.shape);
    return form;
  }
  if (!binding.window.empty()) return form;
  check_element(binding, resource, form.dtype, has_atomics);
  const std::size_t size = format_of(form.dtype).size_of(Places(tensor.shape, form.layout).end());
  if (resource.least_size > Allocation{.size = size}.padded_size())
    refuse_binding(binding, resource,
                   fmt::format("declares {} bytes, but '{}' has {}; leave its array without a size",
                               resource.least_size, binding.tensor, size));
  return form;
}

}  // namespace vkdrift
