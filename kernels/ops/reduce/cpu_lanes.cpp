#include "kernels/ops/reduce/cpu_lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/reduce/cpu_lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_arithmetic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {

// Each fold has two steps on the vector of lanes at `i`: absorb() takes their terms, and merge()
// takes the lanes at `j`.

template <bool multiplies, bool half = false, bool scales = false>
struct ArithmeticFold {
  template <bool in_half, typename Tag>
  static hn::Vec<Tag> with(Tag tag, hn::Vec<Tag> a, hn::Vec<Tag> b) {
    if constexpr (multiplies) return times<in_half>(tag, a, b);
    return plus<in_half>(tag, a, b);
  }

  template <typename Tag, typename T>
  static hn::Vec<Tag> term(Tag tag, const T* at) {
    if constexpr (scales) return times<half>(tag, hn::LoadU(tag, at), hn::Set(tag, 0.25F));
    return hn::LoadU(tag, at);
  }

  template <typename Tag, typename T>
  static HWY_INLINE void absorb(Tag tag, std::size_t i, const Stage& stage,
                                const FourRows<T>& terms, FoldLanes<T>& lanes) {
    const auto& rows = terms.rows;
    auto four = with<half>(tag, with<half>(tag, term(tag, rows[0] + i), term(tag, rows[1] + i)),
                           with<half>(tag, term(tag, rows[2] + i), term(tag, rows[3] + i)));
    if constexpr (scales) four = hn::Mul(four, hn::Set(tag, 4 * stage.term_scale));
    hn::StoreU(with<false>(tag, hn::LoadU(tag, &lanes.totals[i]), four), tag, &lanes.totals[i]);
  }

  template <typename Tag, typename T>
  static void merge(Tag tag, std::size_t i, std::size_t j, FoldLanes<T>& lanes) {
    hn::StoreU(with<false>(tag, hn::LoadU(tag, &lanes.totals[i]), hn::LoadU(tag, &lanes.totals[j])),
               tag, &lanes.totals[i]);
  }
};

struct CompensatedFold {
  template <typename Vector>
  static void add_term(Vector& total, Vector& error, Vector term) {
    const Vector sum = hn::Add(total, term);
    const Vector term_part = hn::Sub(sum, total);
    error =
        hn::Add(error, hn::Add(hn::Sub(total, hn::Sub(sum, term_part)), hn::Sub(term, term_part)));
    total = sum;
  }

  template <typename Tag>
  static HWY_INLINE void absorb(Tag tag, std::size_t i, const Stage& stage,
                                const FourRows<float>& terms, FoldLanes<float>& lanes) {
    auto total = hn::LoadU(tag, &lanes.totals[i]);
    auto error = hn::LoadU(tag, &lanes.errors[i]);
    for (const float* row : terms.rows) {
      add_term(total, error, hn::Mul(hn::LoadU(tag, row + i), hn::Set(tag, stage.term_scale)));
    }
    hn::StoreU(total, tag, &lanes.totals[i]);
    hn::StoreU(error, tag, &lanes.errors[i]);
  }

  template <typename Tag>
  static void merge(Tag tag, std::size_t i, std::size_t j, FoldLanes<float>& lanes) {
    auto total = hn::LoadU(tag, &lanes.totals[i]);
    auto error = hn::Add(hn::LoadU(tag, &lanes.errors[i]), hn::LoadU(tag, &lanes.errors[j]));
    add_term(total, error, hn::LoadU(tag, &lanes.totals[j]));
    hn::StoreU(total, tag, &lanes.totals[i]);
    hn::StoreU(error, tag, &lanes.errors[i]);
  }
};

