#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <optional>
#include "cmd/results/row.hpp"
#include "cmd/text/names.hpp"

// Reading and writing of stored files, from one list of keys for each type. By overloading,
//   void declare(Keys&, T&)                     lists a struct's keys, in the order of the file;
//   void after_reading(const StoredJson&, T&)   may complete or refuse what was read;
//   auto stored_names(Enum)                     gives an enum's names, by value.
// A struct with a member `other_keys` keeps whatever is in it that no declaration knows.

namespace vkdrift {

using StoredJson = nlohmann::ordered_json;

/// Gathers its path on the way out, so that reading a sound file builds none.
class StoredError : public std::runtime_error {
 public:
  /// `where` is empty, or starts with a dot or a bracket.
  StoredError(std::string where, const std::string& cause)
      : std::runtime_error(cause), path(std::move(where)) {}

  std::string path;
};

/// A list of these is stored as an object, by their names.
template <typename T>
constexpr bool is_stored_by_name = false;

/// Returns whether writing the value would give every key of `json` again.
template <typename T>
bool read_stored(const StoredJson& json, T& value);
template <typename T>
StoredJson to_stored(const T& value);

/// The members of one object, on their way in or out.
class Keys {
 public:
  static Keys reading(const StoredJson& json) {
    if (!json.is_object()) throw StoredError("", "an object belongs here");
    return {&json, nullptr};
  }
  static Keys writing(StoredJson& json) {
    // An object that grows copies all that it holds.
    json.get_ref<StoredJson::object_t&>().reserve(32);
    return {nullptr, &json};
  }

  /// Always written. If a file lacks it, the value keeps its default.
  template <typename T>
  void always(std::string_view key, T& value) {
    if (out_ != nullptr) {
      StoredJson& stored = (*out_)[std::string(key)] = to_stored(value);
      if (key.ends_with("_ns")) round_times(stored);
    } else if (const StoredJson* found = find(key)) {
      try {
        whole_keys_ += read_stored(*found, value) ? 1 : 0;
      } catch (const StoredError& error) {
        throw StoredError(fmt::format(".{}{}", key, error.path), error.what());
      }
    }
  }

  template <typename T>
  void required(std::string_view key, T& value) {
    if (in_ != nullptr && find(key) == nullptr)
      throw StoredError("", fmt::format(R"("{}" is missing)", key));
    always(key, value);
  }

  /// Not written if it is empty, absent, false or 0.
  template <typename T>
  void optional(std::string_view key, T& value) {
    const std::size_t before = whole_keys_;
    if (in_ != nullptr || is_written(value)) always(key, value);
    if (!is_written(value)) whole_keys_ = before;
  }

  /// As read_stored returns it.
  [[nodiscard]] bool has_read_all() const { return whole_keys_ == in_->size(); }

  /// An inner object that has no struct of its own.
  using Group = std::function<void(Keys&)>;
  void group(std::string_view key, Group members) { always(key, members); }

 private:
  Keys(const StoredJson* in, StoredJson* out) : in_(in), out_(out) {}

  template <typename T>
  static bool is_written(const T& value) {
    if constexpr (requires { value.empty(); }) {
      return !value.empty();
    } else {
      return static_cast<bool>(value);
    }
  }

  [[nodiscard]] const StoredJson* find(std::string_view key) const {
    for (const auto& [name, value] : in_->get_ref<const StoredJson::object_t&>()) {
      if (name == key) return &value;
    }
    return nullptr;
  }

  /// No timer is good for more than two decimals of a nanosecond.
  static void round_times(StoredJson& times) {
    for (StoredJson& time : times) {
      if (time.is_number()) time = std::round(time.get<double>() * 100) / 100;
    }
  }

