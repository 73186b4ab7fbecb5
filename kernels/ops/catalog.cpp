#include "kernels/ops/catalog.hpp"

#include <algorithm>

#include "kernels/ops/binary/family.hpp"
#include "kernels/ops/reduce/family.hpp"
#include "kernels/ops/scatter/family.hpp"

namespace vkdrift {

const std::vector<Op>& catalog() {
  static const std::vector<Op> ops = [] {
    std::vector<Op> all;
    add_binary_ops(all);
    add_scatter_ops(all);
    add_reduce_ops(all);
    return all;
  }();
  return ops;
}

std::vector<std::string_view> all_variant_names() {
  std::vector<std::string_view> names;
  for (const Op& op : catalog()) {
    for (const Variant& variant : op.variants) {
      if (std::find(names.begin(), names.end(), variant.name) == names.end()) {
        names.push_back(variant.name);
      }
    }
  }
  return names;
}

}  // namespace vkdrift
