#include "kernels/tensor/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>
#include <utility>
#include <vector>

#include "kernels/tensor/half.hpp"
#include "kernels/tensor/strided_view.hpp"

namespace vkdrift {
namespace {

DType dtype_of(const NpyLayout& layout, std::optional<DType> floats) {
  if (layout.kind == 'f')
    return floats.value_or(layout.element_size == 2 ? DType::f16 : DType::f32);
  return layout.kind == 'b' ? DType::boolean : DType::i32;
}

std::string numpy_name(const NpyLayout& layout) {
  if (layout.kind == 'b') return "bool";
  const char* integer = layout.kind == 'u' ? "uint" : "int";
  return fmt::format("{}{}", layout.kind == 'f' ? "float" : integer, 8 * layout.element_size);
}

template <typename Element, typename Take>
void read_as(std::istream& file, const NpyLayout& layout, Take take) {
  std::vector<std::array<char, sizeof(Element)>> chunk;
  for (std::size_t left = element_count(layout.shape); left > 0; left -= chunk.size()) {
    chunk.resize(std::min<std::size_t>(left, 16384));
    if (!file.read(chunk[0].data(), static_cast<std::streamsize>(chunk.size() * sizeof(Element))))
      throw NpyError("its data cannot be read to the end; write it again with numpy.save");
    for (auto& bytes : chunk) {
      if (layout.is_big_endian) std::ranges::reverse(bytes);
      take(std::bit_cast<Element>(bytes));
    }
  }
}

template <typename Signed, typename Take>
void read_integers(std::istream& file, const NpyLayout& layout, Take take) {
  const auto narrow = [&](auto value) {
    if (!std::in_range<std::int32_t>(value)) {
      throw NpyError(
          fmt::format("it holds {}, which does not fit i32; save smaller integers, or "
                      "convert them with astype to float32",
                      +value));
    }
    take(static_cast<std::int32_t>(+value));
  };
  if (layout.kind == 'i') return read_as<Signed>(file, layout, narrow);
  read_as<std::make_unsigned_t<Signed>>(file, layout, narrow);
}

/// Gives `take` each element in the file's order: a float, a double or an int32_t.
template <typename Take>
void read_elements(std::istream& file, const NpyLayout& layout, Take take) {
  const bool is_float = layout.kind == 'f';
  switch (layout.element_size) {
    case 1:
      return read_integers<std::int8_t>(file, layout, take);
    case 2:
      return is_float
                 ? read_as<Half>(file, layout, [&](Half half) { take(static_cast<float>(half)); })
                 : read_integers<std::int16_t>(file, layout, take);
    case 4:
      return is_float ? read_as<float>(file, layout, take)
                      : read_integers<std::int32_t>(file, layout, take);
    default:
      return is_float ? read_as<double>(file, layout, take)
                      : read_integers<std::int64_t>(file, layout, take);
  }
}

std::ifstream open(const std::filesystem::path& path) {
  // Opening a pipe would wait for ever, and it could not be read twice.
  std::error_code error;
  std::ignore = std::filesystem::file_size(path, error);
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  if (!file.is_open()) {
    if (!error) error.assign(errno, std::generic_category());
    throw NpyError(fmt::format("it cannot be opened ({}); check the path", error.message()));
  }
  return file;
}

}  // namespace

NpySummary summarise_npy(std::istream& file, DType floats) {
  const NpyLayout layout = read_npy_header(file);
  NpySummary summary{.type = {dtype_of(layout, floats), layout.shape},
                     .file_dtype = numpy_name(layout)};
  const DType own = dtype_of(layout, {});
  const FloatFormat& spacing = spacing_of(summary.type.dtype);
  if (layout.kind != 'u' && layout.element_size == size_of(own) && spacing.holds(spacing_of(own)))
    return summary;
  summary.is_mask = layout.element_size == 1;
  read_elements(file, layout, [&](double value) {
    summary.is_mask = summary.is_mask && (value == 0 || value == 1);
    if (layout.kind != 'f' || !std::isfinite(value)) return;
    const double kept = spacing.round(value);
    summary.rounded += kept != value ? 1 : 0;
    summary.overflowed += std::isinf(kept) ? 1 : 0;
  });
  return summary;
}

Tensor read_npy(std::istream& file, std::optional<DType> floats) {
  const NpyLayout layout = read_npy_header(file);
  Tensor tensor({dtype_of(layout, floats), layout.shape});
  const bool is_reversed = layout.is_fortran_order && layout.shape.size() > 1;
  const StridedView order = is_reversed ? StridedView{layout.shape, row_major_strides(layout.shape)}
                                        : StridedView{{tensor.count()}, {1}};
  std::size_t done = 0;
  read_elements(file, layout, [&](auto value) { tensor.set(order.offset(done++), value); });
  return tensor;
}

NpySummary summarise_npy(const std::filesystem::path& path, DType floats) {
  std::ifstream file = open(path);
  return summarise_npy(file, floats);
}

Tensor read_npy(const std::filesystem::path& path, std::optional<DType> floats) {
  std::ifstream file = open(path);
  return read_npy(file, floats);
}

std::string npy_bytes(const Tensor& tensor) {
  if (format_of(tensor.dtype()).numpy.empty()) return npy_bytes(tensor.converted(DType::f32));
  return npy_header(tensor.type()).append(tensor.data<char>(), tensor.bytes().size());
}

}  // namespace vkdrift
