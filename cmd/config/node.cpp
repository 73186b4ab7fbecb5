#include "cmd/config/node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cmd/config/limits.hpp"
#include "cmd/text/whole_text.hpp"
#include "kernels/own/scope.hpp"

namespace vkdrift {
namespace {

/// What people write where their JSON cannot have comments.
bool is_comment(std::string_view key) {
  return key == "comment" || key == "_comment" || key == "$comment" || key == "//";
}

template <typename Number>
std::optional<Number> number_in(const Document::Json& value) {
  const auto* text = value.get_ptr<const std::string*>();
  return text != nullptr ? whole_text_as<Number>(*text) : std::nullopt;
}

}  // namespace

void Node::fail(std::string_view message) const {
  throw BadInput(path_, fmt::format("{}{}", path_.empty() ? "top level: " : "", message));
}

void Node::expect(bool holds, std::string_view wanted) const {
  if (holds) return;
  const char* container = is_list() ? "a list" : "an object";
  fail(fmt::format("found {}; write {}", value_->is_structured() ? container : printable(dump()),
                   wanted));
}

bool Node::is_object() const { return value_->is_object(); }
bool Node::is_list() const { return value_->is_array(); }
bool Node::is_string() const { return value_->is_string(); }
bool Node::is_bool() const { return value_->is_boolean(); }
bool Node::is_null() const { return value_->is_null(); }

Node Node::with_scope(std::shared_ptr<const Scope> scope) const {
  Node scoped = *this;
  scoped.scope_ = std::move(scope);
  return scoped;
}

std::string Node::dump() const { return value_->dump(); }

std::string Node::string() const {
  expect(is_string(), "a string");
  return value_->get<std::string>();
}

bool Node::boolean() const {
  if (is_bool()) return value_->get<bool>();
  const auto says = [&](std::string_view word, int digit) {
    return *value_ == digit || number_in<int>(*value_) == digit ||
           (is_string() && spells(string(), word));
  };
  expect(says("true", 1) || says("false", 0), "true or false");
  return says("true", 1);
}

double Node::number() const {
  if (const auto quoted = number_in<double>(*value_)) {
    expect(std::isfinite(*quoted), "a finite number");
    return *quoted;
  }
  try {
    if (scope_ && is_string()) return scope_->number(string());
  } catch (const ExpressionError& error) {
    fail(error.what());
  }
  expect(value_->is_number(), "a number");
  return value_->get<double>();
}

std::int64_t Node::integer() const {
  // A double would lose the low bits of a seed.
  if (const auto quoted = number_in<std::int64_t>(*value_)) return *quoted;
  expect(value_->is_number() || (scope_ && is_string()) || number_in<double>(*value_),
         "a whole number");
  const double value = number();
  expect(std::trunc(value) == value, "a whole number");
  expect(std::abs(value) < 0x1p63, "a whole number that fits in 63 bits");
  return is_string() ? static_cast<std::int64_t>(value) : value_->get<std::int64_t>();
}

std::int64_t Node::integer(std::int64_t low, std::int64_t high) const {
  const std::int64_t value = integer();
  if (value < low || value > high) {
    expect(false, fmt::format("a whole number from {} to {}", low, high));
  }
  return value;
}

std::size_t Node::choice(std::string_view what, const Names& names) const {
  if (!is_string()) expect(false, fmt::format("a string: {}", fmt::join(names, ", ")));
  const std::string given = string();
  const std::optional<std::size_t> found = position_of(given, names);
  if (!found) fail(unknown_name(what, given, names));
  if (names[*found] != given) respell(names[*found]);
  return *found;
}

Node Node::child(const Json& value, std::string path) const {
  Node node(document_);
  node.value_ = &value;
  node.path_ = std::move(path);
  node.scope_ = scope_;
  return node;
}

std::size_t Node::size() const {
  expect(is_list(), "a list");
  return value_->size();
}

Node Node::item(std::size_t index) const {
  return child(value_->at(index), fmt::format("{}[{}]", path_, index));
}

std::vector<Node> Node::list() const {
  if (size() > most_list_items)
    fail(fmt::format("the list is above the limit of {} items; split it", most_list_items));
  std::vector<Node> items;
  items.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) items.push_back(item(i));
  return items;
}

std::vector<Node> Node::as_list() const { return is_list() ? list() : std::vector{*this}; }

std::vector<Node> Node::one_or_more() const {
  if (is_list() && value_->empty())
    fail("the list is empty; put something in it, or remove the key");
  return as_list();
}

std::string Node::path_of(std::string_view key) const {
  return fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key.substr(0, 300));
}

Node::Members Node::members() const {
  expect(is_object(), "an object");
  Members result;
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>())
    result.emplace_back(key, child(value, path_of(key)));
  return result;
}

Node::Members Node::members(const Names& keys, std::string_view what) const {
  Members known;
  Mistakes mistakes;
  for (auto& [given, node] : members()) {
    const std::optional<std::size_t> found = position_of(given, keys);
    if (!found) {
      if (is_comment(given) || mistakes.is_full()) continue;
      const std::optional<std::string_view> meant = nearest_name(given, keys);
      mistakes.add({.path = node.path_,
                    .message = unknown_name(what, given, keys),
                    .wanted_key = meant && !has(*meant) ? path_of(*meant) : ""});
      continue;
    }
    const std::string_view key = keys[*found];
    if (key != given) document_->respell_key_of(*node.value_, key);
    if (std::ranges::count(known, key, &Members::value_type::first) > 0) {
      mistakes.add(
          {.path = node.path_,
           .message = fmt::format("'{}' is here twice, in two spellings; remove one", key)});
    }
    known.emplace_back(key, std::move(node));
  }
  mistakes.throw_if_any();
  return known;
}

void Node::allow_only(const Names& keys, std::string_view what) const {
  std::ignore = members(keys, what);
}

std::optional<Node> Node::lookup(std::string_view key) const {
  expect(is_object(), "an object");
  const auto& object = value_->get_ref<const Json::object_t&>();
  auto found = std::ranges::find(object, key, &Json::object_t::value_type::first);
  if (found == object.end())
    found = std::ranges::find_if(object, [&](const auto& one) { return spells(one.first, key); });
  if (found == object.end()) return std::nullopt;
  return child(found->second, path_of(found->first));
}

std::optional<Node> Node::find(std::string_view key) const {
  std::optional<Node> found = lookup(key);
  return found && found->is_null() ? std::nullopt : found;
}

bool Node::has(std::string_view key) const { return lookup(key).has_value(); }

Node Node::require(std::string_view key, std::string_view hint) const {
  std::optional<Node> found = find(key);
  if (!found) fail_for_lack_of(key, fmt::format(R"("{}" is missing; add it ({}))", key, hint));
  return *std::move(found);
}

void Node::fail_for_lack_of(std::string_view key, std::string message) const {
  throw BadInput({{.path = path_, .message = std::move(message), .wanted_key = path_of(key)}});
}

}  // namespace vkdrift
