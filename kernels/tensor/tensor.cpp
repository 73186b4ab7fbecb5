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

Tensor::Tensor(TensorType type, std::size_t margin)
    : type_(std::move(type)),
      count_(type_.count()),
      memory_(allocate(type_.byte_size() + 2 * margin) + margin, Free{margin}) {}

Tensor Tensor::filled(TensorType type, double value) {
  Tensor tensor(std::move(type));
  tensor.visit([&]<typename Element>(Element* elements) {
    std::fill_n(elements, tensor.count(), element_cast<Element>(value));
  });
  return tensor;
}

Tensor Tensor::from_values(TensorType type, std::span<const double> values) {
  Tensor tensor(std::move(type));
  if (values.size() != tensor.count()) throw std::invalid_argument("values do not fit the shape");
  for (std::size_t i = 0; i < values.size(); ++i) tensor.set(i, values[i]);
  return tensor;
}

void Tensor::read(std::size_t first, std::span<double> values) const {
  visit([&](const auto* elements) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = element_cast<double>(elements[first + i]);
    }
  });
}

Tensor Tensor::converted(DType dtype) const {
  Tensor result({.dtype = dtype, .shape = shape()});
  visit([&]<typename From>(const From* from) {
    result.visit([&]<typename To>(To* to) {
      std::transform(from, from + count_, to, [](From value) { return element_cast<To>(value); });
    });
  });
  return result;
}

bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace vkdrift
