#include "cmd/text/names.hpp"

#include <map>

namespace vkdrift {
namespace {

/// Folded. A synonym counts only where its name is one of the choices.
const std::map<std::string_view, std::vector<std::string_view>>& synonyms() {
  static const std::map<std::string_view, std::vector<std::string_view>> by_name{
      {"f32", {"float32", "float", "fp32", "single"}},
      {"f16", {"float16", "half", "fp16"}},
      {"f16-storage", {"float16storage", "halfstorage", "fp16storage"}},
      {"bf16", {"bfloat16"}},
      {"f8e4m3", {"float8e4m3fn", "float8e4m3", "fp8e4m3"}},
      {"f8e5m2", {"float8e5m2", "fp8e5m2"}},
      {"i32", {"int32", "int"}},
      {"u32", {"uint32", "uint"}},
      {"i16", {"int16", "short"}},
      {"u16", {"uint16", "ushort"}},
      {"i8", {"int8"}},
      {"u8", {"uint8", "ubyte"}},
      {"q4_0", {"ggmltypeq40"}},
      {"q8_0", {"ggmltypeq80"}},
      {"bool", {"boolean"}},
      {"attrs", {"attributes"}},
      {"backends", {"backend"}},
      {"variants", {"variant"}},
      {"precision", {"precisions"}},
      {"params", {"parameters"}},
      {"tolerance", {"tolerances"}},
      {"emulate", {"emulation"}},
      {"axis", {"axes", "dim", "dims"}},
      {"keep_dims", {"keepdim"}},
      {"epsilon", {"eps"}},
      {"paddings", {"padding", "padwidth"}},
      {"strides", {"stride"}},
      {"dilations", {"dilation"}},
      {"groups", {"group"}},
      {"base", {"theta", "ropetheta"}},
      {"causal", {"iscausal"}},
      {"uninitialised", {"uninitialized"}},
      {"dist", {"distribution"}},
      {"normal", {"gaussian"}},
      {"std", {"stddev"}},
      {"ulp", {"ulps"}},
      {"abs", {"atol"}},
      {"rel", {"rtol"}},
      {"sub", {"subtract"}},
      {"mul", {"multiply"}},
      {"div", {"divide", "truedivide", "realdiv"}},
      {"floor_div", {"floordivide"}},
      {"mod", {"floormod", "remainder"}},
      {"pow", {"power"}},
      {"atan2", {"arctan2"}},
      {"less_equal", {"lessorequal"}},
      {"greater_equal", {"greaterorequal"}},
      {"mean", {"reducemean"}},
      {"sum", {"reducesum"}},
      {"prod", {"reduceprod"}},
      {"min", {"reducemin", "amin"}},
      {"max", {"reducemax", "amax"}},
      {"all", {"reduceall"}},
      {"any", {"reduceany"}},
      {"silu", {"swish"}},
      {"rope", {"rotaryembedding"}},
      {"attention", {"scaleddotproductattention"}},
      {"rms_norm", {"rmsnormalization"}},
      {"layer_norm", {"layernormalization"}}};
  return by_name;
}

}  // namespace

std::string folded(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (c != '_' && c != '-' && c != ' ')
      letters += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return letters;
}

bool spells(std::string_view given, std::string_view name) {
  // Folding a huge key for each name that is looked up would take seconds.
  if (given.size() > name.size() + 32) return false;
  for (const std::string_view module : {"torch.", "numpy.", "np."}) {
    if (given.starts_with(module) && !name.starts_with(module)) given.remove_prefix(module.size());
  }
  const std::string letters = folded(given);
  if (letters == folded(name)) return true;
  const auto others = synonyms().find(name);
  return others != synonyms().end() && std::ranges::count(others->second, letters) > 0;
}

}  // namespace vkdrift
