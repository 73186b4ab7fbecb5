#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cmd/config/names.hpp"

namespace vkdrift {

/// "place: cause; cure". Whoever knows the file adds it.
class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Scope;

/// A JSON value that knows its place in the document. Asking it for what it is not throws a
/// ConfigError that names the place.
class Node {
 public:
  static Node parse(std::string_view text);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[noreturn]] void fail(std::string_view message) const;

  /// Within the result, a string where a number belongs is an expression.
  [[nodiscard]] Node with_scope(std::shared_ptr<const Scope> scope) const;

  /// As JSON.
  [[nodiscard]] std::string dump() const;

  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_string() const;
  [[nodiscard]] bool is_bool() const;
  [[nodiscard]] bool is_null() const;

  [[nodiscard]] std::string string() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] std::int64_t integer(std::int64_t low, std::int64_t high) const;

  /// The position in `names` of this string, which is a `what`.
  [[nodiscard]] std::size_t choice(std::string_view what, const Names& names) const;

  /// The one of `items` that this string names.
  template <typename Items>
  [[nodiscard]] const auto& pick(std::string_view what, const Items& items) const {
    return items[choice(what, names_of(items))];
  }

  [[nodiscard]] std::vector<Node> list() const;
  /// A list that is not empty, or one value standing for a list of itself.
  [[nodiscard]] std::vector<Node> one_or_more() const;

  [[nodiscard]] std::vector<std::pair<std::string, Node>> members() const;
  [[nodiscard]] std::optional<Node> find(const std::string& key) const;
  /// `hint` says what the key should hold.
  [[nodiscard]] Node require(const std::string& key, std::string_view hint) const;
  void allow_only(const Names& keys, std::string_view what = "key") const;

 private:
  // Ordered, since the inputs of a user's op are bound in the order given.
  using Json = nlohmann::ordered_json;

  Node(std::shared_ptr<const Json> value, std::string path, std::shared_ptr<const Scope> scope)
      : value_(std::move(value)), path_(std::move(path)), scope_(std::move(scope)) {}

  [[nodiscard]] Node member(const std::string& key, const Json& value) const;
  void expect(bool holds, std::string_view wanted) const;

  std::shared_ptr<const Json> value_;  ///< shares ownership of the whole document
  std::string path_;
  std::shared_ptr<const Scope> scope_;
};

}  // namespace vkdrift
