#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>
#include "cmd/engine/trial.hpp"
#include "kernels/cpu/thread_pool.hpp"

namespace vkdrift {

/// A case's input tensors in one precision's storage format, with the values that are left after a
/// variant's conversions.
struct StoredInputs {
  StoredInputs(const Trial& trial, ThreadPool& pool, Conversions own = {});

  [[nodiscard]] bool serves(const Trial& trial, const Conversions& others) const;

  Trial made_for;
  Conversions conversions;
  NamedTensors tensors;
  std::map<std::string, std::string> hashes;
  /// Those of several elements that are all the same.
  std::vector<std::string> constant;
  /// Whether storing changed a value. Only looked into for a case with an expected tensor.
  bool are_rounded = false;
};

/// Of a case's inputs, at most.
std::size_t input_bytes(const Case& source);

/// Keeps the inputs that were last used, so that rows of several cases can be interleaved.
class InputCache {
 public:
  static constexpr std::size_t capacity = std::size_t{128} << 20U;

  /// Beyond its capacity it keeps only these.
  std::shared_ptr<const StoredInputs> get(const Trial& trial, const Conversions& conversions,
                                          ThreadPool& pool);

 private:
  std::list<std::shared_ptr<const StoredInputs>> newest_first_;
};

}  // namespace vkdrift
