#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

#include "kernels/tensor/dtype.hpp"
#include "kernels/tensor/half.hpp"
#include "kernels/tensor/shape.hpp"

namespace vkdrift {

struct TensorType {
  DType dtype = DType::f32;
  Shape shape;

  [[nodiscard]] std::size_t count() const { return element_count(shape); }
  [[nodiscard]] std::size_t byte_size() const { return count() * size_of(dtype); }
  bool operator==(const TensorType&) const = default;
};

/// "f32 [2, 3]"
std::string format_type(const TensorType& type);

/// Converts between element types (float, Half, int32_t, uint8_t) and double. Half goes by way of
/// float, and a bool is whether the value is nonzero.
template <typename To, typename From>
To element_cast(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<From, Half> || std::is_same_v<To, Half>) {
    return static_cast<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, std::uint8_t>) {
    return value != 0 ? 1 : 0;
  } else {
    return static_cast<To>(value);
  }
}

/// Row-major values in host memory. Moves are free; a copy must be asked for.
class Tensor {
 public:
  /// The values start undefined. `margin` bytes on either side of them are the caller's to use.
  explicit Tensor(TensorType type, std::size_t margin = 0);

  static Tensor filled(TensorType type, double value);
  static Tensor from_values(TensorType type, std::span<const double> values);

  [[nodiscard]] const TensorType& type() const { return type_; }
  [[nodiscard]] DType dtype() const { return type_.dtype; }
  [[nodiscard]] const Shape& shape() const { return type_.shape; }
  [[nodiscard]] std::size_t count() const { return count_; }

  [[nodiscard]] std::span<std::byte> bytes() { return {memory_.get(), count_ * size_of(dtype())}; }
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {memory_.get(), count_ * size_of(dtype())};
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

  /// Calls `visitor` with a pointer to the elements in their own type.
  template <typename Visitor>
  auto visit(Visitor visitor) {
    return visit_elements(*this, visitor);
  }
  template <typename Visitor>
  auto visit(Visitor visitor) const {  // NOLINT(modernize-use-nodiscard): often void
    return visit_elements(*this, visitor);
  }

  template <typename T = double>
  [[nodiscard]] T get(std::size_t index) const {
    return visit([index](const auto* elements) { return element_cast<T>(elements[index]); });
  }

  template <typename T>
  void set(std::size_t index, T value) {
    visit([&]<typename Element>(Element* elements) {
      elements[index] = element_cast<Element>(value);
    });
  }

  /// Every dtype converts to double exactly.
  void read(std::size_t first, std::span<double> values) const;

  [[nodiscard]] Tensor converted(DType dtype) const;
  [[nodiscard]] Tensor clone() const { return converted(dtype()); }

 private:
  struct Free {
    std::size_t margin;
    void operator()(std::byte* memory) const { std::free(memory - margin); }
  };

  template <typename Self, typename Visitor>
  static auto visit_elements(Self& self, Visitor& visitor) {
    switch (self.dtype()) {
      case DType::f32:
        return visitor(self.template data<float>());
      case DType::f16:
        return visitor(self.template data<Half>());
      case DType::i32:
        return visitor(self.template data<std::int32_t>());
      case DType::boolean:
        break;
    }
    return visitor(self.template data<std::uint8_t>());
  }

  TensorType type_;
  std::size_t count_;
  std::unique_ptr<std::byte, Free> memory_;
};

bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b);

/// An op's inputs by name.
using NamedTensors = std::map<std::string, Tensor, std::less<>>;

}  // namespace vkdrift
