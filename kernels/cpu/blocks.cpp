#include "kernels/cpu/blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/blocks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_formats-inl.hpp"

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

void widen_bfloats(const std::uint16_t* bfloats, std::size_t count, float* floats) {
  const hn::ScalableTag<std::uint32_t> wide;
  const hn::Rebind<std::uint16_t, decltype(wide)> narrow;
  const hn::ScalableTag<float> tag;
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= count; i += hn::Lanes(wide)) {
    const auto bits = hn::ShiftLeft<16>(hn::PromoteTo(wide, hn::LoadU(narrow, bfloats + i)));
    hn::StoreU(hn::BitCast(tag, bits), tag, floats + i);
  }
  for (; i < count; ++i) floats[i] = std::bit_cast<float>(std::uint32_t{bfloats[i]} << 16U);
}

/// To nearest, ties to even. Highway's own conversion truncates.
template <typename Tag>
HWY_INLINE void narrow_to_bfloat(Tag tag, const float* floats, std::uint16_t* bfloats) {
  const hn::RebindToUnsigned<Tag> wide;
  const hn::Rebind<std::uint16_t, Tag> narrow;
  const auto values = hn::LoadU(tag, floats);
  const auto bits = hn::BitCast(wide, hn::IfThenElse(hn::IsNaN(values), hn::Set(tag, NAN), values));
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(wide, 1));
  const auto nearest = hn::ShiftRight<16>(hn::Add(hn::Add(bits, hn::Set(wide, 0x7fff)), odd));
  hn::StoreU(hn::DemoteTo(narrow, hn::BitCast(hn::RebindToSigned<Tag>(), nearest)), narrow,
             bfloats);
}

void narrow_to_bfloats(const float* floats, std::size_t count, std::uint16_t* bfloats) {
  const hn::ScalableTag<float> tag;
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    __builtin_prefetch(floats + i + block_size);
    narrow_to_bfloat(tag, floats + i, bfloats + i);
  }
  for (; i < count; ++i) narrow_to_bfloat(hn::CappedTag<float, 1>(), floats + i, bfloats + i);
}

template <typename Stored>
void unpack_blocks(const Stored* blocks, std::size_t count, float* floats) {
  for (; count > 0; --count, ++blocks, floats += quantised_block_length) {
    const Stored block = *blocks;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < quantised_block_length; i += hn::Lanes(PartTag()))
      hn::StoreU(load_part(&block, i), PartTag(), floats + i);
  }
}

void unpack_quantised(const Tensor& tensor, std::size_t first, std::size_t blocks, float* floats) {
  tensor.dtype() == DType::q4_0 ? unpack_blocks(tensor.data<Q4Block>() + first, blocks, floats)
                                : unpack_blocks(tensor.data<Q8Block>() + first, blocks, floats);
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
HWY_EXPORT(widen_bfloats);
HWY_EXPORT(narrow_to_bfloats);
HWY_EXPORT(unpack_quantised);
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

/// By way of a block where the tensor is to be written past the caches.
template <typename Narrow>
void store_narrowed(void (*narrow)(const float*, std::size_t, Narrow*), const float* values,
                    std::size_t count, Tensor& tensor, std::size_t first) {
  Narrow* target = tensor.data<Narrow>() + first;
  if (!outgrows_cache(tensor)) return narrow(values, count, target);
  Block<Narrow> narrowed;
  for_each_block(0, count, [&](std::size_t done, std::size_t size) {
    narrow(values + done, size, narrowed.data());
    copy_into(tensor, narrowed.data(), size * sizeof(Narrow), target + done);
  });
}

}  // namespace

// 16-bit floats, whole quantised blocks and bools convert in vectors. Any other format goes through
// its row.

const float* load_block(const Tensor& tensor, std::size_t first, std::size_t count, float* spare) {
  constexpr std::size_t length = quantised_block_length;
  if (tensor.dtype() == DType::f32) return tensor.data<float>() + first;
  if (tensor.dtype() == DType::f16) {
    HWY_DYNAMIC_DISPATCH(widen_halves)(tensor.data<Half>() + first, count, spare);
  } else if (tensor.dtype() == DType::bf16) {
    HWY_DYNAMIC_DISPATCH(widen_bfloats)(tensor.data<std::uint16_t>() + first, count, spare);
  } else if (is_quantised(tensor.dtype()) && first % length == 0 && count % length == 0) {
    HWY_DYNAMIC_DISPATCH(unpack_quantised)(tensor, first / length, count / length, spare);
  } else {
    load_elements(tensor, first, count, spare);
  }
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
    return store_narrowed(HWY_DYNAMIC_DISPATCH(narrow_floats), values, count, tensor, first);
  if (tensor.dtype() == DType::bf16)
    return store_narrowed(HWY_DYNAMIC_DISPATCH(narrow_to_bfloats), values, count, tensor, first);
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
