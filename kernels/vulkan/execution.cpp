#include "kernels/vulkan/execution.hpp"

#include <map>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "kernels/plan/hazards.hpp"
#include "kernels/shader/arguments.hpp"
#include "kernels/tensor/poison.hpp"
#include "kernels/vulkan/timed_commands.hpp"

namespace vkdrift {
namespace {

/// A dispatch with all that recording it takes.
struct BoundDispatch {
  const Pipeline* pipeline = nullptr;
  vk::raii::DescriptorSet descriptors{nullptr};
  std::vector<std::uint32_t> push_constants;
};

vk::raii::DescriptorPool create_descriptor_pool(const Device& device, const Plan& plan) {
  // One spare of each, because a pool cannot be empty.
  vk::DescriptorPoolSize size{.type = vk::DescriptorType::eStorageBuffer, .descriptorCount = 1};
  for (const Pass& pass : plan.passes) size.descriptorCount += pass.bindings.size();
  return device.handle().createDescriptorPool(
      {.flags = vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
       .maxSets = static_cast<std::uint32_t>(plan.passes.size() + 1),
       .poolSizeCount = 1,
       .pPoolSizes = &size});
}

class VulkanExecution : public Execution {
 public:
  VulkanExecution(const Device& device, Memory& memory, Pipelines& pipelines, const Plan& plan,
                  const NamedTensors& inputs)
      : device_(device),
        memory_(memory),
        plan_(plan),
        descriptor_pool_(create_descriptor_pool(device, plan)) {
    for (const Buffer& buffer : plan.buffers) {
      buffers_.push_back(memory.allocate(buffer.padded_size()));
    }
    for (const Pass& pass : plan.passes) {
      if (std::holds_alternative<HostCall>(pass.work)) {
        throw std::logic_error("a Vulkan plan holds a CPU pass");
      }
      if (const auto* dispatch = std::get_if<Dispatch>(&pass.work)) {
        dispatches_.emplace(&pass, bind(pass, *dispatch, pipelines.get(dispatch->shader)));
      }
    }
    initialise_buffers(inputs);
  }

  void run() override {
    device_.execute(device_.record(
        [&](const vk::raii::CommandBuffer& commands) { record_passes(commands, std::nullopt); }));
  }

  double time(Phase phase, std::size_t repeats) override {
    const Recorder record_batch = [&](const vk::raii::CommandBuffer& commands) {
      for (std::size_t i = 0; i < repeats; ++i) {
        if (i > 0) record_barrier(commands);
        record_passes(commands, phase);
      }
    };
    return batches_.try_emplace({phase, repeats}, device_, record_batch).first->second.run();
  }

  Tensor read(BufferId buffer) override {
    Tensor tensor(plan_.buffers.at(buffer).memory_type());
    memory_.download(buffers_[buffer], tensor.bytes());
    return tensor;
  }

 private:
  void initialise_buffers(const NamedTensors& inputs) {
    // Inputs too, so that a kernel which lets their padding into a result is caught.
    device_.execute(device_.record([&](const vk::raii::CommandBuffer& commands) {
      for (BufferId id = 0; id < buffers_.size(); ++id) {
        commands.fillBuffer(*buffers_[id].buffer, 0, VK_WHOLE_SIZE,
                            poison_word(plan_.buffers[id].type.dtype));
      }
    }));
    for (BufferId id = 0; id < buffers_.size(); ++id) {
      const Buffer& buffer = plan_.buffers[id];
      if (buffer.role == Role::input) {
        memory_.upload(input_for(buffer, inputs).bytes(), buffers_[id]);
      } else if (buffer.role == Role::constant) {
        memory_.upload(Tensor::filled(buffer.type, buffer.constant).bytes(), buffers_[id]);
      }
    }
  }

  BoundDispatch bind(const Pass& pass, const Dispatch& dispatch, const Pipeline& pipeline) {
    check_bindings(pass, *pipeline.interface);
    auto sets = device_.handle().allocateDescriptorSets({.descriptorPool = *descriptor_pool_,
                                                         .descriptorSetCount = 1,
                                                         .pSetLayouts = &*pipeline.set_layout});
    for (std::uint32_t slot = 0; slot < pass.bindings.size(); ++slot) {
      const vk::DescriptorBufferInfo info{.buffer = *buffers_[pass.bindings[slot].buffer].buffer,
                                          .range = VK_WHOLE_SIZE};
      const vk::WriteDescriptorSet write{.dstSet = *sets.front(),
                                         .dstBinding = slot,
                                         .descriptorCount = 1,
                                         .descriptorType = vk::DescriptorType::eStorageBuffer,
                                         .pBufferInfo = &info};
      device_.handle().updateDescriptorSets(write, {});
    }
    return {.pipeline = &pipeline,
            .descriptors = std::move(sets.front()),
            .push_constants = pack_push_constants(dispatch, *pipeline.interface)};
  }

  void record_passes(const vk::raii::CommandBuffer& commands, std::optional<Phase> only) const {
    HazardTracker hazards;
    for (const Pass& pass : plan_.passes) {
      if (only && pass.phase != *only) continue;
      if (hazards.needs_barrier_before(pass)) record_barrier(commands);
      if (const auto* dispatch = std::get_if<Dispatch>(&pass.work)) {
        record_dispatch(commands, *dispatch, dispatches_.at(&pass));
      } else {
        commands.fillBuffer(*buffers_[pass.bindings.front().buffer].buffer, 0, VK_WHOLE_SIZE, 0);
      }
    }
  }

  static void record_dispatch(const vk::raii::CommandBuffer& commands, const Dispatch& dispatch,
                              const BoundDispatch& bound) {
    const Pipeline& pipeline = *bound.pipeline;
    commands.bindPipeline(vk::PipelineBindPoint::eCompute, *pipeline.handle);
    commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *pipeline.layout, 0,
                                *bound.descriptors, {});
    if (!bound.push_constants.empty()) {
      commands.pushConstants<std::uint32_t>(*pipeline.layout, vk::ShaderStageFlagBits::eCompute, 0,
                                            bound.push_constants);
    }
    const auto [x, y, z] = dispatch.workgroups;
    commands.dispatch(x, y, z);
  }

  const Device& device_;
  Memory& memory_;
  const Plan& plan_;
  std::vector<DeviceBuffer> buffers_;
  vk::raii::DescriptorPool descriptor_pool_;
  std::map<const Pass*, BoundDispatch> dispatches_;
  std::map<std::pair<Phase, std::size_t>, TimedCommands> batches_;
};

}  // namespace

std::unique_ptr<Execution> prepare_execution(const Device& device, Memory& memory,
                                             Pipelines& pipelines, const Plan& plan,
                                             const NamedTensors& inputs) {
  return std::make_unique<VulkanExecution>(device, memory, pipelines, plan, inputs);
}

}  // namespace vkdrift
