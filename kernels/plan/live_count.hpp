#pragma once

#include <cstddef>
#include <memory>

namespace vkdrift {

/// Counts the resources alive. Each holds a Token, which lowers the count when it dies.
class LiveCount {
 public:
  using Token = std::shared_ptr<const void>;

  [[nodiscard]] Token token() const { return anchor_; }
  [[nodiscard]] std::size_t value() const {
    return static_cast<std::size_t>(anchor_.use_count()) - 1;
  }

 private:
  Token anchor_ = std::make_shared<char>();
};

}  // namespace vkdrift
