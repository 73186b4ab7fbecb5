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

DType dtype_of(const NpyLayout& layout, std::optional<DType> asked) {
  if (layout.kind == 'b') return DType::boolean;
  if (asked && (layout.kind == 'f' ? is_float(*asked) : is_integer(*asked))) return *asked;
  if (layout.kind != 'f') return DType::i32;
  return layout.element_size == 2 && !asked ? DType::f16 : DType::f32;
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
  if (layout.kind == 'i') return read_as<Signed>(file, layout, take);
  read_as<std::make_unsigned_t<Signed>>(file, layout, take);
}

/// Gives `take` each element in the file's order.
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

void check_fit(auto value, DType dtype) {
  if (is_integer(dtype) && !format_of(dtype).holds(static_cast<double>(value)))
    throw NpyError(
        fmt::format("it holds {}, which does not fit {}; save smaller integers, or convert them "
                    "with astype to float32",
                    +value, name_of(dtype)));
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

NpySummary summarise_npy(std::istream& file, DType asked) {
  const NpyLayout layout = read_npy_header(file);
  NpySummary summary{.type = {dtype_of(layout, asked), layout.shape},
                     .file_dtype = numpy_name(layout)};
  const Format& format = format_of(summary.type.dtype);
  const bool is_as_held =
      format.numpy.ends_with(fmt::format("{}{}", layout.kind, layout.element_size));
  if (is_as_held || (summary.file_dtype == "float16" && format.dtype == DType::f32)) return summary;
  summary.is_mask = layout.element_size == 1;
  read_elements(file, layout, [&](auto element) {
    check_fit(element, format.dtype);
    const auto value = static_cast<double>(element);
    summary.is_mask = summary.is_mask && (value == 0 || value == 1);
    if (layout.kind != 'f' || !std::isfinite(value)) return;
    const double kept = format.spacing.round(value);
    summary.rounded += kept != value ? 1 : 0;
    summary.overflowed += std::isinf(kept) ? 1 : 0;
  });
  return summary;
}

Tensor read_npy(std::istream& file, std::optional<DType> asked) {
  const NpyLayout layout = read_npy_header(file);
  Tensor tensor({dtype_of(layout, asked), layout.shape});
  const bool is_reversed = layout.is_fortran_order && layout.shape.size() > 1;
  const StridedView order = is_reversed ? StridedView{layout.shape, row_major_strides(layout.shape)}
                                        : StridedView{{tensor.count()}, {1}};
  std::size_t done = 0;
  read_elements(file, layout, [&](auto value) {
    check_fit(value, tensor.dtype());
    tensor.set(order.offset(done++), value);
  });
  return tensor;
}

NpySummary summarise_npy(const std::filesystem::path& path, DType asked) {
  std::ifstream file = open(path);
  return summarise_npy(file, asked);
}

Tensor read_npy(const std::filesystem::path& path, std::optional<DType> asked) {
  std::ifstream file = open(path);
  return read_npy(file, asked);
}

bool is_numpy_file(const std::filesystem::path& path) {
  std::string start(npy_magic.size(), '\0');
  return path.extension() == ".npy" ||
         (open(path).read(start.data(), std::ssize(start)) && start == npy_magic);
}

void check_raw_size(const std::filesystem::path& path, const TensorType& type) {
  const std::streamoff size = open(path).seekg(0, std::ios::end).tellg();
  if (std::cmp_not_equal(size, type.byte_size()))
    throw NpyError(
        fmt::format("it is raw data of {} bytes, where {} needs {}; mend the dtype or the shape",
                    size, format_type(type), type.byte_size()));
}

Tensor read_raw(const std::filesystem::path& path, const TensorType& type) {
  check_raw_size(path, type);
  Tensor tensor(type);
  if (!open(path).read(tensor.data<char>(), std::ssize(tensor.bytes())))
    throw NpyError("it cannot be read to the end");
  if (type.dtype == DType::boolean)
    return generate_tensor(type, [&](std::size_t i) { return tensor.get(i); });
  return tensor;
}

std::string npy_bytes(const Tensor& tensor) {
  if (format_of(tensor.dtype()).numpy.empty()) return npy_bytes(tensor.converted(DType::f32));
  return npy_header(tensor.type()).append(tensor.data<char>(), tensor.bytes().size());
}

}  // namespace vkdrift
