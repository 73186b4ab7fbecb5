#include "cmd/capture/layer/snapshot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cmd/capture/layer/journal.hpp"
#include "cmd/capture/layer/reach.hpp"
#include "kernels/platform/files.hpp"
#include "kernels/tensor/hash.hpp"

namespace vkdrift::capture {
namespace {

const ShaderUses& analyse(Pipeline& pipeline) {
  Record& start = pipeline.start;
  if (!pipeline.module) throw std::runtime_error("its pipeline was made without SPIR-V");
  start.shader = "shaders/" + hash_of(std::as_bytes(std::span(pipeline.module->words))) + ".spv";
  start.key = fmt::format("{} {} {} {} {}", start.device, start.shader, start.entry_point,
                          start.spec_constants, start.subgroup_size);
  return pipeline.uses.emplace(uses_of(pipeline.module->words, start.entry_point));
}

/// It outlasts an edit of the shader, so that two captures of a program pair up.
std::string hash_of_sizes(const Record& record) {
  std::vector<std::size_t> sizes;
  for (const Place& place : record.places)
    sizes.insert(sizes.end(), {place.set, place.number, place.contents,
                               place.offset + place.pointed_at, place.size});
  for (const Contents& contents : record.contents) {
    const Image& image = contents.image;
    sizes.insert(sizes.end(), {image.width, image.height, image.depth, size_of(contents.dtype)});
  }
  return hash_of(std::as_bytes(std::span(sizes)));
}

std::vector<Reach> describe(const Device& device, const Recording& state, const Grid& grid,
                            Snapshot& snapshot) {
  if (!state.pipeline) throw std::runtime_error("it runs a shader object, and no pipeline");
  Pipeline& pipeline = *state.pipeline;
  snapshot.record.name = pipeline.start.name;
  const ShaderUses& uses = pipeline.uses ? *pipeline.uses : analyse(pipeline);
  if (grid.has_base) throw std::runtime_error("its first workgroup is not 0");
  if (state.is_conditional) throw std::runtime_error("it runs under conditional rendering");
  Record record = pipeline.start;
  record.workgroups = grid.workgroups;
  record.push_constants = state.push_constants;
  record.push_constants.resize(pipeline.push_size);
  std::vector<Reach> reaches = find_reaches(device, state, uses, record);
  const std::string sizes = hash_of_sizes(record);
  record.key =
      hash_of(fmt::format("{} {} {} {} {}", record.name, record.key, record.workgroups, sizes,
                          hash_of(std::as_bytes(std::span(record.push_constants)))));
  if (record.name.empty()) record.name = "dispatch-" + sizes.substr(0, 4);
  snapshot.record = std::move(record);
  snapshot.module = pipeline.module;
  for (std::size_t i = 0; i < reaches.size(); ++i) {
    if (reaches[i].is_uniform) snapshot.uniforms.push_back(i);
    if (uses.addresses && reaches[i].use.is_read && !reaches[i].view)
      snapshot.address_sources.push_back(i);
  }
  snapshot.is_indirect = grid.indirect != VK_NULL_HANDLE;
  return reaches;
}

/// Throws with the cause if it gets no room.
void stage(Device& device, Recording& state, Snapshot& snapshot) {
  std::size_t size = staging_alignment;
  for (const Contents& contents : snapshot.record.contents) {
    const std::size_t room = round_up(contents.size, staging_alignment);
    snapshot.offsets.push_back({size, size + room});
    size += room * (contents.is_written ? 2 : 1);
  }
  const std::size_t earlier = state.counts[snapshot.record.key]++;
  journal()->check_room(snapshot, earlier, device.staging->held() + size);
  snapshot.staged = device.staging->take(size);
  if (!snapshot.staged.owner) throw std::runtime_error("the device has no memory for its copies");
}

class Copier {
 public:
  Copier(const Calls& next, VkCommandBuffer commands, const Snapshot& snapshot,
         std::vector<Reach> reaches)
      : next_(next), commands_(commands), snapshot_(snapshot), reaches_(std::move(reaches)) {
    std::ranges::sort(reaches_, {}, [](const Reach& reach) { return reach.place.offset; });
  }

