#include "kernels/ops/scatter/kernels.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <type_traits>

#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"

namespace vkdrift {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

float sum(float a, float b) { return a + b; }
Half sum(Half a, Half b) { return Half(static_cast<float>(a) + static_cast<float>(b)); }
std::int32_t sum(std::int32_t a, std::int32_t b) { return Arithmetic<DType::i32>::plus(a, b); }

/// Calls `function` with the elements of a target, which is in one of the arithmetic formats.
template <typename Function>
void visit_target(Tensor& target, Function function) {
  if (target.dtype() == DType::f16) return function(target.data<Half>());
  with_value_type(target.dtype(), [&]<typename T>(T) { function(target.data<T>()); });
}

template <Method method, typename Element>
void apply(Element& element, Element value) {
  const std::atomic_ref<Element> target(element);
  if constexpr (method == Method::clear) {
    target.store(Element{}, relaxed);
  } else if constexpr (method == Method::store) {
    target.store(value, relaxed);
  } else if constexpr (method == Method::atomic_add && !std::is_same_v<Element, Half>) {
    target.fetch_add(value, relaxed);
  } else {
    Element seen = target.load(relaxed);
    while (!target.compare_exchange_weak(seen, sum(seen, value), relaxed)) {
    }
  }
}

/// Calls `function(place, value)` for the elements [begin, end) of the updates.
template <typename Element, typename Function>
void for_each_update(const ScatterGeometry& geometry, Tensors tensors, std::size_t begin,
                     std::size_t end, Function function) {
  const auto* indices = tensors[0]->data<std::int32_t>();
  std::size_t update = begin / geometry.slice_size;
  std::size_t element = begin % geometry.slice_size;
  for (std::size_t i = begin; i < end; ++i) {
    function(geometry.slot_of(indices, update) * geometry.slice_size + element,
             tensors[1]->get<Element>(geometry.value_offset(update, element)));
    if (++element == geometry.slice_size) {
      element = 0;
      ++update;
    }
  }
}

template <Method method, typename Element>
void apply_range(const ScatterGeometry& geometry, Tensors tensors, Element* target,
                 std::size_t begin, std::size_t end) {
  for_each_update<Element>(geometry, tensors, begin, end, [&](std::size_t place, Element value) {
    apply<method>(target[place], value);
  });
}

template <typename T>
void add_privately(const ScatterGeometry& geometry, Tensors tensors, T* copy, std::size_t begin,
                   std::size_t end) {
  const auto add = [copy](std::size_t place, T value) { copy[place] = sum(copy[place], value); };
  if (geometry.slice_size > 1 || geometry.slot_strides.size() != 1 || geometry.update_stride != 1)
    return for_each_update<T>(geometry, tensors, begin, end, add);
  Block<T> spare;
  for_each_block(begin, end, [&](std::size_t first, std::size_t count) {
    const std::uint32_t* places = tensors[0]->data<std::uint32_t>() + first;
    const T* values = load_block(*tensors[1], first, count, spare.data());
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) add(places[i], values[i]);
  });
}

template <Method method>
HostCall call_for(const ScatterGeometry& geometry) {
  return [geometry](Tensors tensors, ThreadPool& pool) {
    visit_target(*tensors[2], [&](auto* target) {
      // An atomic costs far more than a plain element, so threads pay off sooner.
      pool.for_ranges(geometry.updates * geometry.slice_size, task_size / 8,
                      [&](std::size_t begin, std::size_t end) {
                        apply_range<method>(geometry, tensors, target, begin, end);
                      });
    });
  };
}

template <typename Element>
void gather_into(Element& target, std::size_t index, const ScatterGeometry& geometry,
                 Tensors tensors, std::size_t first, std::size_t end) {
  const auto* indices = tensors[0]->data<std::int32_t>();
  const std::size_t slot = index / geometry.slice_size;
  const std::size_t element = index % geometry.slice_size;
  Element total = target;
  for (std::size_t update = first; update < end; ++update) {
    if (geometry.slot_of(indices, update) != slot) continue;
    total = sum(total, tensors[1]->get<Element>(geometry.value_offset(update, element)));
  }
  target = total;
}

}  // namespace

HostCall scatter_call(const ScatterGeometry& geometry, Method method) {
  if (method == Method::clear) return call_for<Method::clear>(geometry);
  if (method == Method::store) return call_for<Method::store>(geometry);
  if (method == Method::atomic_add) return call_for<Method::atomic_add>(geometry);
  return call_for<Method::cas>(geometry);
}

HostCall private_call(const ScatterGeometry& geometry, std::size_t share) {
  return [geometry, share](Tensors tensors, ThreadPool& pool) {
    with_value_type(tensors[3]->dtype(), [&]<typename T>(T) {
      const std::size_t outputs = geometry.outputs;
      const std::size_t count = geometry.updates * geometry.slice_size;
      pool.for_ranges(count, share, [&](std::size_t begin, std::size_t end) {
        T* copy = tensors[3]->data<T>() + begin / share * outputs;
        if (begin == 0) {
          std::copy_n(tensors[2]->data<T>(), outputs, copy);
        } else {
          std::fill_n(copy, outputs, T{});
        }
        add_privately(geometry, tensors, copy, begin, end);
      });
    });
  };
}

HostCall gather_call(const ScatterGeometry& geometry, std::size_t first, std::size_t end) {
  return [geometry, first, end](Tensors tensors, ThreadPool& pool) {
    const std::size_t grain = ceil_div(4 * task_size, end - first);
    visit_target(*tensors[2], [&](auto* target) {
      pool.for_each(geometry.outputs, grain, [&](std::size_t i) {
        gather_into(target[i], i, geometry, tensors, first, end);
      });
    });
  };
}

}  // namespace vkdrift
