#include "kernels/tensor/tensor.hpp"
#include "kernels/platform/memory.hpp"

#include <fmt/core.h>

#include <cstring>
#include <new>
#include <stdexcept>

namespace vkdrift {
std::string format_type(const TensorType& type) {
  return fmt::format("{} {}", name_of(type.dtype), format_shape(type.shape));
}

std::optional<std::string> why_not_in_blocks(const TensorType& type) {
  const std::size_t length = format_of(type.dtype).block_length;
  if ((type.shape.empty() ? 1 : type.shape.back()) % length == 0) return std::nullopt;
  return fmt::format("{} has blocks of {} along the last axis, which {} does not fill",
                     name_of(type.dtype), length, format_shape(type.shape));
}

std::shared_ptr<std::byte> allocate_bytes(std::size_t size, std::size_t slack) {
  std::byte* const whole = allocate_aligned(size + 2 * slack);
  return {std::shared_ptr<std::byte>(whole, std::free), whole + slack};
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
  std::memcpy(copy.bytes().data(), bytes().data(), bytes().size());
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
