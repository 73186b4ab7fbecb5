#include <fmt/format.h>
#include <map>
#include "kernels/ops/catalog.hpp"
#include "kernels/shader/cache.hpp"
#include "kernels/shader/reflection.hpp"
#include "kernels/shader/rewrite.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string with_every_form(std::string_view members, std::string_view variant) {
  return fmt::format(R"({}, "backends": ["vulkan"],
      "variants": [{{"name": "{}", "params": {{"constants": ["literal", "const", "spec", "uniform"]}}}}])",
                     members, variant);
}

std::string integers(const Shape& shape) {
  return tensor_json("i32", shape, R"("random": {"low": -9, "high": 9})");
}

std::string small_matmul() {
  return fmt::format(R"("op": "matmul", "inputs": {{"a": {}, "b": {}}})", integers({37, 264}),
                     integers({264, 41}));
}

TEST_CASE("every form of constants passes, in every variant that has them") {
  for (const Op& op : catalog()) {
    const std::string members =
        op.name == "matmul"
            ? small_matmul()
            : fmt::format(R"("op": "{}", "inputs": {{"x": {}}})", op.name, integers({20011}));
    for (const Variant& variant : op.variants) {
      if (find_named(variant.parameters, "constants") != nullptr)
        check_all_pass(with_every_form(members, variant.name));
    }
  }
}

TEST_CASE("only run-time sizes leave divisions such as tile_k / 4 in a shader") {
  const auto cases = load_config(config_of(with_every_form(small_matmul(), "tiled")));
  std::map<std::string, std::size_t> divisions;
  for (const Trial& trial : expand_trials(cases, {})) {
    const std::string form = format_param(trial.params.at("constants"));
    const CompiledShader shader =
        ShaderCache().get(std::get<Dispatch>(plan_of(trial, {}).passes.front().work).shader);
    divisions[form] =
        statistics_of(optimised(with_defaults(shader.spirv, shader.interface.spec_constants)))
            .divisions;
    CHECK(shader.interface.workgroup_size[0] == 64);
    CHECK(shader.interface.shared_bytes == 2 * 32 * 32 * 4);
    CHECK(shader.interface.spec_constants.size() == (form == "spec" ? 4 : 0));
    CHECK(shader.interface.uniform_blocks.size() == (form == "uniform" ? 1 : 0));
  }
  CHECK(divisions["const"] == divisions["literal"]);
  CHECK(divisions["spec"] == divisions["literal"]);
  CHECK(divisions["uniform"] > divisions["literal"]);
}

}  // namespace
}  // namespace vkdrift::test
