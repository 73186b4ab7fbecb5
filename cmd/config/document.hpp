#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <unordered_map>

#include "cmd/text/json_text.hpp"

namespace vkdrift {

/// A config as it was read, and what its other spellings turned out to mean.
class Document {
 public:
  // Ordered, since the inputs of a user's op are bound in the order given.
  using Json = nlohmann::ordered_json;

  /// Throws BadInput.
  explicit Document(std::string bytes);

  [[nodiscard]] const JsonText& text() const { return text_; }
  [[nodiscard]] const Json& root() const { return *root_; }

  void respell_key_of(const Json& value, std::string_view key) { keys_[&value] = key; }
  void respell(const Json& value, std::string_view name) { names_[&value] = name; }

  /// In vkdrift's own spelling, for the commands that write a config from another.
  [[nodiscard]] Json respelled() const;

 private:
  [[nodiscard]] Json respelled(const Json& value) const;

  JsonText text_;
  std::shared_ptr<const Json> root_;
  std::unordered_map<const Json*, std::string> keys_;
  std::unordered_map<const Json*, std::string> names_;
};

}  // namespace vkdrift
