#include "kernels/cpu/blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/blocks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_arithmetic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {

void widen_halves(const Half* halves, std::size_t count, float* floats) {
  std::size_t i = 0;
#ifdef VKDRIFT_NATIVE_HALF
  const hn::ScalableTag<float> wide;
  const hn::Rebind<hwy::float16_t, decltype(wide)> narrow;
  const auto* source = reinterpret_cast<const hwy::float16_t*>(halves);
  for (; i + hn::Lanes(wide) <= count; i += hn::Lanes(wide)) {
    hn::StoreU(hn::PromoteTo(wide, hn::LoadU(narrow, source + i)), wide, floats + i);
  }
#endif
  for (; i < count; ++i) floats[i] = static_cast<float>(halves[i]);
}

void narrow_floats(const float* floats, std::size_t count, Half* halves) {
  std::size_t i = 0;
#ifdef VKDRIFT_NATIVE_HALF
  const hn::ScalableTag<float> wide;
  const hn::Rebind<hwy::float16_t, decltype(wide)> narrow;
  auto* target = reinterpret_cast<hwy::float16_t*>(halves);
  for (; i + hn::Lanes(wide) <= count; i += hn::Lanes(wide)) {
    hn::StoreU(hn::DemoteTo(narrow, hn::LoadU(wide, floats + i)), narrow, target + i);
  }
#endif
  for (; i < count; ++i) halves[i] = Half(floats[i]);
}

void widen_bools(const std::uint8_t* bools, std::size_t count, std::int32_t* integers) {
  const hn::ScalableTag<std::int32_t> wide;
  const hn::Rebind<std::uint8_t, decltype(wide)> narrow;
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= count; i += hn::Lanes(wide)) {
    hn::StoreU(hn::PromoteTo(wide, hn::LoadU(narrow, bools + i)), wide, integers + i);
  }
  for (; i < count; ++i) integers[i] = bools[i];
}

template <typename T>
void narrow_to_bools(const T* values, std::size_t count, std::uint8_t* bools) {
  const hn::ScalableTag<T> source;
  const hn::RebindToSigned<decltype(source)> wide;
  const hn::Rebind<std::uint8_t, decltype(source)> narrow;
  std::size_t i = 0;
  for (; i + hn::Lanes(source) <= count; i += hn::Lanes(source)) {
    const auto zero = hn::RebindMask(wide, hn::Eq(hn::LoadU(source, values + i), hn::Zero(source)));
    hn::StoreU(hn::DemoteTo(narrow, hn::IfThenZeroElse(zero, hn::Set(wide, 1))), narrow, bools + i);
  }
  for (; i < count; ++i) bools[i] = values[i] != 0 ? 1 : 0;
}

constexpr auto& floats_to_bools = narrow_to_bools<float>;
constexpr auto& integers_to_bools = narrow_to_bools<std::int32_t>;

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(widen_halves);
HWY_EXPORT(narrow_floats);
HWY_EXPORT(widen_bools);
HWY_EXPORT(floats_to_bools);
HWY_EXPORT(integers_to_bools);
HWY_EXPORT(target_name);

namespace {

template <typename T>
const T* load_elements(const Tensor& tensor, std::size_t first, std::size_t count, T* spare) {
  if (tensor.dtype() == dtype_of_value<T>) return tensor.data<T>() + first;
  for (std::size_t i = 0; i < count; ++i) spare[i] = tensor.get<T>(first + i);
  return spare;
}

template <typename T>
void store_elements(const T* values, std::size_t count, Tensor& tensor, std::size_t first) {
  if (tensor.dtype() != dtype_of_value<T>)
    return generate(tensor, first, first + count, [=](std::size_t i) { return values[i - first]; });
  T* target = tensor.data<T>() + first;
  if (values != target) copy_into(tensor, values, count * sizeof(T), target);
}

}  // namespace

// Halves and bools convert in vectors. Any other format goes through its row.

const float* load_block(const Tensor& tensor, std::size_t first, std::size_t count, float* spare) {
  if (tensor.dtype() != DType::f16) return load_elements(tensor, first, count, spare);
  HWY_DYNAMIC_DISPATCH(widen_halves)(tensor.data<Half>() + first, count, spare);
  return spare;
}

const std::int32_t* load_block(const Tensor& tensor, std::size_t first, std::size_t count,
                               std::int32_t* spare) {
  if (tensor.dtype() != DType::boolean) return load_elements(tensor, first, count, spare);
  HWY_DYNAMIC_DISPATCH(widen_bools)(tensor.data<std::uint8_t>() + first, count, spare);
  return spare;
}

void store_block(const float* values, std::size_t count, Tensor& tensor, std::size_t first) {
  if (tensor.dtype() == DType::f16)
    return HWY_DYNAMIC_DISPATCH(narrow_floats)(values, count, tensor.data<Half>() + first);
  if (tensor.dtype() != DType::boolean) return store_elements(values, count, tensor, first);
  HWY_DYNAMIC_DISPATCH(floats_to_bools)(values, count, tensor.data<std::uint8_t>() + first);
}

void store_block(const std::int32_t* values, std::size_t count, Tensor& tensor, std::size_t first) {
  if (tensor.dtype() != DType::boolean) return store_elements(values, count, tensor, first);
  HWY_DYNAMIC_DISPATCH(integers_to_bools)(values, count, tensor.data<std::uint8_t>() + first);
}

std::string vector_target_name() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace vkdrift
#endif
