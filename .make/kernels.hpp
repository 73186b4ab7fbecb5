// Precompiled for kernels/.
#include "common.hpp"
#include "kernels/cpu/blocks.hpp"
#include "kernels/ops/op.hpp"
#include "kernels/plan/builder.hpp"
