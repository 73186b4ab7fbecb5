#include "kernels/plan/emulation.hpp"

#include <algorithm>
#include <cmath>
#include "kernels/tensor/float_format.hpp"

namespace vkdrift {

namespace {

LimitsByName limits_of(const Emulation& emulation) {
  if (!emulation.behaviours.has(Behaviour::low_limits)) return {};
  if (!emulation.limits.empty()) return emulation.limits;
  return {{"maxComputeWorkGroupCount", 65535},
          {"maxComputeWorkGroupInvocations", 128},
          {"maxComputeSharedMemorySize", 16384},
          {"maxStorageBufferRange", std::size_t{1} << 27U},
          {"maxPerStageDescriptorStorageBuffers", 4},
          {"maxPushConstantsSize", 128},
          {"maxBoundDescriptorSets", 4},
          {"maxImageDimension2D", 4096}};
}

void narrow_into(const Tensor& wide, Tensor& halves, Behaviours behaviours) {
  for (std::size_t i = 0; i < wide.count(); ++i)
    halves.set(i, emulated_half(wide.get<float>(i), behaviours));
}

/// The CPU's kernels take any format, so this one works on f32 and its results are stored
/// afterwards.
HostCall storing_as(HostCall call, std::vector<Binding> bindings, Behaviours behaviours) {
  return [call = std::move(call), bindings = std::move(bindings), behaviours](Tensors tensors,
                                                                              ThreadPool& pool) {
    std::map<std::size_t, Tensor> wide;
    std::vector<Tensor*> bound(tensors.begin(), tensors.end());
    for (std::size_t slot = 0; slot < bound.size(); ++slot) {
      if (bound[slot]->dtype() == DType::f16)
        bound[slot] = &wide.emplace(slot, widened(*bound[slot])).first->second;
    }
    call(bound, pool);
    for (const auto& [slot, values] : wide) {
      if (bindings[slot].writes) narrow_into(values, *tensors[slot], behaviours);
    }
  };
}

}  // namespace

float emulated_half(float value, Behaviours behaviours) {
  if (!std::isfinite(value)) return value;
  const bool truncates = behaviours.has(Behaviour::toward_zero);
  const double spacing = f16_format.ulp(value);
  double size = truncates ? std::floor(std::abs(value) / spacing) * spacing
                          : f16_format.round(std::abs(value));
  if (truncates || behaviours.has(Behaviour::saturate)) size = std::min(size, f16_format.largest());
  if (behaviours.has(Behaviour::flush) && size < f16_format.smallest_normal) size = 0;
  return std::copysign(static_cast<float>(size), value);
}

Tensor stored_as(const Tensor& tensor, DType dtype, Behaviours behaviours) {
  if (dtype != DType::f16 || !behaviours.change_halves()) return tensor.converted(dtype);
  Tensor halves({dtype, tensor.shape()});
  narrow_into(tensor, halves, behaviours);
  return halves;
}

Tensor widened(const Tensor& tensor) {
  constexpr std::size_t slack = 4096;
  const Tensor values = tensor.converted(is_float(tensor.dtype()) ? DType::f32 : tensor.dtype());
  Tensor roomy(values.type(), allocate_bytes(values.bytes().size(), slack));
  std::copy(values.bytes().begin(), values.bytes().end(), roomy.bytes().begin());
  return roomy;
}

Limits emulated(Limits limits, const Emulation& emulation) {
  for (const auto& [name, value] : limits_of(emulation)) {
    if (name == "maxComputeWorkGroupCount")
      limits.max_workgroups = std::min(limits.max_workgroups, value);
    if (name == "maxImageDimension2D")
      limits.max_image_size = std::min(limits.max_image_size, value);
  }
  return limits;
}

Plan emulated(Plan plan, const Emulation& emulation) {
  const Behaviours behaviours = emulation.behaviours;
  plan.lowered_limits = limits_of(emulation);
  for (View& view : plan.views) {
    if (view.role == Role::constant && view.type.dtype == DType::f16)
      view.constant = emulated_half(static_cast<float>(view.constant), behaviours);
  }
  for (Pass& pass : plan.passes) {
    if (auto* dispatch = std::get_if<Dispatch>(&pass.work))
      dispatch->shader.behaviours = behaviours;
    auto* call = std::get_if<HostCall>(&pass.work);
    if (call != nullptr && behaviours.change_halves())
      *call = storing_as(std::move(*call), pass.bindings, behaviours);
  }
  return plan;
}

}  // namespace vkdrift
