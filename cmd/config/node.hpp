#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cmd/config/document.hpp"
#include "cmd/text/mistakes.hpp"
#include "cmd/text/names.hpp"

namespace vkdrift {

class Scope;

/// A JSON value that knows its place in the document. Asking it for what it is not throws a
/// BadInput that names the place. Keys and names may be in any of their spellings.
class Node {
 public:
  using Members = std::vector<std::pair<std::string, Node>>;

  /// The top level.
  explicit Node(const std::shared_ptr<Document>& document)
      : document_(document), value_(&document->root()) {}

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
  /// Also from 0 and 1, and from a string that says so.
  [[nodiscard]] bool boolean() const;
  /// Finite. Also from a string that holds just a number.
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] std::int64_t integer(std::int64_t low, std::int64_t high) const;

  /// The position in `names` of this string, which is a `what`.
  [[nodiscard]] std::size_t choice(std::string_view what, const Names& names) const;

  /// Notes what this string turned out to mean.
  void respell(std::string_view name) const { document_->respell(*value_, name); }

  /// The one of `items` that this string names.
  template <typename Items>
  [[nodiscard]] const auto& pick(std::string_view what, const Items& items) const {
    return items[choice(what, names_of(items))];
  }

  /// For a list that is too long to hold a Node for each item.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Node item(std::size_t index) const;

  [[nodiscard]] std::vector<Node> list() const;
  /// A list, or one value standing for a list of itself.
  [[nodiscard]] std::vector<Node> as_list() const;
  /// Likewise, but not empty.
  [[nodiscard]] std::vector<Node> one_or_more() const;

  /// Under the keys as they are written.
  [[nodiscard]] Members members() const;
  /// Under the one of `keys` that each spells. Any other key is a mistake.
  [[nodiscard]] Members members(const Names& keys, std::string_view what) const;
  void allow_only(const Names& keys, std::string_view what = "key") const;

  /// A key that holds null counts as absent, but for `has`.
  [[nodiscard]] std::optional<Node> find(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const;
  /// `hint` says what the key should hold.
  [[nodiscard]] Node require(std::string_view key, std::string_view hint) const;
  [[noreturn]] void fail_for_lack_of(std::string_view key, std::string message) const;

 private:
  using Json = Document::Json;

  [[nodiscard]] Node child(const Json& value, std::string path) const;
  [[nodiscard]] std::string path_of(std::string_view key) const;
  [[nodiscard]] std::optional<Node> lookup(std::string_view key) const;
  void expect(bool holds, std::string_view wanted) const;

  std::shared_ptr<Document> document_;
  const Json* value_;
  std::string path_;
  std::shared_ptr<const Scope> scope_;
};

}  // namespace vkdrift
