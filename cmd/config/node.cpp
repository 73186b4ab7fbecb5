#include "cmd/config/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>
#include "kernels/own/scope.hpp"

namespace vkdrift {

namespace {

/// The library would keep the last of two equal keys and say nothing.
void refuse_repeated_keys(std::string_view text) {
  using Event = nlohmann::ordered_json::parse_event_t;
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int /*depth*/, Event event, const nlohmann::ordered_json& parsed) {
    if (event == Event::object_start) open_objects.emplace_back();
    if (event == Event::object_end) open_objects.pop_back();
    if (event == Event::key && !open_objects.back().insert(parsed.get<std::string>()).second) {
      throw ConfigError(fmt::format("an object has the key '{}' twice; remove one",
                                    printable(parsed.get<std::string>())));
    }
    // Keeping the objects would make a watched parse quadratic in their number.
    return event != Event::object_end;
  };
  std::ignore = nlohmann::ordered_json::parse(text, watch);
}

}  // namespace

Node Node::parse(std::string_view text) {
  try {
    refuse_repeated_keys(text);
    return {std::make_shared<const Json>(Json::parse(text)), "", nullptr};
  } catch (const Json::exception& error) {
    // Past the library's own tag, the message has the line, the column and what was expected.
    const std::string_view message = error.what();
    throw ConfigError(
        fmt::format("not valid JSON: {:.300}", message.substr(message.find(' ') + 1)));
  }
}

void Node::fail(std::string_view message) const {
  throw ConfigError(fmt::format("{}: {}", path_.empty() ? "top level" : path_, message));
}

void Node::expect(bool holds, std::string_view wanted) const {
  if (holds) return;
  const char* container = is_list() ? "a list" : "an object";
  fail(fmt::format("found {:.60}; write {}", value_->is_structured() ? container : value_->dump(),
                   wanted));
}

bool Node::is_object() const { return value_->is_object(); }
bool Node::is_list() const { return value_->is_array(); }
bool Node::is_string() const { return value_->is_string(); }
bool Node::is_bool() const { return value_->is_boolean(); }
bool Node::is_null() const { return value_->is_null(); }

Node Node::with_scope(std::shared_ptr<const Scope> scope) const {
  return {value_, path_, std::move(scope)};
}

std::string Node::dump() const { return value_->dump(); }

std::string Node::string() const {
  expect(is_string(), "a string");
  return value_->get<std::string>();
}

bool Node::boolean() const {
  expect(is_bool(), "true or false");
  return value_->get<bool>();
}

double Node::number() const {
  try {
    if (scope_ && is_string()) return scope_->number(string());
  } catch (const ExpressionError& error) {
    fail(error.what());
  }
  expect(value_->is_number(), "a number");
  return value_->get<double>();
}

std::int64_t Node::integer() const {
  expect((value_->is_number() || (scope_ && is_string())) && std::trunc(number()) == number(),
         "a whole number");
  expect(std::abs(number()) < 0x1p63, "a whole number that fits in 63 bits");
  return is_string() ? static_cast<std::int64_t>(number()) : value_->get<std::int64_t>();
}

std::int64_t Node::integer(std::int64_t low, std::int64_t high) const {
  const std::int64_t value = integer();
  if (value < low || value > high) {
    expect(false, fmt::format("a whole number from {} to {}", low, high));
  }
  return value;
}

std::size_t Node::choice(std::string_view what, const Names& names) const {
  const std::string given = string();
  const auto found = std::find(names.begin(), names.end(), given);
  if (found == names.end()) fail(unknown_name(what, given, names));
  return found - names.begin();
}

std::vector<Node> Node::list() const {
  expect(is_list(), "a list");
  std::vector<Node> items;
  items.reserve(value_->size());
  for (const Json& item : *value_) {
    items.push_back({{value_, &item}, fmt::format("{}[{}]", path_, items.size()), scope_});
  }
  return items;
}

std::vector<Node> Node::one_or_more() const {
  if (!is_list()) return {*this};
  if (value_->empty()) fail("the list is empty; put something in it, or remove the key");
  return list();
}

Node Node::member(const std::string& key, const Json& value) const {
  return {{value_, &value}, path_.empty() ? key : path_ + "." + key, scope_};
}

std::vector<std::pair<std::string, Node>> Node::members() const {
  expect(is_object(), "an object");
  std::vector<std::pair<std::string, Node>> result;
  for (const auto& item : value_->items()) {
    result.emplace_back(item.key(), member(item.key(), item.value()));
  }
  return result;
}

std::optional<Node> Node::find(const std::string& key) const {
  expect(is_object(), "an object");
  const auto found = value_->find(key);
  if (found == value_->end()) return std::nullopt;
  return member(key, *found);
}

Node Node::require(const std::string& key, std::string_view hint) const {
  std::optional<Node> found = find(key);
  if (!found) fail(fmt::format(R"("{}" is missing; add it ({}))", key, hint));
  return *std::move(found);
}

void Node::allow_only(const Names& keys, std::string_view what) const {
  for (const auto& entry : members()) {
    if (std::find(keys.begin(), keys.end(), entry.first) == keys.end()) {
      fail(unknown_name(what, entry.first, keys));
    }
  }
}

}  // namespace vkdrift
