#pragma once

#include "kernels/ops/matmul/kernels.hpp"

namespace vkdrift {

HostCall product_call(const MatmulTask& task);
HostCall finish_call(const MatmulTask& task);

}  // namespace vkdrift
