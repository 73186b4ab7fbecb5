#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "cmd/text/json_text.hpp"

namespace vkdrift {

/// Puts values together as they come.
class TreeBuilder {
 public:
  using Json = nlohmann::ordered_json;

  TreeBuilder(Json& tree, const Takers& take) : tree_(tree), take_(take) {}

  void open(bool is_list) { open_.push_back({is_list, items_.size(), keys_.size()}); }
  void key(const std::string& name) { keys_.push_back(name); }

  /// An ordered object that grows copies all that it holds, so it is made at its full size.
  void close() {
    const auto [is_list, first_item, first_key] = open_.back();
    open_.pop_back();
    const auto items = std::span(items_).subspan(first_item);
    Json whole = is_list ? Json::array() : Json::object();
    if (is_list) {
      whole.get_ref<Json::array_t&>().assign(std::move_iterator(items.begin()),
                                             std::move_iterator(items.end()));
    } else {
      auto& members = whole.get_ref<Json::object_t&>();
      members.reserve(items.size());
      for (std::size_t i = 0; i < items.size(); ++i)
        members.emplace_back(std::move(keys_[first_key + i]), std::move(items[i]));
    }
    items_.resize(first_item);
    keys_.resize(first_key);
    add(std::move(whole));
  }

  void add(Json value) {
    const bool is_in_top_list = open_.size() == 2 && open_[1].is_list && !keys_.empty();
    if (const auto taker = is_in_top_list ? take_.find(keys_.back()) : take_.end();
        taker != take_.end())
      return taker->second(std::move(value));
    (open_.empty() ? tree_ : items_.emplace_back()) = std::move(value);
  }

 private:
  struct Open {
    bool is_list;
    std::size_t first_item;
    std::size_t first_key;
  };

  Json& tree_;
  const Takers& take_;
  std::vector<Open> open_;
  std::vector<Json> items_;
  std::vector<std::string> keys_;
};

}  // namespace vkdrift
