#include "cmd/engine/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include "kernels/tensor/hash.hpp"

namespace vkdrift {

namespace {

bool survives_storage(const Tensor& tensor, const Precision& precision, Behaviours behaviours) {
  if (precision.stored(tensor.dtype()) != DType::f16) return true;
  for (std::size_t i = 0; i < tensor.count(); ++i) {
    const auto value = tensor.get<float>(i);
    if (emulated_half(value, behaviours) != value && !std::isnan(value)) return false;
  }
  return true;
}

bool is_constant(const Tensor& tensor) {
  const auto bytes = tensor.bytes();
  const std::size_t size = size_of(tensor.dtype());
  return bytes.size() > size && std::memcmp(bytes.data(), &bytes[size], bytes.size() - size) == 0;
}

Tensor in_storage_format(Tensor tensor, const Precision& precision, Behaviours behaviours) {
  const DType stored = precision.stored(tensor.dtype());
  if (stored == tensor.dtype() && !behaviours.change_halves()) return tensor;
  return stored_as(tensor, stored, behaviours);
}

/// In the tensor's own format, so that no device's rounding is left to differ from the reference's.
Tensor after(const Conversions::Input& conversion, const Tensor& tensor, Behaviours behaviours) {
  Tensor values = stored_as(tensor, conversion.dtype, behaviours);
  if (!conversion.layout.is_dense()) {
    std::vector<std::byte> memory(Places(values.shape(), conversion.layout).end() *
                                  size_of(values.dtype()));
    scatter(values, conversion.layout, memory);
    values = gather(memory, values.type(), conversion.layout);
  }
  // The way back would round again.
  if (is_quantised(values.dtype()) || is_quantised(tensor.dtype())) return values;
  return values.converted(tensor.dtype());
}

}  // namespace

StoredInputs::StoredInputs(const Trial& trial, ThreadPool& pool, Conversions own)
    : made_for(trial), conversions(std::move(own)) {
  const Behaviours behaviours = trial.emulation.behaviours;
  const bool has_expected = !trial.source->expected.empty();
  for (const auto& [name, input] : trial.source->inputs) {
    Tensor values = input.make(trial.seed, pool);
    are_rounded |= has_expected &&
                   (input.is_rounded || !survives_storage(values, trial.precision, behaviours));
    values = in_storage_format(std::move(values), trial.precision, behaviours);
    for (const Conversions::Input& conversion : conversions.inputs) {
      if (conversion.name != name) continue;
      const Tensor before = std::exchange(values, after(conversion, values, behaviours));
      are_rounded |= has_expected && !same_bytes(before.bytes(), values.bytes());
    }
    hashes[name] = hash_of(values.bytes());
    if (is_constant(values)) constant.push_back(name);
    tensors.emplace(name, std::move(values));
  }
}

bool StoredInputs::serves(const Trial& trial, const Conversions& others) const {
  return trial.source == made_for.source && trial.precision == made_for.precision &&
         trial.seed == made_for.seed && trial.standard == made_for.standard &&
         trial.emulation.behaviours == made_for.emulation.behaviours && conversions == others;
}

std::size_t input_bytes(const Case& source) {
  std::size_t bytes = 0;
  for (const auto& input : source.inputs) bytes += input.second.type.byte_size();
  return bytes;
}

std::shared_ptr<const StoredInputs> InputCache::get(const Trial& trial,
                                                    const Conversions& conversions,
                                                    ThreadPool& pool) {
  constexpr std::size_t most_entries = 128;
  const auto found = std::ranges::find_if(
      newest_first_, [&](const auto& inputs) { return inputs->serves(trial, conversions); });
  if (found != newest_first_.end()) {
    newest_first_.splice(newest_first_.begin(), newest_first_, found);
    return newest_first_.front();
  }
  // The old tensors go first, so that two large cases never take memory at once.
  std::size_t bytes = input_bytes(*trial.source);
  std::size_t entries = 0;
  newest_first_.remove_if([&](const auto& inputs) {
    bytes += input_bytes(*inputs->made_for.source);
    return bytes > capacity || ++entries >= most_entries;
  });
  return newest_first_.emplace_front(std::make_shared<StoredInputs>(trial, pool, conversions));
}

}  // namespace vkdrift
