#pragma once

#include <bit>
#include <nlohmann/json.hpp>
#include "cmd/engine/worker.hpp"
#include "kernels/shader/compiler.hpp"

// What the tool and its worker send each other. Both are one program, so it has no versions.

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& message, const std::optional<T>& value) {
    if (value) message = *value;
  }
  static void from_json(const json& message, std::optional<T>& value) {
    if (!message.is_null()) value = message.get<T>();
  }
};

template <>
struct nlohmann::adl_serializer<vkdrift::ParamValue> {
  static void to_json(json& message, const vkdrift::ParamValue& value) {
    std::visit([&](const auto& held) { message = held; }, value);
  }
  static vkdrift::ParamValue from_json(const json& message) {
    if (message.is_string()) return message.get<std::string>();
    if (message.is_number_float()) return message.get<double>();
    return message.get<std::int64_t>();
  }
};

namespace vkdrift {

inline void to_json(Message& message, Behaviours bits) { message = std::bit_cast<unsigned>(bits); }
inline void from_json(const Message& message, Behaviours& bits) {
  bits = std::bit_cast<Behaviours>(message.get<unsigned>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShaderSource, file, defines, include_folders, entry_point,
                                   vulkan_minor_version, preamble, has_lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Emulation, behaviours, limits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Effort, clock, cutoff_ns, runs, batch, inspection)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Round, samples, calibration_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, samples_ns, rounds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CacheOptions, cold, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerOptions, device, validation_layers, cache, outputs_folder,
                                   results_file, interprets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KnownFailure, variant, backend, precision, id_glob, device_glob,
                                   driver_glob, why, flaky, kinds, max_ulp)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, subject, count, elements, place, value, dtype)

/// As CBOR, which unlike JSON holds any bytes and any float.
inline std::string encode(const Message& message) {
  std::string bytes;
  Message::to_cbor(message, bytes);
  return bytes;
}

}  // namespace vkdrift
