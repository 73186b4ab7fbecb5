#include "kernels/interpreter/buffer.hpp"

namespace vkdrift::interpreter {

Value Buffer::bare(std::size_t index) const {
  const std::size_t offset = index * granule;
  if (offset + buffer_slack > bytes.size()) return {};
  Value value{bits_at(offset, granule), {.is_restarted = is_adopted}};
  if (offset < unset.size() && unset[offset]) value.marks.unknown = all_bytes;
  return value;
}

Value Buffer::load_marked(std::size_t offset, std::size_t size) const {
  return join_granules(offset >> std::countr_zero(granule), size >> std::countr_zero(granule),
                       granule, [this](std::size_t index) {
                         const Entry* found = find(index);
                         return found != nullptr ? found->value : bare(index);
                       });
}

const Buffer::Entry* Buffer::find(std::size_t index) const {
  const std::size_t page = index / page_size;
  return page < pages_.size() && pages_[page] ? &(*pages_[page])[index % page_size] : nullptr;
}

Buffer::Entry& Buffer::entry(std::size_t index) {
  if (pages_.empty()) pages_.resize(bytes.size() / granule / page_size + 1);
  std::unique_ptr<Page>& page = pages_[index / page_size];
  if (!page) {
    page = std::make_unique<Page>();
    for (std::size_t i = 0; i < page_size; ++i)
      (*page)[i].value = bare(index - index % page_size + i);
  }
  return (*page)[index % page_size];
}

void Buffer::store(std::size_t index, const Value& value) {
  entry(index).value = value;
  std::memcpy(&bytes[index * granule], &value.bits, granule);
}

void Buffer::forget() {
  pages_.clear();
  unset.clear();
  is_adopted = false;
}

void Buffer::copy(const Buffer& from) {
  forget();
  const std::size_t size = std::min(bytes.size(), from.bytes.size()) - buffer_slack;
  std::copy_n(from.bytes.begin(), size, bytes.begin());
  unset = from.unset;
  is_adopted = from.is_adopted;
  granule = from.granule;
  for (std::size_t index = 0; !from.pages_.empty() && index < size / granule; ++index) {
    if (const Entry* found = from.find(index)) entry(index) = *found;
  }
}

void Buffer::adopt(std::span<const std::byte> device, std::optional<std::uint16_t> kept_pass) {
  std::copy_n(device.begin(), std::min(device.size(), bytes.size()), bytes.begin());
  unset.clear();
  is_adopted = true;
  for (std::size_t page = 0; page < pages_.size(); ++page) {
    for (std::size_t i = 0; pages_[page] && i < page_size; ++i) {
      Entry& one = (*pages_[page])[i];
      const std::size_t index = page * page_size + i;
      if (one.history.pass == kept_pass && one.history.has[std::size_t(AccessKind::write)]) {
        store(index, one.value);
      } else {
        one = {bare(index)};
      }
    }
  }
}

}  // namespace vkdrift::interpreter