  const StoredJson* in_;
  StoredJson* out_;
  std::size_t whole_keys_ = 0;
};

inline void declare(Keys& keys, Keys::Group& members) { members(keys); }

inline void expect_stored(bool holds, const StoredJson& json, std::string_view wanted) {
  if (holds) return;
  const std::string found = json.is_structured() ? json.type_name() : printable(json.dump());
  throw StoredError("", fmt::format("found {}, where {} belongs", found, wanted));
}

/// JSON has no non-finite numbers, so they are the strings of configs.
inline StoredJson stored_number(double value) {
  if (std::isnan(value)) return "nan";
  return std::isinf(value) ? StoredJson(value > 0 ? "inf" : "-inf") : StoredJson(value);
}

/// Of the kind that `json` holds.
inline ParamValue blank_param(const StoredJson& json) {
  if (json.is_string()) return "";
  const bool is_fraction = json.is_number_float() && std::trunc(json.get<double>()) != json;
  return is_fraction ? ParamValue(0.0) : ParamValue();
}

/// The members of `json` at any depth that `known` lacks: their JSON, by their JSON pointers.
void find_other_keys(const StoredJson& json, const StoredJson& known, OtherKeys& others);
/// Puts back each one whose object is still there.
void restore_other_keys(const OtherKeys& others, StoredJson& json);

template <typename T>
void read_scalar(const StoredJson& json, T& value) {
  if constexpr (std::is_enum_v<T>) {
    const auto& names = stored_names(value);
    const auto found = std::ranges::find(names, json.is_string() ? json.get<std::string>() : "");
    if (found == names.end())
      expect_stored(false, json, fmt::format("a name such as \"{}\"", names[0]));
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_same_v<T, bool>) {
    expect_stored(json.is_boolean(), json, "true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_integral_v<T>) {
    // Some scripts write every number with a point.
    const double real = json.is_number_float() ? json.get<double>() : 0.5;
    const bool is_integer =
        std::is_signed_v<T> ? json.is_number_integer() : json.is_number_unsigned();
    expect_stored(is_integer || (std::trunc(real) == real && real < 0x1p53 && real >= 0), json,
                  "a whole number");
    value = json.get<T>();
  } else {
    expect_stored(json.is_number() || json == "nan" || json == "inf" || json == "-inf", json,
                  "a number");
    value = json.is_string() ? std::stod(json.get<std::string>()) : json.get<double>();
  }
}

template <typename T>
bool read_items(const StoredJson& json, T& items) {
  if constexpr (requires { typename T::mapped_type; } ||
                is_stored_by_name<typename T::value_type>) {
    Keys keys = Keys::reading(json);
    for (const auto& item : json.items()) {
      if constexpr (is_stored_by_name<typename T::value_type>) {
        keys.always(item.key(), items.emplace_back(typename T::value_type{item.key()}));
      } else {
        keys.always(item.key(), items[item.key()]);
      }
    }
    return keys.has_read_all();
  } else {
    if constexpr (requires { items.clear(); }) {
      expect_stored(json.is_array(), json, "a list");
      items.assign(json.size(), {});
    } else {
      expect_stored(json.is_array() && json.size() == items.size(), json, "a list of two");
    }
    bool is_whole = true;
    for (std::size_t i = 0; i < items.size(); ++i) {
      try {
        is_whole = read_stored(json[i], items[i]) && is_whole;
      } catch (const StoredError& error) {
        throw StoredError(fmt::format("[{}]{}", i, error.path), error.what());
      }
    }
    return is_whole;
  }
}

template <typename T>
bool read_stored(const StoredJson& json, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    read_scalar(json, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    expect_stored(json.is_string(), json, "a string");
    value = json.get<std::string>();
  } else if constexpr (std::is_same_v<T, ParamValue>) {
    value = blank_param(json);
    std::visit([&](auto& held) { read_stored(json, held); }, value);
  } else if constexpr (requires { value.has_value(); }) {
    return !json.is_null() && read_stored(json, value.emplace());
  } else if constexpr (std::ranges::range<T>) {
    return read_items(json, value);
  } else {
    Keys keys = Keys::reading(json);
    declare(keys, value);
    const bool is_whole = keys.has_read_all();
    if constexpr (requires { after_reading(json, value); }) after_reading(json, value);
    if constexpr (requires { value.other_keys; }) {
      if (!is_whole) find_other_keys(json, to_stored(value), value.other_keys);
    }
    return is_whole;
  }
  return true;
}

template <typename T>
StoredJson to_stored(const T& value) {
  StoredJson json(StoredJson::value_t::object);
  if constexpr (std::is_enum_v<T>) {
    json = stored_names(value)[static_cast<std::size_t>(value)];
  } else if constexpr (std::is_floating_point_v<T>) {
    json = stored_number(value);
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string>) {
    json = value;
  } else if constexpr (std::is_same_v<T, ParamValue>) {
    std::visit([&](const auto& held) { json = held; }, value);
  } else if constexpr (requires { value.has_value(); }) {
    json = value ? to_stored(*value) : nullptr;
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const auto& [name, item] : value) json[name] = to_stored(item);
  } else if constexpr (requires { requires is_stored_by_name<typename T::value_type>; }) {
    for (const auto& item : value) json[item.name] = to_stored(item);
  } else if constexpr (std::ranges::range<T>) {
    json = StoredJson::array();
    for (const auto& item : value) json.push_back(to_stored(item));
  } else {
    // One declaration serves both ways, and changes nothing on this one.
    Keys keys = Keys::writing(json);
    declare(keys, const_cast<T&>(value));
    if constexpr (requires { value.other_keys; }) restore_other_keys(value.other_keys, json);
  }
  return json;
}

}  // namespace vkdrift
