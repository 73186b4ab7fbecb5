#include "cmd/capture/layer/reach.hpp"

#include <fmt/core.h>

#include <cstring>

namespace vkdrift::capture {
namespace {

[[noreturn]] void refuse_place(const Place& place, std::string_view cause) {
  throw std::runtime_error(fmt::format(
      "{} {}", place.is_address ? "an address" : fmt::format("binding {}", place.number), cause));
}

/// Nothing for a descriptor that is null or stale.
std::optional<Reach> reach_of(const Descriptor& descriptor, Reach reach, VkDeviceSize more) {
  reach.view = descriptor.view.lock();
  if (reach.view && !reach.view->obstacle.empty()) refuse_place(reach.place, reach.view->obstacle);
  const Range& range = reach.view ? reach.view->range : descriptor.range;
  reach.buffer = range.buffer.lock();
  reach.offset = range.offset + more;
  reach.place.size = reach.view ? reach.view->shape.byte_size() : range.size;
  reach.layout = descriptor.layout;
  if (!reach.buffer && (!reach.view || reach.view->image == VK_NULL_HANDLE)) return std::nullopt;
  if (reach.buffer && reach.offset + reach.place.size > reach.buffer->size)
    refuse_place(reach.place, "runs past the end of its buffer");
  return reach;
}

void add_binding(const Recording& state, Reach start, std::vector<Reach>& reaches) {
  constexpr std::string_view unknown =
      "is null, an inline uniform block or in a descriptor buffer, which capture does not follow";
  const std::uint32_t number = start.place.number;
  const auto bound = state.sets.find(start.place.set);
  const DescriptorSet* set = bound != state.sets.end() ? bound->second.set.get() : nullptr;
  if (set == nullptr || !set->layout || !set->layout->bindings.contains(number))
    refuse_place(start.place, unknown);
  const LayoutBinding& binding = set->layout->bindings.at(number);
  // A copy from a buffer that is then replaced and destroyed would break the program.
  if (binding.changes_after_binding)
    refuse_place(start.place, "is partially bound, or may be updated after it is bound");
  start.is_uniform = is_one_of(
      binding.type, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC});
  const std::size_t before = reaches.size();
  for (const auto& [element, descriptor] :
       std::ranges::subrange(set->descriptors.lower_bound({number, 0}),
                             set->descriptors.lower_bound({number, binding.count}))) {
    start.place.index = element[1];
    const auto& offsets = bound->second.dynamic_offsets;
    if (auto reach =
            reach_of(descriptor, start,
                     binding.is_dynamic() ? offsets.at(binding.first_dynamic + element[1]) : 0))
      reaches.push_back(*std::move(reach));
  }
  if (reaches.size() == before) refuse_place(start.place, unknown);
}

bool has_filtering_sampler(const Recording& state) {
  return std::ranges::any_of(state.sets, [](const auto& bound) {
    const auto filters = [](const auto& entry) { return entry.second.filters; };
    const DescriptorSet* set = bound.second.set.get();
    return set != nullptr && set->layout &&
           (std::ranges::any_of(set->descriptors, filters) ||
            std::ranges::any_of(set->layout->bindings, filters));
  });
}

/// Each reaches its whole buffer.
void add_addresses(const Device& device, const Use& use, Record& record,
                   std::vector<Reach>& reaches) {
  for (std::uint32_t at = 0; at + 8 <= record.push_constants.size(); at += 8) {
    VkDeviceAddress address = 0;
    std::memcpy(&address, &record.push_constants[at], sizeof(address));
    const std::shared_ptr<Buffer> buffer = buffer_at(device, address);
    if (!buffer) continue;
    reaches.push_back({.place = {.is_address = true,
                                 .number = at,
                                 .size = buffer->size,
                                 .pointed_at = address - buffer->address},
                       .use = use,
                       .buffer = buffer});
    std::fill_n(&record.push_constants[at], sizeof(address), 0);
  }
}

/// Bytes of a device memory, or layers of an image's level.
struct Span {
  std::array<std::uint64_t, 2> within;
  std::uint64_t begin;
  std::uint64_t end;
  auto operator<=>(const Span&) const = default;
};

Span span_of(const Reach& reach) {
  if (!reach.buffer) {
    const VkImageSubresourceLayers& part = reach.view->layers;
    return {{std::bit_cast<std::uint64_t>(reach.view->image), part.mipLevel + 2},
            part.baseArrayLayer,
            part.baseArrayLayer + part.layerCount};
  }
  const Buffer& buffer = *reach.buffer;
  const std::uint64_t begin = buffer.memory_offset + reach.offset;
  const bool is_sparse = buffer.memory == VK_NULL_HANDLE;
  return {{is_sparse ? std::bit_cast<std::uint64_t>(buffer.handle)
                     : std::bit_cast<std::uint64_t>(buffer.memory),
           is_sparse ? 1U : 0U},
          begin,
          begin + reach.place.size};
}

using Members = std::vector<Reach*>;

/// Those that overlap are together if one of them is written. The order is that of the bindings.
std::vector<Members> groups_of(std::vector<Reach>& reaches) {
  Members sorted;
  for (Reach& reach : reaches) sorted.push_back(&reach);
  std::ranges::stable_sort(sorted, {}, [](const Reach* reach) { return span_of(*reach); });
  std::vector<Members> groups;
  for (auto first = sorted.begin(); first != sorted.end();) {
    Span whole = span_of(**first);
    auto last = first + 1;
    for (; last != sorted.end() && span_of(**last).within == whole.within &&
           span_of(**last).begin < whole.end;
         ++last)
      whole.end = std::max(whole.end, span_of(**last).end);
    if (std::any_of(first, last, [](const Reach* reach) { return reach->use.is_written; })) {
      groups.emplace_back(first, last);
    } else {
      for (auto one = first; one != last; ++one) groups.push_back({*one});
    }
    first = last;
  }
  std::ranges::sort(groups, {}, [](const Members& group) { return std::ranges::min(group); });
  return groups;
}

Contents contents_of(const Members& group, std::size_t index) {
  const Reach& first = *group.front();
  Contents contents{.dtype = first.use.dtype};
  for (Reach* reach : group) {
    if (!(reach->view == first.view ||
          (reach->view && first.view && reach->view->shape == first.view->shape &&
           span_of(*reach) == span_of(first))))
      refuse_place(reach->place, "overlaps texels that are written in another shape");
    Place& place = reach->place;
    place.contents = index;
    place.offset = span_of(*reach).begin - span_of(first).begin;
    contents.size = std::max(contents.size, place.offset + place.size);
    if (!reach->use.is_written) continue;
    contents.dtype =
        contents.is_written ? common_dtype({contents.dtype, reach->use.dtype}) : reach->use.dtype;
    contents.is_written = true;
    if (place.offset % size_of(contents.dtype) != 0) contents.dtype = DType::u8;
  }
  if (contents.size % size_of(contents.dtype) != 0) contents.dtype = DType::u8;
  if (first.view) {
    contents.image = first.view->shape;
    contents.dtype = contents.image.format.dtype();
  }
  return contents;
}

}  // namespace

