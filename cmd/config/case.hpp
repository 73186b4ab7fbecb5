#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <memory>
#include "cmd/config/document.hpp"
#include "cmd/config/tensor_source.hpp"
#include "cmd/judge/element.hpp"
#include "cmd/judge/verdict.hpp"
#include "kernels/ops/chain/op.hpp"
#include "kernels/ops/op.hpp"
#include "kernels/plan/emulation.hpp"

namespace vkdrift {

class ShaderFiles;

/// A variant with one point of a sweep. It holds only the parameters that the config set.
struct VariantChoice {
  const Variant* variant = nullptr;
  Params params;
};

/// A dispatch that a program ran, and what it got.
struct Captured {
  static constexpr std::string_view variant_name = "captured";

  std::size_t dispatch = 0;
  std::size_t count = 1;
  std::string device;
  std::size_t subgroup_size = 0;
  std::map<std::string, TensorSource, std::less<>> outputs;
  VariantChoice original;  ///< to which the case's other variants are held
};

/// A checked case, with the config's defaults applied. Its tensors are made only when it runs.
struct Case {
  std::string config;  ///< the path as it was given; empty for the embedded suite
  std::shared_ptr<const Document> document;
  std::string place;  ///< in the document: "cases[2]"
  std::string suite;
  std::string name;
  Params sweep;  ///< its point, if the config sweeps the case
  const Op* op = nullptr;
  Problem problem;
  std::map<std::string, TensorSource, std::less<>> inputs;
  std::map<std::string, TensorSource, std::less<>> expected;  ///< for all outputs, or none
  std::vector<std::string> input_order;    ///< of a chain, as the config gives them
  std::optional<VariantChoice> reference;  ///< for a user's op
  bool is_exact = false;                   ///< each shader is its own reference
  std::optional<Captured> captured;
  std::vector<VariantChoice> variants;
  std::vector<BackendKind> backends;
  std::vector<Precision> precisions;
  Behaviours emulate;
  AccuracyStandard standard = AccuracyStandard::careful;
  std::map<std::string, Tolerance, std::less<>> tolerances;  ///< by precision name
  std::vector<KnownFailure> known_failures;

  // What `op` and `variants` point to, where the config brings them.
  std::shared_ptr<const Op> own_op;
  std::shared_ptr<const Chain> chain;
  std::vector<std::shared_ptr<const Variant>> own_variants;
  std::vector<std::string> shader_files;
  std::shared_ptr<ShaderFiles> shaders;  ///< those that all cases of the run have loaded

  /// One of the op's or of the case's own, or null.
  [[nodiscard]] const Variant* find_variant(std::string_view variant_name) const {
    for (const auto& variant : own_variants) {
      if (variant->name == variant_name) return variant.get();
    }
    return find_named(op->variants, variant_name);
  }
};

/// "file:line: path: message", for a mistake that shows only after loading.
inline std::string describe_at(const Case& source, const std::string& path,
                               const std::string& message) {
  return source.document->text().located({{path, message}})[0].describe(source.config);
}

}  // namespace vkdrift
