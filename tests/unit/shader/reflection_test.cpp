#include "kernels/shader/reflection.hpp"

#include <algorithm>
#include <set>

#include "kernels/shader/arguments.hpp"
#include "kernels/shader/cache.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

Plan tuned_mean(const Shape& shape, const std::string& precision) {
  const auto cases = load_config(config_of(R"("op": "mean", "inputs": {"x": )" +
                                           tensor_json("f32", shape, R"("fill": 1)") + "}"));
  return plan_of(expand_trials(cases, {.precisions = {precision}, .variants = {"subgroup"}})[0],
                 {});
}

const Dispatch& first_dispatch(const Plan& plan) { return std::get<Dispatch>(plan.passes[0].work); }

ShaderInterface interface_of(const Plan& plan) {
  return ShaderCache().get(first_dispatch(plan).shader).interface;
}

TEST_CASE("reflection finds bindings, push constants, sizes and features") {
  const ShaderInterface shader = interface_of(tuned_mean({9000}, "f16"));
  REQUIRE(shader.resources.size() == 2);
  CHECK((shader.resources[0].readable && !shader.resources[0].writable));
  CHECK((shader.resources[1].writable && !shader.resources[1].readable));
  const Member* scale = find_named(shader.push_constants.members, "term_scale");
  REQUIRE(scale != nullptr);
  CHECK((scale->type == "float" && scale->offsets == std::vector<std::size_t>{16}));
  CHECK(shader.workgroup_size == std::array<std::size_t, 3>{128, 1, 1});
  CHECK(shader.shared_bytes == 128 * 4);
  CHECK(std::set(shader.features.begin(), shader.features.end()) ==
        std::set<std::string>{"shaderFloat16", "storageBuffer16BitAccess",
                              "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"});
}

TEST_CASE("half storage needs no half arithmetic") {
  const auto features = interface_of(tuned_mean({9}, "f16-storage")).features;
  CHECK(features == std::vector<std::string>{"storageBuffer16BitAccess"});
}

TEST_CASE("other shapes reuse the same shader") {
  ShaderCache cache;
  CHECK(&cache.get(first_dispatch(tuned_mean({9000}, "f32")).shader) ==
        &cache.get(first_dispatch(tuned_mean({77, 1001}, "f32")).shader));
}

TEST_CASE("arguments that do not fit the shader are refused by name") {
  const Plan plan = tuned_mean({9000}, "f32");
  const ShaderInterface shader = interface_of(plan);
  const auto refusal = [&](const std::string& name, const std::optional<Argument>& value) {
    Arguments arguments = first_dispatch(plan).arguments;
    arguments.erase(name);
    if (value) arguments[name] = *value;
    return message_of<ShaderError>([&] { pack_arguments(arguments, shader); });
  };
  CHECK_CONTAINS(refusal("count", std::nullopt), "'uint count' has no value");
  CHECK_CONTAINS(refusal("count", 1.5F), "'count' is uint and cannot hold 1.5");
  CHECK_CONTAINS(refusal("count", std::size_t{1} << 32U), "cannot hold 4294967296");
  CHECK_CONTAINS(refusal("count", Shape{1, 2}), "cannot hold 2 numbers");
  CHECK_CONTAINS(refusal("extra", 1.0F), "'extra' is not in the shader");

  Pass pass = plan.passes[0];
  pass.bindings[1].writes = false;
  CHECK_THROWS_AS(check_bindings(plan, pass, shader), ShaderError);
}

TEST_CASE("a compile error names the file and the line") {
  CHECK_CONTAINS(message_of<ShaderError>([] { compile_shader({.source = "layout/copy.comp"}); }),
                 "include/constants.glsl:");
}

}  // namespace
}  // namespace vkdrift::test
