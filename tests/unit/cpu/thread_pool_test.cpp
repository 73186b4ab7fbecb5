#include "kernels/cpu/thread_pool.hpp"

#include <algorithm>
#include <latch>
#include <stdexcept>

#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

TEST_CASE("ranges cover each index once") {
  ThreadPool threads(3);
  for (const std::size_t count : {0, 1, 7, 8, 1000}) {
    std::vector<int> visits(count);
    threads.for_ranges(count, 7, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) ++visits[i];
    });
    CHECK(std::all_of(visits.begin(), visits.end(), [](int times) { return times == 1; }));
  }
}

TEST_CASE("all the threads work at once") {
  ThreadPool threads(3);
  std::latch meeting(3);
  threads.for_ranges(3, 1, [&](std::size_t, std::size_t) { meeting.arrive_and_wait(); });
  CHECK(meeting.try_wait());
}

TEST_CASE("an exception reaches the caller, and the pool goes on") {
  ThreadPool threads(3);
  const auto fail_once = [](std::size_t begin, std::size_t) {
    if (begin == 57) throw std::runtime_error("at 57");
  };
  CHECK_THROWS_WITH(threads.for_ranges(100, 1, fail_once), "at 57");
  std::atomic<std::size_t> total = 0;
  threads.for_ranges(100, 1, [&](std::size_t begin, std::size_t) { total += begin; });
  CHECK(total == 4950);
}

}  // namespace
}  // namespace vkdrift::test