std::shared_ptr<Buffer> buffer_at(const Device& device, VkDeviceAddress address) {
  const auto above = device.addressed.upper_bound(address);
  if (above == device.addressed.begin()) return nullptr;
  std::shared_ptr<Buffer> buffer = std::prev(above)->second.lock();
  if (buffer && address - buffer->address >= buffer->size) buffer.reset();
  return buffer;
}

std::vector<Reach> find_reaches(const Device& device, const Recording& state,
                                const ShaderUses& uses, Record& record) {
  if (uses.samples && has_filtering_sampler(state))
    throw std::runtime_error("its sampler does not take the nearest texel and repeat");
  std::vector<Reach> reaches;
  for (const auto& [place, use] : uses.descriptors)
    add_binding(state, {.place = {.set = place[0], .number = place[1]}, .use = use}, reaches);
  if (uses.addresses) add_addresses(device, *uses.addresses, record, reaches);
  for (const Members& group : groups_of(reaches))
    record.contents.push_back(contents_of(group, record.contents.size()));
  for (const Reach& reach : reaches) {
    if (reach.buffer && !reach.buffer->can_be_copied)
      refuse_place(reach.place, "is in a buffer that cannot be copied");
    record.places.push_back(reach.place);
  }
  return reaches;
}

}  // namespace vkdrift::capture
