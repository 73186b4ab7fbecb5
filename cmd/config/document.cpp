#include "cmd/config/document.hpp"

#include <nlohmann/json.hpp>
#include <utility>

namespace vkdrift {

Document::Document(std::string bytes)
    : text_(std::move(bytes)), root_(std::make_shared<const Json>(Json::parse(text_.strict()))) {}

Document::Json Document::respelled() const { return respelled(*root_); }

Document::Json Document::respelled(const Json& value) const {
  if (const auto name = names_.find(&value); name != names_.end()) return name->second;
  if (!value.is_structured()) return value;
  Json copy(value.type());
  for (const auto& item : value.items()) {
    const auto key = keys_.find(&item.value());
    Json& place = value.is_array() ? copy.emplace_back()
                                   : copy[key != keys_.end() ? key->second : item.key()];
    place = respelled(item.value());
  }
  return copy;
}

}  // namespace vkdrift
