// usage: capture-client SCENE...
// Runs scenes of dispatches with the modules in the working directory, and prints a checksum.

#include <csignal>
#include <map>
#include <thread>

#include "tests/clients/gpu.hpp"

namespace client {
namespace {

void run_once(Gpu& gpu, const Kernel& kernel, float scale = 0.7F, std::size_t queue = 0) {
  gpu.run(gpu.record([&](const Commands& commands) {
    kernel.bind(commands, scale);
    dispatch(commands);
  }),
          queue);
}

void step(Gpu& gpu, const std::string& name, std::uint32_t from, std::uint32_t to,
          float scale = 0.7F) {
  const Kernel kernel = gpu.kernel(name);
  gpu.write(kernel, 0, {gpu.slot(from), gpu.slot(to)});
  run_once(gpu, kernel, scale);
}

void by_template(Gpu& gpu, bool is_pushed) {
  const Kernel kernel = gpu.kernel(is_pushed ? "pushed-template" : "template", "PLAIN",
                                   {eStorageBuffer, eStorageBuffer}, is_pushed);
  const std::array data{gpu.slot(9), gpu.slot(0), gpu.slot(9), gpu.slot(1)};
  const vk::DescriptorUpdateTemplateEntry entry{
      0, 0, 2, eStorageBuffer, sizeof(data[0]), 2 * sizeof(data[0])};
  using Type = vk::DescriptorUpdateTemplateType;
  const auto update = gpu.device.createDescriptorUpdateTemplate(
      {.descriptorUpdateEntryCount = 1,
       .pDescriptorUpdateEntries = &entry,
       .templateType = is_pushed ? Type{VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR}
                                 : Type::eDescriptorSet,
       .descriptorSetLayout = *kernel.set_layout,
       .pipelineBindPoint = compute,
       .pipelineLayout = *kernel.layout});
  if (!is_pushed) kernel.set.updateWithTemplate(*update, data);
  gpu.run(gpu.record([&](const Commands& commands) {
    kernel.bind(commands, 0.7F);
    if (is_pushed) commands.pushDescriptorSetWithTemplateKHR(*update, *kernel.layout, 0, data);
    dispatch(commands);
  }));
}

void descriptors(Gpu& gpu) {
  by_template(gpu, false);
  by_template(gpu, true);
  const Kernel pushed = gpu.kernel("pushed", "PLAIN", {eStorageBuffer, eStorageBuffer}, true);
  const Kernel dynamic = gpu.kernel("dynamic", "UNIFORM",
                                    {eStorageBufferDynamic, eStorageBuffer, eUniformBufferDynamic});
  gpu.write(dynamic, 0, {gpu.slot(0)}, eStorageBufferDynamic);
  gpu.write(dynamic, 1, {gpu.slot(3)});
  gpu.write(dynamic, 2, {{*gpu.buffer, 0, 16}}, eUniformBufferDynamic);
  gpu.run(gpu.record([&](const Commands& commands) {
    pushed.bind(commands, 0.7F);
    for (const std::uint32_t binding : {0, 1}) {
      const auto range = gpu.slot(1 + binding);
      commands.pushDescriptorSetKHR(compute, *pushed.layout, 0,
                                    vk::WriteDescriptorSet{.dstBinding = binding,
                                                           .descriptorCount = 1,
                                                           .descriptorType = eStorageBuffer,
                                                           .pBufferInfo = &range});
    }
    dispatch(commands);
    // Only their uniforms tell these two apart.
    for (const std::uint32_t uniforms : {20, 21}) {
      dynamic.bind(commands, 0.7F,
                   {2 * slot_bytes, static_cast<std::uint32_t>(uniforms * slot_bytes)});
      dispatch(commands);
    }
  }));
  const Kernel source = gpu.kernel("unused");
  const Kernel copied = gpu.kernel("copied", "TO_HALVES");
  gpu.write(source, 0, {gpu.slot(3), gpu.slot(19)});
  gpu.device.updateDescriptorSets(
      {},
      vk::CopyDescriptorSet{.srcSet = *source.set, .dstSet = *copied.set, .descriptorCount = 2});
  run_once(gpu, copied);
}

void command_buffers(Gpu& gpu) {
  const Kernel indirect = gpu.kernel("indirect");
  const Kernel secondary = gpu.kernel("secondary");
  gpu.write(indirect, 0, {gpu.slot(3), gpu.slot(4)});
  gpu.write(secondary, 0, {gpu.slot(4), gpu.slot(4)});
  const Commands& inner = gpu.record(
      [&](const Commands& commands) {
        secondary.bind(commands, 0.7F);
        dispatch(commands);
      },
      vk::CommandBufferLevel::eSecondary);
  const Commands& outer = gpu.record([&](const Commands& commands) {
    indirect.bind(commands, 0.7F);
    commands.dispatchIndirect(*gpu.buffer, 31 * slot_bytes);
    barrier(commands);
    commands.executeCommands(*inner);
  });
  // The data and the counts come after the recording, and change between submissions.
  for (const std::uint32_t workgroups : {4, 4, 2}) {
    const std::array counts{workgroups, 1U, 1U};
    std::memcpy(&gpu.floats[31 * slot_bytes / sizeof(float)], counts.data(), sizeof(counts));
    gpu.floats[3 * slot_bytes / sizeof(float)] += 1;
    gpu.run(outer);
  }
}

void threads(Gpu& gpu) {
  const std::array kernels{gpu.kernel("thread-0"), gpu.kernel("thread-1")};
  const auto work = [&](std::uint32_t number) {
    gpu.write(kernels.at(number), 0, {gpu.slot(4), gpu.slot(5 + number)});
    for (int i = 0; i < 20; ++i) run_once(gpu, kernels.at(number), 0.7F, number);
  };
  const std::jthread one(work, 0);
  const std::jthread other(work, 1);
}

/// The submission waits for what the host does after it.
void timeline(Gpu& gpu) {
  const Kernel kernel = gpu.kernel("timeline");
  gpu.write(kernel, 0, {gpu.slot(5), gpu.slot(7)});
  const vk::SemaphoreTypeCreateInfo type{.semaphoreType = vk::SemaphoreType::eTimeline};
  const auto semaphore = gpu.device.createSemaphore({.pNext = &type});
  const auto at = [&](std::uint64_t value) {
    return vk::SemaphoreSubmitInfo{.semaphore = *semaphore,
                                   .value = value,
                                   .stageMask = vk::PipelineStageFlagBits2::eAllCommands};
  };
  const std::array points{at(1), at(2)};
  const vk::CommandBufferSubmitInfo work{.commandBuffer =
                                             *gpu.record([&](const Commands& commands) {
                                               kernel.bind(commands, 0.7F);
                                               dispatch(commands);
                                             })};
  gpu.queues.back().submit2(vk::SubmitInfo2{.waitSemaphoreInfoCount = 1,
                                            .pWaitSemaphoreInfos = points.data(),
                                            .commandBufferInfoCount = 1,
                                            .pCommandBufferInfos = &work,
                                            .signalSemaphoreInfoCount = 1,
                                            .pSignalSemaphoreInfos = &points[1]});
  gpu.device.signalSemaphore({.semaphore = *semaphore, .value = 1});
  std::ignore = gpu.device.waitSemaphores(
      {.semaphoreCount = 1, .pSemaphores = &*semaphore, .pValues = &points[1].value}, UINT64_MAX);
  gpu.device.waitIdle();
}

void images(Gpu& gpu) {
  constexpr auto format = vk::Format::eR16G16B16A16Sfloat;
  constexpr vk::ImageSubresourceRange whole{vk::ImageAspectFlagBits::eColor, 0, 1, 0, 1};
  const auto image = gpu.device.createImage(
      {.imageType = vk::ImageType::e3D,
       .format = format,
       .extent = {8, 8, 4},
       .mipLevels = 1,
       .arrayLayers = 1,
       .usage = vk::ImageUsageFlagBits::eStorage | vk::ImageUsageFlagBits::eSampled});
  image.bindMemory(*gpu.allocate(image.getMemoryRequirements(), {}), 0);
  const auto view = gpu.device.createImageView({.image = *image,
                                                .viewType = vk::ImageViewType::e3D,
                                                .format = format,
                                                .subresourceRange = whole});
  const auto sampler = gpu.device.createSampler({});
  const auto texels = gpu.device.createBufferView({.buffer = *gpu.buffer,
                                                   .format = vk::Format::eR32Sfloat,
                                                   .offset = 8 * slot_bytes,
                                                   .range = slot_bytes});
  const Kernel to = gpu.kernel("to-image", "TO_IMAGE", {eStorageBuffer, eStorageImage});
  const Kernel from =
      gpu.kernel("from-image", "FROM_IMAGE", {eCombinedImageSampler, eStorageBuffer});
  const Kernel fetch =
      gpu.kernel("from-texels", "FROM_TEXELS", {eUniformTexelBuffer, eStorageBuffer});
  using enum vk::ImageLayout;
  const auto write = [&](const Kernel& kernel, std::uint32_t binding, vk::DescriptorType type,
                         vk::ImageLayout layout) {
    const vk::DescriptorImageInfo info{*sampler, *view, layout};
    gpu.device.updateDescriptorSets(vk::WriteDescriptorSet{.dstSet = *kernel.set,
                                                           .dstBinding = binding,
                                                           .descriptorCount = 1,
                                                           .descriptorType = type,
                                                           .pImageInfo = &info,
                                                           .pTexelBufferView = &*texels},
                                    {});
  };
  gpu.write(to, 0, {gpu.slot(7)});
  write(to, 1, eStorageImage, eGeneral);
  write(from, 0, eCombinedImageSampler, eShaderReadOnlyOptimal);
  gpu.write(from, 1, {gpu.slot(8)});
  write(fetch, 0, eUniformTexelBuffer, eGeneral);
  gpu.write(fetch, 1, {gpu.slot(9)});
  gpu.run(gpu.record([&](const Commands& commands) {
    const auto change = [&](vk::ImageLayout before, vk::ImageLayout after) {
      constexpr auto all = vk::PipelineStageFlagBits::eAllCommands;
      const auto any = vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite;
      commands.pipelineBarrier(all, all, {}, {}, {},
                               vk::ImageMemoryBarrier{.srcAccessMask = any,
                                                      .dstAccessMask = any,
                                                      .oldLayout = before,
                                                      .newLayout = after,
                                                      .image = *image,
                                                      .subresourceRange = whole});
    };
    change(eUndefined, eGeneral);
    to.bind(commands, 0.7F);
    dispatch(commands);
    change(eGeneral, eShaderReadOnlyOptimal);
    for (const Kernel* kernel : {&from, &fetch}) {
      kernel->bind(commands, 0.7F);
      dispatch(commands);
    }
  }));
}

void addresses(Gpu& gpu) {
  const Kernel kernel = gpu.kernel("addresses", "ADDRESSES");
  const vk::DeviceAddress start = gpu.device.getBufferAddress({.buffer = *gpu.buffer});
  gpu.run(gpu.record([&](const Commands& commands) {
    kernel.bind(commands, 0.7F);
    commands.pushConstants<vk::DeviceAddress>(
        *kernel.layout, vk::ShaderStageFlagBits::eCompute, 8,
        {start + 9 * slot_bytes, start + 10 * slot_bytes + 4});
    dispatch(commands);
  }));
}

/// The source's range takes in the target's, and `shift` says whether they also meet.
void overlap(Gpu& gpu, const char* name, vk::DeviceSize shift) {
  const Kernel kernel = gpu.kernel(name);
  gpu.write(kernel, 0,
            {{*gpu.buffer, 10 * slot_bytes, 3 * slot_bytes},
             {*gpu.buffer, 10 * slot_bytes + shift, slot_bytes}});
  run_once(gpu, kernel);
}

void mechanisms(Gpu& gpu) {
  for (const auto part : {descriptors, command_buffers, threads, timeline, images, addresses})
    part(gpu);
  overlap(gpu, "overlap", 2 * slot_bytes);
}

/// Each step feeds the next. The faulty driver knows the third by its scale.
void chain(Gpu& gpu) {
  for (std::uint32_t i = 1; i <= 5; ++i)
    step(gpu, "step-" + std::to_string(i), i - 1, i, i == 3 ? 3 : 0.7F);
}

/// Its fourth run overflows.
void overflow(Gpu& gpu) {
  for (int i = 0; i < 6; ++i) step(gpu, "grow", 0, 0, 1e10F);
  step(gpu, "pass-on", 0, 1);
}

/// Two dispatches, 100,000 times in all, without a wait.
void repeats(Gpu& gpu) {
  const std::array kernels{gpu.kernel("there"), gpu.kernel("back")};
  gpu.write(kernels[0], 0, {gpu.slot(0), gpu.slot(1)});
  gpu.write(kernels[1], 0, {gpu.slot(1), gpu.slot(0)});
  const Commands& hundred = gpu.record([&](const Commands& commands) {
    for (std::size_t i = 0; i < 100; ++i) {
      kernels[i % 2].bind(commands, 1);
      commands.dispatch(1, 1, 1);
      barrier(commands);
    }
  });
  for (int i = 0; i < 1000; ++i) gpu.submit(hundred);
  gpu.device.waitIdle();
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  const std::map<std::string, std::function<void(Gpu&)>> scenes{
      {"mechanisms", mechanisms},
      {"chain", chain},
      {"overflow", overflow},
      {"repeats", repeats},
      {"race", [](Gpu& gpu) { overlap(gpu, "race", 256); }},
      {"idle", [](Gpu&) {}},
      {"die", [](Gpu&) { std::raise(SIGKILL); }}};
  Gpu gpu;
  for (int i = 1; i < argc; ++i) scenes.at(argv[i])(gpu);
  const std::string_view bytes(reinterpret_cast<const char*>(gpu.floats), slots * slot_bytes);
  std::cout << "checksum " << std::hash<std::string_view>()(bytes) << '\n';
}
