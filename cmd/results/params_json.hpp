#pragma once

#include <nlohmann/json.hpp>
#include "kernels/plan/params.hpp"

namespace vkdrift {

inline nlohmann::ordered_json params_to_json(const Params& params) {
  auto json = nlohmann::ordered_json::object();
  for (const auto& [name, value] : params)
    json[name] = std::visit([](const auto& held) { return nlohmann::ordered_json(held); }, value);
  return json;
}

}  // namespace vkdrift
