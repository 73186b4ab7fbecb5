#pragma once

#include "kernels/interpreter/buffer.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift::interpreter {

struct Element {
  double rounded = 0;
  double exact = 0;
  double reach = 0;  ///< how far from `exact` a device may rightly be
  Marks marks{};
  /// The last store, unless no workgroup that ran had a part in it.
  std::optional<Visit> store;
};

/// A view's elements in row-major order, as they are now. Several threads may read at once.
class Elements {
 public:
  Elements(const View& view, const Buffer& buffer)
      : view_(view), buffer_(buffer), places_(view.type.shape, view.layout) {}

  [[nodiscard]] std::size_t size() const { return view_.type.count(); }
  [[nodiscard]] Element operator[](std::size_t index) const;
  /// Quicker than reading it.
  [[nodiscard]] bool is_stored(std::size_t index) const {
    return store_at(offset_of(index)).has_value();
  }

 private:
  [[nodiscard]] std::size_t offset_of(std::size_t index) const {
    return (view_.layout.is_dense() ? index : places_.of_element(index)) *
           size_of(view_.type.dtype);
  }
  [[nodiscard]] std::optional<Visit> store_at(std::size_t offset) const;

  const View& view_;
  const Buffer& buffer_;
  Places places_;
};

}  // namespace vkdrift::interpreter
