#pragma once

#include <memory>
#include <string>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/plan/backend.hpp"

namespace vkdrift {

/// The processor's model name.
std::string cpu_name();

/// The pool must outlive the back end.
std::unique_ptr<Backend> open_cpu_backend(ThreadPool& pool);

}  // namespace vkdrift
