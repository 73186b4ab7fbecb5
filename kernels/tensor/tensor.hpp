#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "kernels/tensor/format.hpp"
#include "kernels/tensor/shape.hpp"

namespace vkdrift {

struct TensorType {
  DType dtype = DType::f32;
  Shape shape;

  [[nodiscard]] std::size_t count() const { return element_count(shape); }
  [[nodiscard]] std::size_t byte_size() const { return format_of(dtype).size_of(count()); }
  bool operator==(const TensorType&) const = default;
};

/// "f32 [2, 3]"
std::string format_type(const TensorType& type);

/// Why a quantised tensor cannot have its shape, or nothing.
std::optional<std::string> why_not_in_blocks(const TensorType& type);

/// The format that the processor computes in with values of this type.
template <typename T>
constexpr DType dtype_of_value = std::is_same_v<T, std::int32_t> ? DType::i32 : DType::f32;

/// Undefined bytes, with `slack` more on either side for guard zones and whole vectors.
std::shared_ptr<std::byte> allocate_bytes(std::size_t size, std::size_t slack = 0);

/// Row-major values in host memory. Moves are free; a copy must be asked for.
class Tensor {
 public:
  /// The values start undefined.
  explicit Tensor(const TensorType& type) : Tensor(type, allocate_bytes(type.byte_size())) {}
  Tensor(TensorType type, std::shared_ptr<std::byte> memory)
      : type_(std::move(type)), count_(type_.count()), memory_(std::move(memory)) {}
  Tensor(Tensor&&) = default;
  Tensor& operator=(Tensor&&) = default;

  static Tensor filled(const TensorType& type, double value);
  static Tensor from_values(const TensorType& type, std::span<const double> values);

  [[nodiscard]] const TensorType& type() const { return type_; }
  [[nodiscard]] DType dtype() const { return type_.dtype; }
  [[nodiscard]] const Shape& shape() const { return type_.shape; }
  [[nodiscard]] std::size_t count() const { return count_; }

  [[nodiscard]] std::span<std::byte> bytes() { return {memory_.get(), format_->size_of(count_)}; }
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {memory_.get(), format_->size_of(count_)};
  }

  /// `T` must be the element type of the dtype.
  template <typename T>
  [[nodiscard]] T* data() {
    return reinterpret_cast<T*>(memory_.get());
  }
  template <typename T>
  [[nodiscard]] const T* data() const {
    return reinterpret_cast<const T*>(memory_.get());
  }

  // Inner loops call these two, so f32 and i32 are spared the call through their rows.
  template <typename T = double>
  [[nodiscard]] T get(std::size_t index) const {
    if (dtype() == dtype_of_value<T>) return static_cast<T>(data<Plain<T>>()[index]);
    return static_cast<T>(format_->decode(memory_.get(), index));
  }
  /// Not for a quantised tensor, which is written in whole blocks.
  template <typename T>
  void set(std::size_t index, T value) {
    if (dtype() != dtype_of_value<T>) return write(index, std::array{static_cast<double>(value)});
    data<Plain<T>>()[index] = static_cast<Plain<T>>(value);
  }

  void read(std::size_t first, std::span<double> values) const;
  void write(std::size_t first, std::span<const double> values) {
    format_->encode(values, memory_.get(), first);
  }

  [[nodiscard]] Tensor converted(DType dtype) const;
  [[nodiscard]] Tensor clone() const { return converted(dtype()); }
  /// The same memory, kept alive.
  [[nodiscard]] Tensor share() const { return {type_, memory_}; }
  /// Likewise, in a shape of as many elements.
  [[nodiscard]] Tensor reshaped(const Shape& shape) const { return {{dtype(), shape}, memory_}; }

  /// Whether an element is still as it was before the run.
  [[nodiscard]] bool is_poison(std::size_t index) const;

 private:
  template <typename T>
  using Plain = std::conditional_t<dtype_of_value<T> == DType::i32, std::int32_t, float>;

  TensorType type_;
  const Format* format_ = &format_of(type_.dtype);
  std::size_t count_;
  std::shared_ptr<std::byte> memory_;
};

/// Sets the elements [begin, end) to `value_at(index)`, a block at a time.
template <typename ValueAt>
void generate(Tensor& tensor, std::size_t begin, std::size_t end, ValueAt value_at) {
  std::array<double, 256> block;
  for (; begin < end; begin += block.size()) {
    const std::size_t count = std::min(block.size(), end - begin);
    for (std::size_t i = 0; i < count; ++i) block[i] = value_at(begin + i);
    tensor.write(begin, std::span(block).first(count));
  }
}

template <typename ValueAt>
Tensor generate_tensor(const TensorType& type, ValueAt value_at) {
  Tensor tensor(type);
  generate(tensor, 0, tensor.count(), value_at);
  return tensor;
}

bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b);

/// An op's inputs by name.
using NamedTensors = std::map<std::string, Tensor, std::less<>>;

}  // namespace vkdrift
