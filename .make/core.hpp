// Precompiled for clang's linter and sanitizers. The ordinary build goes without the project's own
// headers, so that it still finds a missing include.
#include <fmt/ranges.h>

#include "cmd/engine/evaluator.hpp"
#include "cmd/results/results.hpp"
#include "common.hpp"
#include "kernels/cpu/blocks.hpp"
