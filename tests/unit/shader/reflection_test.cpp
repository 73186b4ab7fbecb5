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

TEST_CASE("reflection finds bindings, push constants, sizes and features") {
  const ShaderInterface shader =
      reflect(compile_shader(first_dispatch(tuned_mean({9000}, "f16")).shader));
  REQUIRE(shader.bindings.size() == 2);
  CHECK((shader.bindings[0].readable && !shader.bindings[0].writable));
  CHECK((shader.bindings[1].writable && !shader.bindings[1].readable));
  const PushMember* scale = find_named(shader.push_members, "term_scale");
  REQUIRE(scale != nullptr);
  CHECK((scale->is_float && scale->offset == 16));
  CHECK(shader.workgroup_size == std::array<std::size_t, 3>{128, 1, 1});
  CHECK(shader.shared_bytes == 512);
  CHECK(std::set(shader.features.begin(), shader.features.end()) ==
        std::set<std::string>{"shaderFloat16", "storageBuffer16BitAccess",
                              "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"});
}

TEST_CASE("half storage needs no half arithmetic") {
  const auto features =
      reflect(compile_shader(first_dispatch(tuned_mean({9}, "f16-storage")).shader)).features;
  CHECK(features == std::vector<std::string>{"storageBuffer16BitAccess"});
}

TEST_CASE("other shapes reuse the same shader") {
  ShaderCache cache;
  CHECK(&cache.get(first_dispatch(tuned_mean({9000}, "f32")).shader) ==
        &cache.get(first_dispatch(tuned_mean({77, 1001}, "f32")).shader));
}

TEST_CASE("arguments that do not fit the shader are refused by name") {
  const Plan plan = tuned_mean({9000}, "f32");
  const ShaderInterface shader = reflect(compile_shader(first_dispatch(plan).shader));
  const auto refusal = [&](const std::string& name, const std::optional<PushConstant>& value) {
    Dispatch dispatch = first_dispatch(plan);
    dispatch.push_constants.erase(name);
    if (value) dispatch.push_constants[name] = *value;
    return message_of<ShaderError>([&] { pack_push_constants(dispatch, shader); });
  };
  CHECK_CONTAINS(refusal("count", std::nullopt), "'count' has no value");
  CHECK_CONTAINS(refusal("count", 1.0F), "'count' is of another type");
  CHECK_CONTAINS(refusal("count", std::size_t{1} << 32U), "does not fit");
  CHECK_CONTAINS(refusal("count", Shape{1, 2}), "too long");
  CHECK_CONTAINS(refusal("extra", 1.0F), "'extra' is not in the shader");

  Pass pass = plan.passes[0];
  pass.bindings[1].writes = false;
  CHECK_THROWS_AS(check_bindings(pass, shader), ShaderError);
}

TEST_CASE("a compile error names the file and the line") {
  CHECK_CONTAINS(message_of<ShaderError>([] { compile_shader({.source = "layout/copy.comp"}); }),
                 "include/indexing.glsl:");
}

}  // namespace
}  // namespace vkdrift::test
