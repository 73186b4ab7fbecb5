#pragma once

#include <string>
#include <vector>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/plan/backend.hpp"

// The back ends that all tests share. VKDRIFT_TEST_DEVICE picks the Vulkan device, and
// VKDRIFT_TEST_VALIDATION=no does without the validation layer.

namespace vkdrift::test {

/// Of four threads on any machine, so that races have their chance.
ThreadPool& pool();

Backend& backend(BackendKind kind);

bool validation_is_on();

/// What the validation layer has said since the last call.
std::string take_validation_messages();

}  // namespace vkdrift::test
