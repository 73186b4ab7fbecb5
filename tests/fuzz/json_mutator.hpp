#pragma once

#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>
#include <random>
#include <vector>

// Changed bytes rarely leave valid JSON, so most mutations here change one value of the tree.

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace vkdrift::fuzz {

using Json = nlohmann::ordered_json;

inline void change_one_value(Json& root, std::minstd_rand& dice) {
  static const Json edges = Json::parse(R"([null, true, 0, -1, 1, 2, 9, 0.5, 65536, 2147483647,
      2147483648, -2147483649, 4294967296, 9223372036854775807, -9223372036854775808,
      18446744073709551615, 1e300, 1e-320, "", "nan", "-inf", "n", "n / 0", "2^63", "x.shape[9]",
      "i32", "bool", [], {}, [[]], [0], [-1, 0], [65536, 65536, 0]])");
  std::vector<Json*> nodes{&root};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i]->is_structured()) continue;
    for (Json& child : *nodes[i]) nodes.push_back(&child);
  }
  const Json other = *nodes[dice() % nodes.size()];
  Json& node = *nodes[dice() % nodes.size()];
  const auto any_of = [&](auto& items) {
    return std::next(items.begin(), static_cast<std::ptrdiff_t>(dice() % items.size()));
  };
  if (node.is_object() && other.is_object() && !other.empty() && dice() % 2 == 0) {
    const auto member = any_of(other);
    node[member.key()] = member.value();
  } else if (node.is_array() && !node.empty() && dice() % 2 == 0) {
    node.push_back(Json(*any_of(node)));
  } else if (node.is_structured() && !node.empty() && dice() % 4 != 0) {
    node.erase(any_of(node));
  } else {
    node = dice() % 2 == 0 ? other : *any_of(edges);
  }
}

}  // namespace vkdrift::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  using vkdrift::fuzz::Json;
  std::minstd_rand dice(seed);
  // Copying a deep tree would overflow the stack here, and not in the reader.
  bool is_deep = false;
  Json json = Json::parse(
      data, data + size,
      [&](int depth, Json::parse_event_t, Json&) { return !(is_deep = is_deep || depth > 100); },
      false);
  if (is_deep || json.is_discarded() || dice() % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  vkdrift::fuzz::change_one_value(json, dice);
  const std::string text = json.dump();
  if (text.size() > most) return LLVMFuzzerMutate(data, size, most);
  std::memcpy(data, text.data(), text.size());
  return text.size();
}
// NOLINTEND(readability-identifier-naming)
