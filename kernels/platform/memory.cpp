#include "kernels/platform/memory.hpp"
#include "kernels/platform/process.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <new>
#include <string_view>

namespace vkdrift {
namespace {

struct MemoryLimit {
  std::uint64_t bytes = UINT64_MAX;
  std::string_view source;

  void lower_to(std::uint64_t other, std::string_view other_source) {
    if (other < bytes) *this = {other, other_source};
  }

  /// A file that is absent, or says "max", sets none.
  void lower_to_file(const std::filesystem::path& file) {
    if (std::uint64_t other = 0; std::ifstream(file) >> other)
      lower_to(other, "the control group's");
  }
};

MemoryLimit find_limit() {
  constexpr const char* variable = "VKDRIFT_MEMORY_MIB";
  if (const auto mebibytes = std::strtoull(environment(variable).c_str(), nullptr, 10))
    return {std::min<std::uint64_t>(mebibytes, UINT32_MAX) << 20U, variable};

  MemoryLimit limit;
  if (struct sysinfo machine{}; sysinfo(&machine) == 0) {
    limit.lower_to((std::uint64_t{machine.totalram} + machine.totalswap) * machine.mem_unit,
                   "the machine's memory and swap");
  }
  rlimit own{};
  if (getrlimit(RLIMIT_AS, &own) == 0) limit.lower_to(own.rlim_cur, "ulimit -v");
  if (getrlimit(RLIMIT_DATA, &own) == 0) limit.lower_to(own.rlim_cur, "ulimit -d");

  std::filesystem::path group = "/sys/fs/cgroup";
  limit.lower_to_file(group / "memory/memory.limit_in_bytes");
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    limit.lower_to_file(group / "memory.max");
    for (const auto& level : std::filesystem::path(line.substr(4)))
      limit.lower_to_file((group /= level) / "memory.max");
  }
  return limit;
}

}  // namespace

std::optional<std::string> why_beyond_memory(std::size_t bytes) {
  static const MemoryLimit limit = find_limit();
  if (bytes <= limit.bytes) return std::nullopt;
  const auto gibibytes = [](std::uint64_t count) { return static_cast<double>(count) / 0x1p30; };
  return fmt::format("{:.2f} GiB of memory, above the limit of {:.2f} GiB ({})", gibibytes(bytes),
                     gibibytes(limit.bytes), limit.source);
}

std::byte* allocate_aligned(std::size_t size) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t alignment = size >= 2 * huge_page ? huge_page : cache_line;
  const std::size_t padded = (std::max<std::size_t>(size, 1) + alignment - 1) & ~(alignment - 1);
  void* memory = std::aligned_alloc(alignment, padded);
  if (memory == nullptr) throw std::bad_alloc();
  // Faulting in small pages costs more than most kernels do. The advice may go unheeded.
  if (alignment == huge_page) madvise(memory, padded, MADV_HUGEPAGE);
  return static_cast<std::byte*>(memory);
}

}  // namespace vkdrift
