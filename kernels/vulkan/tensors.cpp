#include "kernels/vulkan/tensors.hpp"

#include "kernels/tensor/poison.hpp"

namespace vkdrift {

DeviceTensors::DeviceTensors(const Device& device, Memory& memory, const Plan& plan,
                             const NamedTensors& inputs)
    : device_(device), memory_(memory), plan_(plan) {
  for (const Buffer& wanted : plan.buffers) {
    if (wanted.image) {
      held_.emplace_back(create_image(device, memory, *wanted.image, wanted.type.dtype,
                                      poison_word(wanted.type.dtype)));
    } else {
      held_.emplace_back(memory.allocate(wanted.padded_size()));
    }
  }
  // Inputs too, so that a kernel which lets their padding into a result is caught.
  device.execute(device.record([&](const vk::raii::CommandBuffer& commands) {
    for (BufferId id = 0; id < held_.size(); ++id) {
      if (plan.buffers[id].image) continue;
      commands.fillBuffer(buffer(id), 0, VK_WHOLE_SIZE, poison_word(plan.buffers[id].type.dtype));
    }
  }));
  for (BufferId id = 0; id < held_.size(); ++id) {
    const Buffer& wanted = plan.buffers[id];
    if (wanted.role == Role::input) {
      memory.upload(input_for(wanted, inputs).bytes(), std::get<DeviceBuffer>(held_[id]));
    } else if (wanted.role == Role::constant) {
      memory.upload(Tensor::filled(wanted.type, wanted.constant).bytes(),
                    std::get<DeviceBuffer>(held_[id]));
    }
  }
}

Tensor DeviceTensors::read(BufferId id) {
  Tensor tensor(plan_.buffers.at(id).memory_type());
  if (const auto* image = std::get_if<DeviceImage>(&held_[id])) {
    memory_.download(copy_to_buffer(device_, memory_, *image), tensor.bytes());
  } else {
    memory_.download(std::get<DeviceBuffer>(held_[id]), tensor.bytes());
  }
  return tensor;
}

}  // namespace vkdrift
