#include "kernels/interpreter/elements.hpp"

#include "kernels/interpreter/real.hpp"

namespace vkdrift::interpreter {

std::optional<Visit> Elements::store_at(std::size_t offset) const {
  const Buffer::Entry* entry = buffer_.find(offset >> std::countr_zero(buffer_.granule));
  return entry != nullptr ? entry->history.last_store() : std::nullopt;
}

Element Elements::operator[](std::size_t index) const {
  const Format& format = vkdrift::format_of(view_.type.dtype);
  const Value value = buffer_.load(offset_of(index), format.block_bytes);
  const auto number = [&](std::uint64_t bits) {
    return format.decode(reinterpret_cast<const std::byte*>(&bits), 0);
  };
  Element element{number(value.bits), number(value.bits), 0, value.marks,
                  store_at(offset_of(index))};
  const Form form = value.marks.form;
  if (is_float(format.dtype) && form >= Form::f32 && form <= Form::bf16 &&
      format_of(form).epsilon == format.spacing.epsilon) {
    element.exact = value.twin.exact;
    element.reach = real_of(value, form).reach();
    return element;
  }
  for (const std::uint64_t end : ends_of(value)) {
    const double distance = end == value.bits ? 0 : std::abs(number(end) - element.exact);
    element.reach = std::isnan(distance) ? HUGE_VAL : std::max(element.reach, distance);
    element.marks.is_restarted = element.marks.is_restarted || end != value.bits;
  }
  return element;
}

}  // namespace vkdrift::interpreter
