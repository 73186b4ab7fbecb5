// Precompiled for cmd/ and the tests.
#include "cmd/engine/evaluator.hpp"
#include "cmd/results/results.hpp"
#include "kernels.hpp"
