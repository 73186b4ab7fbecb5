#include "kernels/tensor/tensor.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>
#include <utility>

namespace vkdrift {
namespace {

std::byte* allocate(std::size_t size) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t alignment = size >= 2 * huge_page ? huge_page : cache_line;
  const std::size_t padded = round_up(std::max<std::size_t>(size, 1), alignment);
  void* memory = std::aligned_alloc(alignment, padded);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Faulting in small pages costs more than most kernels do. The advice may go unheeded.
  if (alignment == huge_page) madvise(memory, padded, MADV_HUGEPAGE);
#endif
  return static_cast<std::byte*>(memory);
}

}  // namespace

std::string format_type(const TensorType& type) {
  return fmt::format("{} {}", name_of(type.dtype), format_shape(type.shape));
}

std::shared_ptr<std::byte> allocate_bytes(std::size_t size, std::size_t slack) {
  const std::shared_ptr<std::byte> whole(allocate(size + 2 * slack), std::free);
  return {whole, whole.get() + slack};
}

Tensor Tensor::filled(const TensorType& type, double value) {
  return generate_tensor(type, [value](std::size_t) { return value; });
}

Tensor Tensor::from_values(const TensorType& type, std::span<const double> values) {
  Tensor tensor(type);
  if (values.size() != tensor.count()) throw std::invalid_argument("values do not fit the shape");
  tensor.write(0, values);
  return tensor;
}

void Tensor::read(std::size_t first, std::span<double> values) const {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = get(first + i);
}

Tensor Tensor::converted(DType dtype) const {
  if (dtype != type_.dtype)
    return generate_tensor({dtype, shape()}, [this](std::size_t index) { return get(index); });
  Tensor copy(type_);
  std::ranges::copy(bytes(), copy.bytes().begin());
  return copy;
}

bool Tensor::is_poison(std::size_t index) const {
  return std::memcmp(&bytes()[format_->size_of(index)], &format_->poison.unwritten,
                     format_->block_bytes) == 0;
}

bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace vkdrift
