#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cmd/capture/settings.hpp"
#include "kernels/plan/dispatch.hpp"
#include "kernels/plan/image.hpp"
#include "kernels/tensor/format.hpp"

// What the layer leaves in a folder. Each process has a journal, with a line for each Record: a
// count of fixed width, which is rewritten in place, and then JSON.

namespace vkdrift {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TexelFormat, channels, channel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Image, kind, width, height, depth, format)

}  // namespace vkdrift

namespace vkdrift::capture {

constexpr const char* journals_folder = "records";
constexpr const char* journal_extension = ".v1";
/// Room for the config, which a full disk would otherwise lack.
constexpr const char* reserve_extension = ".reserve";
constexpr std::size_t count_width = 20;

/// An image, or a range of a buffer. Ranges that overlap are one if the shader writes to any.
struct Contents {
  std::size_t size = 0;
  DType dtype = DType::u8;
  Image image;         ///< without a channel for a range
  std::string before;  ///< a file
  std::string after;   ///< likewise; empty unless it is written
  bool is_written = false;

  [[nodiscard]] bool is_image() const { return !image.format.channel.empty(); }
};

/// Where a shader finds a part of some Contents.
struct Place {
  bool is_address = false;
  std::uint32_t set = 0;
  std::uint32_t number = 0;  ///< of a binding, or an address's offset in the push constants
  std::uint32_t index = 0;
  std::size_t contents = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::size_t pointed_at = 0;  ///< by an address, within those bytes
};

struct Record {
  std::string name;
  std::string cause;         ///< why it was left out; then the rest is empty
  std::string key;           ///< the same for repeats
  std::uint64_t number = 0;  ///< among the dispatches of its process, from 1
  std::string device;
  std::uint32_t device_subgroup_size = 0;
  Robustness robustness = Robustness::none;
  bool has_robust_images = false;
  std::string shader;  ///< a file
  std::string entry_point;
  std::map<std::uint32_t, std::uint64_t> spec_constants;
  std::uint32_t subgroup_size = 0;  ///< if it requires one
  std::vector<std::uint8_t> push_constants;
  std::array<std::uint32_t, 3> workgroups{};
  std::vector<Contents> contents;
  std::vector<Place> places;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contents, size, dtype, image, before, after, is_written)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, is_address, set, number, index, contents, offset, size,
                                   pointed_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, name, cause, key, number, device, device_subgroup_size,
                                   robustness, has_robust_images, shader, entry_point,
                                   spec_constants, subgroup_size, push_constants, workgroups,
                                   contents, places)

}  // namespace vkdrift::capture
