#include <hwy/targets.h>

#include <bit>
#include <cmath>
#include <set>

#include "kernels/cpu/blocks.hpp"
#include "kernels/ops/catalog.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

/// Runs `function` once with each instruction set that this processor and the build both have.
template <typename Function>
void for_each_target(Function function) {
  std::set<std::string> names;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO(vector_target_name());
    names.insert(vector_target_name());
    function();
  }
  hwy::SetSupportedTargetsForTest(0);
  CHECK(names.size() == hwy::SupportedAndGeneratedTargets().size());
}

TEST_CASE("block conversions agree with the scalar ones on every instruction set") {
  std::vector<float> floats;
  for (std::uint64_t bits = 0; bits < (std::uint64_t{1} << 32U); bits += 0x1000) {
    floats.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  for_each_target([&] {
    Tensor halves({DType::f16, {floats.size()}});
    store_block(floats.data(), floats.size(), halves, 0);
    std::vector<float> back(floats.size());
    load_block(halves, 0, floats.size(), back.data());
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < floats.size(); ++i) {
      wrong += back[i] == round_to_half(floats[i]) || (std::isnan(back[i]) && std::isnan(floats[i]))
                   ? 0
                   : 1;
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("the CPU's kernels pass on every instruction set") {
  const Selection selection{.backends = {"cpu"}, .precisions = {"f32", "f16-storage", "f16"}};
  for_each_target([&] {
    std::uint64_t seed = 0;
    for (const Op& op : catalog()) {
      for (int i = 0; i < 12; ++i) {
        const std::string members = random_case(op, seed++);
        INFO(members.substr(0, 600));
        for (const Evaluation& one : evaluate_case(members, selection)) check_passes(one.row);
      }
    }
  });
}

}  // namespace
}  // namespace vkdrift::test
