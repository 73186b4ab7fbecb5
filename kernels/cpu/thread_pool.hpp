#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "kernels/platform/processor.hpp"

namespace vkdrift {

class ThreadPool {
 public:
  using RangeFunction = std::function<void(std::size_t begin, std::size_t end)>;

  /// The calling thread is one of `threads`.
  explicit ThreadPool(std::size_t threads = available_threads());
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] std::size_t size() const { return workers_.size() + 1; }

  /// Covers [0, count) with ranges of `grain`, the last one shorter, and returns when all are done.
  /// The ranges do not depend on the number of threads. Rethrows the first exception. Calls must
  /// not nest or overlap.
  void for_ranges(std::size_t count, std::size_t grain, const RangeFunction& function);
  /// Likewise, but calls `function(index)`.
  void for_each(std::size_t count, std::size_t grain, const auto& function) {
    for_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) function(index);
    });
  }
  /// Likewise, but calls `function(state, index)` with what `make()` gave, once for each thread.
  void for_each_with(std::size_t count, std::size_t grain, const auto& make, const auto& function) {
    std::atomic<std::size_t> next = 0;
    for_each(std::min(size(), (count + grain - 1) / grain), 1, [&](std::size_t /*thread*/) {
      if (next >= count) return;
      auto state = make();
      for (std::size_t begin = next.fetch_add(grain); begin < count;
           begin = next.fetch_add(grain)) {
        for (std::size_t index = begin; index < std::min(begin + grain, count); ++index)
          function(state, index);
      }
    });
  }

 private:
  struct Job {
    std::size_t count;
    std::size_t grain;
    const RangeFunction& function;
    std::atomic<std::size_t> next = 0;
    std::size_t helpers = 0;
    std::exception_ptr failure;
  };

  void serve();
  void drain(Job& job);

  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable helper_left_;
  Job* job_ = nullptr;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace vkdrift
