#include "kernels/shader/matrices.hpp"

#include <cstring>

#include "kernels/shader/instructions.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE_FIXTURE(Workspace,
                  "the length of a matrix in NVIDIA's dialect is asked for where it is used") {
  write("old.comp", R"(#version 450
      #extension GL_KHR_memory_scope_semantics : require
      #extension GL_NV_cooperative_matrix : require
      layout(binding = 0) buffer Y { float y[]; };
      void main() {
        fcoopmatNV<32, gl_ScopeSubgroup, 8, 8> sums = fcoopmatNV<32, gl_ScopeSubgroup, 8, 8>(1.0);
        for (int at = 0; at < sums.length(); ++at) y[at] = sums[at];
      })");
  REQUIRE(shell("glslangValidator -V --target-env vulkan1.1 old.comp -o old.spv").exit_code == 0);
  const std::string bytes = read_file(path() / "old.spv");
  Spirv dialect(bytes.size() / sizeof(std::uint32_t));
  std::memcpy(dialect.data(), bytes.data(), bytes.size());
  REQUIRE(has_instruction(dialect, spv::OpSpecConstantOp));

  const Spirv standard = with_standard_matrices(dialect);
  constexpr auto length_khr = static_cast<spv::Op>(4460);
  CHECK(has_instruction(standard, length_khr));
  CHECK(!has_instruction(standard, spv::OpSpecConstantOp));
}

}  // namespace
}  // namespace vkdrift::test