  void copy_before(const Grid& grid) const {
    barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
    const VkBufferCopy counts{grid.indirect_offset, snapshot_.staged.offset,
                              sizeof(VkDispatchIndirectCommand)};
    if (grid.indirect != VK_NULL_HANDLE)
      next_.CmdCopyBuffer(commands_, grid.indirect, snapshot_.staged.buffer, 1, &counts);
    copy_contents(false);
  }

  void copy_after() const {
    barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
    copy_contents(true);
  }

 private:
  static constexpr VkAccessFlags any_access =
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

  void barrier(VkPipelineStageFlags from, VkPipelineStageFlags to) const {
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, any_access, any_access};
    next_.CmdPipelineBarrier(commands_, from, to, 0, 1, &all, 0, nullptr, 0, nullptr);
  }

  void change_layout(const TexelView& view, VkImageLayout from, VkImageLayout to) const {
    const VkImageMemoryBarrier change{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = any_access,
        .dstAccessMask = any_access,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = view.image,
        .subresourceRange = {view.layers.aspectMask, view.layers.mipLevel, 1,
                             view.layers.baseArrayLayer, view.layers.layerCount}};
    if (from != to)
      next_.CmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                               &change);
  }

  void copy_image(const Reach& reach, VkDeviceSize target) const {
    const TexelView& view = *reach.view;
    const VkImageLayout layout = reach.layout == VK_IMAGE_LAYOUT_GENERAL
                                     ? reach.layout
                                     : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    const VkBufferImageCopy region{
        .bufferOffset = target, .imageSubresource = view.layers, .imageExtent = view.extent};
    change_layout(view, reach.layout, layout);
    next_.CmdCopyImageToBuffer(commands_, view.image, layout, snapshot_.staged.buffer, 1, &region);
    change_layout(view, layout, reach.layout);
  }

  void copy_contents(bool is_after) const {
    std::vector<std::size_t> copied(snapshot_.offsets.size());
    for (const Reach& reach : reaches_) {
      const Place& place = reach.place;
      const std::size_t end = place.offset + place.size;
      std::size_t& done = copied[place.contents];
      if (done >= end || (is_after && !snapshot_.record.contents[place.contents].is_written))
        continue;
      const VkBufferCopy rest{
          reach.offset + done - place.offset,
          snapshot_.staged.offset + snapshot_.offsets[place.contents][is_after ? 1 : 0] + done,
          end - done};
      if (reach.buffer) {
        next_.CmdCopyBuffer(commands_, reach.buffer->handle, snapshot_.staged.buffer, 1, &rest);
      } else {
        copy_image(reach, rest.dstOffset);
      }
      done = end;
    }
    barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  }

  const Calls& next_;
  VkCommandBuffer commands_;
  const Snapshot& snapshot_;
  std::vector<Reach> reaches_;
};

}  // namespace

void record_with_snapshot(Device& device, VkCommandBuffer commands, const Grid& grid,
                          const std::function<void()>& record_dispatch) {
  auto lock = lock_layer();
  Recording& state = device.command_buffers[commands].recording;
  const auto snapshot = std::make_shared<Snapshot>();
  Record& record = snapshot->record;
  const auto is_chosen = [&, &filter = journal()->settings().filter] {
    return filter.empty() || matches_glob(filter, record.name);
  };
  std::vector<Reach> reaches;
  try {
    reaches = describe(device, state, grid, *snapshot);
    if (is_chosen()) stage(device, state, *snapshot);
  } catch (const std::exception& error) {
    record = {record.name.empty() ? "dispatch" : record.name, error.what(), record.key};
  }
  state.dispatches.push_back(is_chosen() ? snapshot : nullptr);
  lock.unlock();
  if (!snapshot->staged.owner) return record_dispatch();
  const Copier copier(device.next, commands, *snapshot, std::move(reaches));
  copier.copy_before(grid);
  record_dispatch();
  copier.copy_after();
}

}  // namespace vkdrift::capture
