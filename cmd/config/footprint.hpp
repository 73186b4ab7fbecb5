#pragma once

#include <cstddef>

#include "cmd/config/case.hpp"
#include "cmd/config/node.hpp"

namespace vkdrift {

/// About what the cases of a run take in memory. Sweeps multiply, so a short file can ask for any
/// amount.
class Footprint {
 public:
  /// Fails at `node` if `bytes` more would be above the limit.
  void check_room(const Node& node, std::size_t bytes) const;
  void add(const Node& node, std::size_t bytes);

  static std::size_t of(const VariantChoice& choice);
  static std::size_t of(const Case& source);

 private:
  std::size_t bytes_ = 0;
};

}  // namespace vkdrift
