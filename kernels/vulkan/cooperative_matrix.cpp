#include "kernels/vulkan/instance.hpp"

#include <algorithm>
#include <array>

namespace vkdrift {

namespace {

using Sizes = std::array<std::uint32_t, 3>;
using ComponentTypes = std::array<std::int32_t, 4>;

struct MatrixProperties {
  std::int32_t type = 1000506001;
  void* next = nullptr;
  Sizes sizes{};
  ComponentTypes components{};  ///< of both factors, the addend and the result
  vk::Bool32 saturates = VK_FALSE;
  std::int32_t scope = 0;
};

constexpr ComponentTypes halves_into_floats{0, 0, 1, 1};
constexpr std::int32_t subgroup_scope = 3;

}  // namespace

std::size_t cooperative_matrix_side(const vk::raii::PhysicalDevice& physical,
                                    vk::Instance instance) {
  using List = VkResult(VKAPI_PTR*)(VkPhysicalDevice, std::uint32_t*, MatrixProperties*);
  const auto list = reinterpret_cast<List>(instance.getProcAddr(
      "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR", *physical.getDispatcher()));
  std::uint32_t count = 0;
  if (list == nullptr || list(*physical, &count, nullptr) != VK_SUCCESS) return 0;
  std::vector<MatrixProperties> offered(count);
  if (list(*physical, &count, offered.data()) != VK_SUCCESS) return 0;
  for (const std::uint32_t side : {16, 8}) {
    const auto fits = [side](const MatrixProperties& one) {
      return one.sizes == Sizes{side, side, side} && one.components == halves_into_floats &&
             one.scope == subgroup_scope;
    };
    if (std::ranges::any_of(offered, fits)) return side;
  }
  return 0;
}

}  // namespace vkdrift
