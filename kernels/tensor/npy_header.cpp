#include "kernels/tensor/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <string_view>
#include <utility>

namespace vkdrift {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors are read and written as is");

constexpr std::size_t max_header_size = 65535;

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
  const std::string start = read_exactly(file, npy_magic.size() + 2);
  if (start.starts_with("PK")) fail_damaged("it is a zip archive, as from savez or torch.save");
  if (start.starts_with('\x80')) fail_damaged("it is a pickle");
  if (start.starts_with("version ")) throw NpyError("it is a Git LFS pointer; run `git lfs pull`");
  if (!start.starts_with(npy_magic))
    throw NpyError(
        R"(it is not a NumPy .npy file; write it again with numpy.save, or for raw data give it another extension, "dtype" and "shape")");
  const int version = static_cast<unsigned char>(start[npy_magic.size()]);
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

NpyLayout parse_descriptor(std::string_view value) {
  if (value.front() == '[') throw NpyError("it holds records; save one field of them");
  const std::string_view descriptor = value.substr(1, value.find(value.front(), 1) - 1);
  const std::string_view type =
      descriptor.substr(std::min(descriptor.find_first_not_of("<>|="), descriptor.size()));
  if (type.starts_with('O'))
    throw NpyError("it holds pickled Python objects; save an array of numbers");
  constexpr std::array readable{"f2", "f4", "f8", "i1", "i2", "i4",
                                "i8", "u1", "u2", "u4", "u8", "b1"};
  if (std::ranges::find(readable, type) == readable.end()) {
    throw NpyError(fmt::format(
        "its dtype '{}' is not supported; convert it with astype to float32, int32 or bool",
        descriptor.substr(0, 16)));
  }
  return {.kind = type[0],
          .element_size = static_cast<std::size_t>(type[1] - '0'),
          .is_big_endian = descriptor.starts_with('>')};
}

Shape parse_shape(std::string_view value) {
  const std::size_t end = value.find(')');
  if (value.front() != '(' || end == std::string_view::npos) fail_damaged("its shape is damaged");
  Shape shape;
  // Python 2 wrote 3L.
  for (std::size_t at = 1; (at = value.find_first_not_of(", L", at)) < end;) {
    std::size_t extent = 0;
    const auto [next, error] = std::from_chars(&value[at], &value[end], extent);
    if (error != std::errc()) fail_damaged("its shape is damaged");
    shape.push_back(extent);
    at = static_cast<std::size_t>(next - value.data());
  }
  if (const auto why = why_too_large(shape)) throw NpyError(*why + "; use a smaller array");
  return shape;
}

}  // namespace

NpyLayout read_npy_header(std::istream& file) {
  const std::string header = read_header_text(file);
  NpyLayout layout = parse_descriptor(value_of(header, "descr"));
  layout.shape = parse_shape(value_of(header, "shape"));
  const std::string_view order = value_of(header, "fortran_order");
  layout.is_fortran_order = order.starts_with("True");
  if (!layout.is_fortran_order && !order.starts_with("False")) fail_damaged("its order is damaged");

  const std::streampos start = file.tellg();
  const std::streamoff held = file.seekg(0, std::ios::end).tellg() - start;
  const std::size_t needed = element_count(layout.shape) * layout.element_size;
  if (std::cmp_not_equal(held, needed)) {
    fail_damaged(fmt::format("it {}holds {} bytes of data where shape {} needs {}",
                             std::cmp_less(held, needed) ? "is truncated, and " : "", held,
                             format_shape(layout.shape), needed));
  }
  file.seekg(start);
  return layout;
}

std::string npy_header(const TensorType& type) {
  constexpr std::size_t prefix_size = npy_magic.size() + 4;
  constexpr std::size_t alignment = 64;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 format_of(type.dtype).numpy, fmt::join(type.shape, ", "),
                                 type.shape.size() == 1 ? "," : "");
  text.resize(round_up(prefix_size + text.size() + 1, alignment) - prefix_size, ' ');
  text.back() = '\n';
  const std::string version_and_size{1, 0, static_cast<char>(text.size() & 0xffU),
                                     static_cast<char>(text.size() >> 8U)};
  return std::string(npy_magic) + version_and_size + text;
}

}  // namespace vkdrift
