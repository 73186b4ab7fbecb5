#include "kernels/cpu/thread_pool.hpp"

#include <hwy/cache_control.h>

#include <algorithm>

namespace vkdrift {

ThreadPool::ThreadPool(std::size_t threads) {
  for (std::size_t i = 1; i < threads; ++i) workers_.emplace_back([this] { serve(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  job_posted_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::for_ranges(std::size_t count, std::size_t grain, const RangeFunction& function) {
  if (count <= grain) {
    if (count > 0) function(0, count);
    hwy::FlushStream();
    return;
  }
  Job job{.count = count, .grain = grain, .function = function};
  std::unique_lock lock(mutex_);
  job_ = &job;
  lock.unlock();
  job_posted_.notify_all();

  drain(job);

  // Only workers that have joined are waited for, so a slow waker delays nobody.
  lock.lock();
  job_ = nullptr;
  helper_left_.wait(lock, [&] { return job.helpers == 0; });
  if (job.failure) std::rethrow_exception(job.failure);
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    job_posted_.wait(lock,
                     [&] { return stopping_ || (job_ != nullptr && job_->next < job_->count); });
    if (stopping_) return;
    Job& job = *job_;
    ++job.helpers;
    lock.unlock();
    drain(job);
    lock.lock();
    if (--job.helpers == 0) helper_left_.notify_one();
  }
}

void ThreadPool::drain(Job& job) {
  try {
    for (std::size_t begin = job.next.fetch_add(job.grain); begin < job.count;
         begin = job.next.fetch_add(job.grain)) {
      job.function(begin, std::min(begin + job.grain, job.count));
    }
    hwy::FlushStream();
  } catch (...) {
    job.next = job.count;
    const std::lock_guard lock(mutex_);
    if (!job.failure) job.failure = std::current_exception();
  }
}

}  // namespace vkdrift
