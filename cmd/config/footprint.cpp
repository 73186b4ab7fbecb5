#include "cmd/config/footprint.hpp"

#include <fmt/core.h>

#include "cmd/config/limits.hpp"

namespace vkdrift {
namespace {

/// An entry of a map or a list, with what it allocates.
constexpr std::size_t entry_bytes = 128;

std::size_t bytes_of(const Params& params) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : params) {
    const auto* text = std::get_if<std::string>(&value);
    bytes += entry_bytes + name.size() + (text != nullptr ? text->size() : 0);
  }
  return bytes;
}

std::size_t bytes_of(const TensorSource& tensor) {
  const auto* data = std::get_if<std::vector<double>>(&tensor.values);
  return (3 + tensor.overrides.size()) * entry_bytes +
         (data != nullptr ? data->size() * sizeof(double) : 0);
}

}  // namespace

void Footprint::check_room(const Node& node, std::size_t bytes) const {
  if (bytes <= most_expanded_bytes - bytes_) return;
  node.fail(fmt::format(
      "with their sweeps expanded, the cases are above the limit of {} MiB; sweep fewer "
      "values, or put data in .npy files",
      most_expanded_bytes >> 20U));
}

void Footprint::add(const Node& node, std::size_t bytes) {
  check_room(node, bytes);
  bytes_ += bytes;
}

std::size_t Footprint::of(const VariantChoice& choice) {
  return sizeof(choice) + bytes_of(choice.params);
}

std::size_t Footprint::of(const Case& source) {
  std::size_t bytes = 2 * sizeof(Case) + source.name.size() + bytes_of(source.sweep);
  for (const auto& input : source.inputs) bytes += bytes_of(input.second);
  for (const auto& expected : source.expected) bytes += bytes_of(expected.second);
  for (const VariantChoice& choice : source.variants) bytes += of(choice);
  for (const KnownFailure& known : source.known_failures) bytes += sizeof(known) + known.why.size();
  const std::size_t parts =
      source.shader_files.size() + (source.chain ? source.chain->steps().size() : 0);
  return bytes + parts * 8 * entry_bytes;
}

}  // namespace vkdrift
