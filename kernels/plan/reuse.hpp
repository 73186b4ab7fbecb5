#pragma once

#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// Has later passes take over the scratch views that earlier ones are done with, once there are
/// 64 MiB of them. Until then each keeps its own name and poison. A checkpoint's view holds its
/// values at least until that checkpoint. No views may share an allocation.
void reuse_dead_views(Plan& plan);

}  // namespace vkdrift
