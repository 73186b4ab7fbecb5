#pragma once

#include <memory>
#include "kernels/ops/chain/steps.hpp"

namespace vkdrift {

/// Steps as one op with one variant, so that all that works for an op works for them.
class Chain {
 public:
  static constexpr std::string_view name = "steps";

  /// The steps have been checked. Their sources that are not steps become the op's inputs.
  explicit Chain(Steps steps);
  // The op points at the steps.
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  [[nodiscard]] const Steps& steps() const { return steps_; }
  [[nodiscard]] const Op& op() const { return op_; }

 private:
  Steps steps_;
  Op op_;
};

/// What a step gets that names no variant: one that is sound in every precision.
const Variant& default_variant(const Op& op);

}  // namespace vkdrift
