#include "kernels/vulkan/capabilities.hpp"

#include "kernels/vulkan/backend.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

Capabilities named(const char* name, const char* type, std::size_t memory = 1) {
  return {.info = {.name = name, .type = type}, .device_memory = memory};
}

TEST_CASE("the best GPU is the default, and others go by index or name") {
  std::vector<Capabilities> devices{
      named("llvmpipe (LLVM 15)", "cpu", 99), named("Iris Xe", "integrated", 50),
      named("RTX 3060", "discrete", 12), named("RTX 4090", "discrete", 24)};
  CHECK(choose_device(devices, "") == 3);
  CHECK(choose_device(devices, "1") == 1);
  CHECK(choose_device(devices, "LLVMpipe") == 0);
  CHECK(choose_device(devices, "3060") == 2);
  CHECK(!choose_device(devices, "4"));
  CHECK(!choose_device(devices, "Mali"));
  devices[3].unusable = "has no compute queue";
  CHECK(choose_device(devices, "") == 2);
}

TEST_CASE("a plan that does not fit names the feature or the limit") {
  const auto cases =
      load_config(config_of(R"("op": "mean", "precision": "f16", "variants": "subgroup",
      "inputs": {"x": {"dtype": "f32", "shape": [9000], "fill": 1}})"));
  const Plan plan = plan_of(expand_trials(cases, {})[0], {});
  Capabilities able = list_vulkan_devices()[0];
  able.features = {"shaderFloat16", "storageBuffer16BitAccess",
                   "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"};
  ShaderCache shaders;
  CHECK(!why_unsupported(able, plan, shaders));

  for (const std::string& feature : able.features) {
    Capabilities lacking = able;
    lacking.features.erase(feature);
    CHECK(why_unsupported(lacking, plan, shaders) == "the device lacks " + feature);
  }
  for (const std::string limit : {"maxStorageBufferRange", "maxComputeWorkGroupInvocations",
                                  "maxComputeSharedMemorySize", "maxPushConstantsSize"}) {
    Capabilities small = able;
    small.info.limits.at(limit) = 1;
    CHECK_CONTAINS(why_unsupported(small, plan, shaders).value_or(""),
                   limit == "maxStorageBufferRange" ? limit + " of 18000" : limit);
  }
  able.device_memory = 1;
  CHECK_CONTAINS(why_unsupported(able, plan, shaders).value_or(""), "heap");
}

TEST_CASE("timestamps wrap at their valid bits") {
  CHECK(elapsed_seconds((std::uint64_t{1} << 36U) - 10, 15, 36, 4e7) == doctest::Approx(1));
  CHECK(elapsed_seconds(5, 1000000005, 64, 1) == doctest::Approx(1));
}

}  // namespace
}  // namespace vkdrift::test
