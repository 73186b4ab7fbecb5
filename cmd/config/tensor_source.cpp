#include "cmd/config/tensor_source.hpp"

#include <fmt/core.h>

#include "kernels/cpu/blocks.hpp"
#include "kernels/tensor/half.hpp"
#include "kernels/tensor/npy.hpp"

namespace vkdrift {
namespace {

Tensor make_random(const TensorType& type, RandomSpec spec, std::int64_t seed, ThreadPool& pool) {
  spec.seed += static_cast<std::uint64_t>(seed);
  Tensor tensor(type);
  pool.for_ranges(tensor.count(), task_size, [&](std::size_t begin, std::size_t end) {
    fill_random(tensor, spec, begin, end);
  });
  return tensor;
}

Tensor read_file(const TensorType& type, const std::filesystem::path& path) {
  try {
    if (!is_numpy_file(path)) return read_raw(path, type);
    Tensor tensor = read_npy(path, type.dtype);
    if (tensor.shape() != type.shape || is_float(tensor.dtype()) != is_float(type.dtype))
      throw NpyError("it changed after the config was checked");
    return tensor.dtype() == type.dtype ? std::move(tensor) : tensor.converted(type.dtype);
  } catch (const NpyError& error) {
    throw NpyError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

Tensor make_whole(const TensorSource& source, std::int64_t seed, ThreadPool& pool) {
  const TensorType& type = source.type;
  const auto& values = source.values;
  if (const auto* data = std::get_if<std::vector<double>>(&values))
    return Tensor::from_values(type, *data);
  if (const auto* fill = std::get_if<double>(&values)) return Tensor::filled(type, *fill);
  if (const auto* spec = std::get_if<RandomSpec>(&values))
    return make_random(type, *spec, seed, pool);
  if (const auto* ramp = std::get_if<Ramp>(&values))
    return generate_tensor(
        type, [&](std::size_t i) { return ramp->start + ramp->step * static_cast<double>(i); });
  if (std::holds_alternative<AllHalves>(values))
    return generate_tensor(type, [](std::size_t i) {
      return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(i)));
    });
  return read_file(type, std::get<std::filesystem::path>(values));
}

}  // namespace

Tensor TensorSource::make(std::int64_t seed, ThreadPool& pool) const {
  Tensor tensor = make_whole(*this, seed, pool);
  // A block's overrides arrive together, since each may change its scale.
  std::vector<double> block(format_of(type.dtype).block_length);
  for (auto next = overrides.begin(); next != overrides.end();) {
    const std::size_t first = next->first / block.size() * block.size();
    tensor.read(first, block);
    for (; next != overrides.end() && next->first < first + block.size(); ++next)
      block[next->first - first] = next->second;
    tensor.write(first, block);
  }
  return tensor;
}

}  // namespace vkdrift
