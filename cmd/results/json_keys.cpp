#include "cmd/results/json_keys.hpp"

namespace vkdrift {

void find_other_keys(const StoredJson& json, const StoredJson& known, OtherKeys& others) {
  for (const StoredJson& change : StoredJson::diff(known, json)) {
    if (change["op"] == "add") others.emplace(change["path"], change["value"].dump());
  }
}

void restore_other_keys(const OtherKeys& others, StoredJson& json) {
  for (const auto& [path, text] : others) {
    const StoredJson::json_pointer pointer(path);
    const auto parent = pointer.parent_pointer();
    if (json.contains(parent) && json[parent].is_object())
      json[parent].emplace(pointer.back(), StoredJson::parse(text));
  }
}

}  // namespace vkdrift
