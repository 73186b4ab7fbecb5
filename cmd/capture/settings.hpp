#pragma once

#include <cstddef>
#include <string>

// What `capture` tells the layer, through the environment.

namespace vkdrift::capture {

constexpr const char* layer_name = "VK_LAYER_VKDRIFT_capture";
constexpr const char* config_name = "capture.json";

struct Settings {
  std::string output;
  std::string filter;
  std::size_t limit = 10'000;
  std::size_t max_mebibytes = 4096;
  std::size_t repeats = 1;
};

constexpr const char* output_variable = "VKDRIFT_CAPTURE_OUTPUT";
constexpr const char* filter_variable = "VKDRIFT_CAPTURE_FILTER";
constexpr const char* limit_variable = "VKDRIFT_CAPTURE_LIMIT";
constexpr const char* max_size_variable = "VKDRIFT_CAPTURE_MAX_SIZE";
constexpr const char* repeats_variable = "VKDRIFT_CAPTURE_REPEATS";

}  // namespace vkdrift::capture