/// With the keys of shaders/reduce/keys.glsl.
template <Fold fold>
struct SelectingFold {
  template <typename Tag, typename Keys = hn::RebindToSigned<Tag>>
  static HWY_INLINE hn::Vec<Keys> key_of(Tag /*tag*/, hn::Vec<Tag> term, bool smallest) {
    const Keys keys;
    const auto flip = hn::Set(keys, smallest ? -1 : 0);
    const auto bits = hn::BitCast(keys, term);
    const auto magnitude = is_integer_tag<Tag> ? bits : hn::And(bits, hn::Set(keys, best_key));
    if constexpr (fold == Fold::truth) {
      return hn::Xor(hn::IfThenZeroElse(hn::Eq(magnitude, hn::Zero(keys)), hn::Set(keys, 1)), flip);
    }
    if constexpr (is_integer_tag<Tag>) return hn::Xor(bits, flip);
    const auto sign = hn::ShiftRight<31>(bits);
    const auto ordered = hn::Sub(hn::Xor(magnitude, sign), sign);
    return hn::IfThenElse(hn::Gt(magnitude, hn::Set(keys, 0x7f80'0000)),
                          hn::Set(keys, fold == Fold::position ? worst_key : best_key),
                          hn::Xor(ordered, flip));
  }

  template <typename Tag, typename T>
  static HWY_INLINE void absorb(Tag tag, std::size_t i, const Stage& stage,
                                const FourRows<T>& terms, FoldLanes<T>& lanes) {
    const hn::RebindToSigned<Tag> keys;
    auto best = hn::LoadU(keys, &lanes.keys[i]);
    auto best_step = hn::LoadU(keys, &lanes.steps[i]);
    auto step = hn::Set(keys, static_cast<std::int32_t>(terms.first_step));
#pragma GCC unroll 4
    for (const T* row : terms.rows) {
      const auto key = key_of(tag, hn::LoadU(tag, row + i), stage.smallest);
      best_step = hn::IfThenElse(hn::Gt(key, best), step, best_step);
      best = hn::Max(best, key);
      step = hn::Add(step, hn::Set(keys, static_cast<std::int32_t>(terms.steps_per_row)));
    }
    if constexpr (fold == Fold::position) hn::StoreU(best_step, keys, &lanes.steps[i]);
    hn::StoreU(best, keys, &lanes.keys[i]);
  }

  template <typename Tag, typename T>
  static void merge(Tag /*tag*/, std::size_t i, std::size_t j, FoldLanes<T>& lanes) {
    const hn::RebindToSigned<Tag> keys;
    const auto own = hn::LoadU(keys, &lanes.keys[i]);
    const auto other = hn::LoadU(keys, &lanes.keys[j]);
    if constexpr (fold == Fold::position) {
      const auto own_step = hn::LoadU(keys, &lanes.steps[i]);
      const auto other_step = hn::LoadU(keys, &lanes.steps[j]);
      const auto step = hn::IfThenElse(hn::Eq(own, other), hn::Min(own_step, other_step),
                                       hn::IfThenElse(hn::Gt(other, own), other_step, own_step));
      hn::StoreU(step, keys, &lanes.steps[i]);
    }
    hn::StoreU(hn::Max(own, other), keys, &lanes.keys[i]);
  }
};

template <typename T>
struct Absorb {
  const Stage& stage;
  const FourRows<T>& terms;
  FoldLanes<T>& lanes;

  template <typename Steps>
  void run() const {
    const hn::ScalableTag<T> wide;
    // Copies, which the compiler knows that no store changes.
    const Stage settings = stage;
    FourRows<T> group = terms;
    for (; group.groups > 0; --group.groups) {
      std::size_t i = 0;
      for (; i + hn::Lanes(wide) <= group.width; i += hn::Lanes(wide)) {
        Steps::absorb(wide, i, settings, group, lanes);
        if (group.ahead == 0 || i % 16 != 0) continue;
#pragma GCC unroll 4
        for (const T* row : group.rows) __builtin_prefetch(row + i + group.ahead);
      }
      for (; i < group.width; ++i) Steps::absorb(hn::CappedTag<T, 1>(), i, settings, group, lanes);
      const auto [a, b, c, d] = group.rows;
      const std::size_t stride = group.group_stride;
      group.rows = {a + stride, b + stride, c + stride, d + stride};
      group.first_step += 4 * group.steps_per_row;
    }
  }
};

template <typename T>
struct Merge {
  std::size_t width;
  FoldLanes<T>& lanes;

  template <typename Steps>
  void run() const {
    const hn::ScalableTag<T> wide;
    for (std::size_t live = width; live > 1; live = ceil_div(live, 2)) {
      const std::size_t kept = ceil_div(live, 2);
      std::size_t i = 0;
      for (; i + hn::Lanes(wide) <= live - kept; i += hn::Lanes(wide))
        Steps::merge(wide, i, i + kept, lanes);
      for (; i < live - kept; ++i) Steps::merge(hn::CappedTag<T, 1>(), i, i + kept, lanes);
    }
  }
};

template <bool half, typename Job>
void run_float_fold(const Stage& stage, const Job& job) {
  if (stage.fold == Fold::compensated_sum) return job.template run<CompensatedFold>();
  if (stage.fold == Fold::product) return job.template run<ArithmeticFold<true, half>>();
  if (stage.term_scale != 1) return job.template run<ArithmeticFold<false, half, true>>();
  job.template run<ArithmeticFold<false, half>>();
}

template <template <typename> typename Job, typename T>
void run_fold(const Stage& stage, const Job<T>& job) {
  if (stage.fold == Fold::extreme) return job.template run<SelectingFold<Fold::extreme>>();
  if (stage.fold == Fold::truth) return job.template run<SelectingFold<Fold::truth>>();
  if (stage.fold == Fold::position) return job.template run<SelectingFold<Fold::position>>();
  if constexpr (std::is_same_v<T, float>) {
    stage.arithmetic == DType::f16 ? run_float_fold<true>(stage, job)
                                   : run_float_fold<false>(stage, job);
  } else {
    stage.fold == Fold::product ? job.template run<ArithmeticFold<true>>()
                                : job.template run<ArithmeticFold<false>>();
  }
}

void absorb_floats(const Stage& stage, const FourRows<float>& terms, FoldLanes<float>& lanes) {
  run_fold(stage, Absorb<float>{stage, terms, lanes});
}

void absorb_integers(const Stage& stage, const FourRows<std::int32_t>& terms,
                     FoldLanes<std::int32_t>& lanes) {
  run_fold(stage, Absorb<std::int32_t>{stage, terms, lanes});
}

void merge_floats(const Stage& stage, std::size_t width, FoldLanes<float>& lanes) {
  run_fold(stage, Merge<float>{width, lanes});
}

void merge_integers(const Stage& stage, std::size_t width, FoldLanes<std::int32_t>& lanes) {
  run_fold(stage, Merge<std::int32_t>{width, lanes});
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(absorb_floats);
HWY_EXPORT(absorb_integers);
HWY_EXPORT(merge_floats);
HWY_EXPORT(merge_integers);

void absorb(const Stage& stage, const FourRows<float>& terms, FoldLanes<float>& lanes) {
  HWY_DYNAMIC_DISPATCH(absorb_floats)(stage, terms, lanes);
}

void absorb(const Stage& stage, const FourRows<std::int32_t>& terms,
            FoldLanes<std::int32_t>& lanes) {
  HWY_DYNAMIC_DISPATCH(absorb_integers)(stage, terms, lanes);
}

void merge_lanes(const Stage& stage, std::size_t width, FoldLanes<float>& lanes) {
  HWY_DYNAMIC_DISPATCH(merge_floats)(stage, width, lanes);
}

void merge_lanes(const Stage& stage, std::size_t width, FoldLanes<std::int32_t>& lanes) {
  HWY_DYNAMIC_DISPATCH(merge_integers)(stage, width, lanes);
}

}  // namespace vkdrift
#endif
