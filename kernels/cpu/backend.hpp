#pragma once

#include <memory>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// The pool must outlive the back end.
std::unique_ptr<Backend> open_cpu_backend(ThreadPool& pool);

}  // namespace vkdrift
