#include "kernels/tensor/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <string_view>
#include <system_error>
#include <utility>

namespace vkdrift {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors are read and written as is");

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_size = 65535;
constexpr std::array<std::pair<DType, std::string_view>, 4> descriptors{
    {{DType::f32, "<f4"}, {DType::f16, "<f2"}, {DType::i32, "<i4"}, {DType::boolean, "|b1"}}};

[[noreturn]] void fail_damaged(std::string_view what) {
  throw NpyError(fmt::format("{}; write it again with numpy.save", what));
}

std::string read_exactly(std::istream& file, std::size_t size) {
  std::string bytes(size, '\0');
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) {
    fail_damaged("it ends inside the NumPy header");
  }
  return bytes;
}

std::string read_header_text(std::istream& file) {
  const std::string start = read_exactly(file, magic.size() + 2);
  if (!start.starts_with(magic)) fail_damaged("it is not a NumPy .npy file");
  const int version = static_cast<unsigned char>(start[magic.size()]);
  if (version < 1 || version > 3) fail_damaged(fmt::format(".npy version {} is unknown", version));

  const std::string size_bytes = read_exactly(file, version == 1 ? 2 : 4);
  std::size_t size = 0;
  for (std::size_t i = size_bytes.size(); i-- > 0;) {
    size = size << 8U | static_cast<unsigned char>(size_bytes[i]);
  }
  if (size > max_header_size) fail_damaged("its header is implausibly long");
  return read_exactly(file, size);
}

/// The text from the start of a key's value to the end of the header, a Python dict literal.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = header.find_first_not_of(": ", colon);
  if (start == std::string_view::npos) fail_damaged(fmt::format("its header lacks '{}'", key));
  return header.substr(start);
}

DType parse_dtype(std::string_view value) {
  const std::string_view descriptor = value.substr(1, value.find(value.front(), 1) - 1);
  for (const auto& [dtype, known] : descriptors) {
    if (descriptor == known) return dtype;
  }
  throw NpyError(fmt::format(
      "its dtype '{:.16}' is not supported; convert it with astype to float32, int32 or bool",
      descriptor));
}

Shape parse_shape(std::string_view value) {
  const std::size_t end = value.find(')');
  if (value.front() != '(' || end == std::string_view::npos) fail_damaged("its shape is damaged");
  Shape shape;
  for (std::size_t at = 1; (at = value.find_first_not_of(", ", at)) < end;) {
    std::size_t extent = 0;
    const auto [next, error] = std::from_chars(&value[at], &value[end], extent);
    if (error != std::errc()) fail_damaged("its shape is damaged");
    shape.push_back(extent);
    at = static_cast<std::size_t>(next - value.data());
  }
  if (const auto why = why_too_large(shape)) throw NpyError(*why + "; use a smaller array");
  return shape;
}

/// Leaves `file` at the first element.
TensorType open_npy(const std::filesystem::path& path, std::ifstream& file) {
  std::error_code error;
  const std::uintmax_t file_size = std::filesystem::file_size(path, error);
  if (!error) file.open(path, std::ios::binary);
  if (!file.is_open()) {
    if (!error) error.assign(errno, std::generic_category());
    throw NpyError(fmt::format("it cannot be opened ({}); check the path", error.message()));
  }

  const std::string header = read_header_text(file);
  TensorType type{.dtype = parse_dtype(value_of(header, "descr")),
                  .shape = parse_shape(value_of(header, "shape"))};
  if (!value_of(header, "fortran_order").starts_with("False")) {
    throw NpyError("it is in Fortran order; save numpy.ascontiguousarray of the array");
  }
  const std::uintmax_t data_size = file_size - static_cast<std::uintmax_t>(file.tellg());
  if (data_size != type.byte_size()) {
    fail_damaged(fmt::format("it holds {} bytes of data where {} needs {}", data_size,
                             format_type(type), type.byte_size()));
  }
  return type;
}

}  // namespace

TensorType read_npy_type(const std::filesystem::path& path) {
  std::ifstream file;
  return open_npy(path, file);
}

Tensor read_npy(const std::filesystem::path& path) {
  std::ifstream file;
  Tensor tensor(open_npy(path, file));
  if (!file.read(tensor.data<char>(), static_cast<std::streamsize>(tensor.bytes().size()))) {
    fail_damaged("its data cannot be read to the end");
  }
  if (tensor.dtype() == DType::boolean) {
    // NumPy takes any nonzero byte as true, while kernels count on 0 and 1.
    for (std::size_t i = 0; i < tensor.count(); ++i) tensor.set(i, tensor.get<std::int32_t>(i));
  }
  return tensor;
}

std::string npy_header(const TensorType& type) {
  constexpr std::size_t prefix_size = magic.size() + 4;
  constexpr std::size_t alignment = 64;
  const auto* entry = std::find_if(descriptors.begin(), descriptors.end(),
                                   [&](const auto& known) { return known.first == type.dtype; });
  std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", entry->second,
                  fmt::join(type.shape, ", "), type.shape.size() == 1 ? "," : "");
  text.resize(round_up(prefix_size + text.size() + 1, alignment) - prefix_size, ' ');
  text.back() = '\n';
  const std::string version_and_size{1, 0, static_cast<char>(text.size() & 0xffU),
                                     static_cast<char>(text.size() >> 8U)};
  return std::string(magic) + version_and_size + text;
}

}  // namespace vkdrift
