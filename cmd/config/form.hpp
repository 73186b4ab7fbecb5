#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "cmd/config/node.hpp"

// What keys.hpp is written with. Each of these serves both the parser and the JSON Schema.

namespace vkdrift::key {

using Schema = Document::Json;

/// What a value may be. One whose meaning depends on the rest of the case is read as its Node.
template <typename T = std::optional<Node>>
struct Form {
  Schema schema;
  std::function<T(const Node&)> read = std::identity();

  [[nodiscard]] Form with(const std::string& keyword, Schema value) const {
    Form form = *this;
    // Validators pass over whatever stands beside a reference.
    if (schema.contains("$ref")) form.schema = {{"allOf", Schema::array({schema})}};
    form.schema[keyword] = std::move(value);
    return form;
  }

  template <typename Reader>
  [[nodiscard]] auto read_by(Reader reader) const {
    return Form<std::invoke_result_t<Reader, const Node&>>{schema, std::move(reader)};
  }

  [[nodiscard]] Form refusing(bool (*is_bad)(const T&), const std::string& message) const {
    return read_by([=, unchecked = read](const Node& node) {
      T value = unchecked(node);
      if (is_bad(value)) node.fail(message);
      return value;
    });
  }

  [[nodiscard]] Form not_negative(const std::string& message) const {
    return with("minimum", 0).refusing([](const T& value) { return value < 0; }, message);
  }
};

inline Form<> rule(const std::string& keyword, Schema value) {
  return Form<>().with(keyword, std::move(value));
}
inline Form<> defined(const std::string& name) { return rule("$ref", "#/definitions/" + name); }
inline Form<> typed(const char* type) { return rule("type", type); }
Form<> typed(const auto*... types) { return rule("type", Names{types...}); }
Form<> needing(const auto&... keys) { return rule("required", Names{keys...}); }
Form<> either(const auto&... forms) { return rule("anyOf", Schema::array({forms.schema...})); }
Form<> list_of(const auto& item) { return typed("array").with("items", item.schema); }
Form<> map_of(const auto& item) {
  return typed("object").with("additionalProperties", item.schema);
}
Form<> one_or_list(const auto& item) { return either(item, list_of(item)); }
Form<> one_or_more(const auto& item) { return either(item, list_of(item).with("minItems", 1)); }

inline Form<> exactly_one(const Names& keys) {
  Schema choices;
  for (const std::string_view key : keys) choices.push_back(needing(key).schema);
  return rule("oneOf", choices);
}

/// The item that a name picks. Messages call it a `what`.
auto one_of(std::string_view what, const auto& items) {
  return rule("enum", names_of(items)).read_by([=](const Node& node) {
    return node.pick(what, items);
  });
}

template <typename T>
Form<std::vector<T>> several(const Form<T>& form) {
  return one_or_more(form).read_by([read = form.read](const Node& node) {
    std::vector<T> items;
    check_each(node.one_or_more(), [&](const Node& item) { items.push_back(read(item)); });
    return items;
  });
}

struct Notes {
  std::string_view about;  ///< for editors
  std::string required;    ///< what to write, if the key is missing
  std::string hint;        ///< the same, for a key that only some objects need
};

template <typename T>
struct Key {
  Key(std::string_view spelling, Form<T> held, Notes said = {})
      : name(spelling), form(std::move(held)), notes(std::move(said)) {}

  operator std::string_view() const { return name; }

  /// Fails if the object lacks it.
  [[nodiscard]] Node in(const Node& object) const {
    return object.require(name, notes.required + notes.hint);
  }

  /// The object's value for it.
  T operator()(const Node& object, T absent = {}) const {
    const std::optional<Node> node = notes.required.empty() ? object.find(name) : in(object);
    return node ? form.read(*node) : std::move(absent);
  }

  std::string_view name;
  Form<T> form;
  Notes notes;
};

/// An object with no keys but these. As a form it refers to its definition by its title.
struct Object : Form<> {
  /// A part is a key, an object whose keys it also has, or a rule.
  explicit Object(const char* name, const auto&... parts) : Form<>(defined(name)), title(name) {
    (add(parts), ...);
  }

  void check(const Node& object) const { object.allow_only(names); }
  [[nodiscard]] std::ptrdiff_t count_in(const Node& object) const {
    return std::ranges::count_if(names, [&](auto key) { return object.find(key).has_value(); });
  }

  std::string title;
  Names names;
  Schema definition = typed("object").with("additionalProperties", false).schema;

 private:
  template <typename T>
  void add(const Key<T>& key) {
    names.push_back(key.name);
    definition["properties"][std::string(key.name)] =
        (key.notes.about.empty() ? key.form : key.form.with("description", key.notes.about)).schema;
    if (!key.notes.required.empty()) definition["required"].push_back(key.name);
  }
  void add(const Object& other) {
    append(names, other.names);
    definition["properties"].update(other.definition["properties"]);
  }
  void add(const Form<>& rules) { definition.update(rules.schema); }
};

}  // namespace vkdrift::key
