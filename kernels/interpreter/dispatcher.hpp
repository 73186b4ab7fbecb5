#pragma once

#include <optional>
#include <string>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/interpreter/observations.hpp"
#include "kernels/interpreter/program.hpp"

namespace vkdrift::interpreter {

/// Which of a dispatch's workgroups run.
struct Sample {
  /// The work, as Observations counts it, for those at the edges and then others. None for all.
  std::optional<std::uint64_t> budget;
  std::optional<std::uint32_t> only;
  /// False where a device has shown that the loops end.
  bool suspects_loops = true;
};

struct Coverage {
  std::size_t workgroups = 0;  ///< that ran to their end
  std::size_t total = 0;
  std::string obstacle;  ///< a limit that stopped the rest, other than the budget

  [[nodiscard]] bool is_whole() const { return workgroups == total; }
};

/// Runs workgroups on all threads, and stores what they wrote in the order of their turns. `pass`
/// numbers the dispatch, from 1.
Coverage run_dispatch(const Program& program, std::uint16_t pass, const Sample& sample,
                      ThreadPool& pool, Observations& seen);

}  // namespace vkdrift::interpreter
