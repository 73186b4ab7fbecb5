// Any words must be refused by the decoder, or give a program that runs without harm.

#include <cstring>
#include <random>

#include "kernels/interpreter/binding.hpp"
#include "kernels/interpreter/workgroup.hpp"

extern "C" {

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t limit);

/// Most changes of bytes break an instruction's length. An id or an opcode from elsewhere does not.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t limit,
                                    unsigned seed) {
  std::minstd_rand dice(seed);
  if (size < 4 || dice() % 4 == 0) return LLVMFuzzerMutate(data, size, limit);
  const std::size_t from = dice() % (size / 4);
  std::memmove(data + 4 * (dice() % (size / 4)), data + 4 * from, 2);
  return size;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vkdrift::interpreter;
  vkdrift::Spirv spirv(size / 4);
  if (spirv.empty()) return 0;
  std::memcpy(spirv.data(), data, 4 * spirv.size());

  constexpr std::uint32_t bindings = 4;
  constexpr std::size_t bytes = 1024;
  std::array<Buffer, bindings + 1> buffers;
  Setting setting{.program = {.workgroup_size = {12, 1, 1}, .workgroups = {2, 1, 1}},
                  .push_constants = {bindings, 1},
                  .subgroup_size = 8};
  for (std::uint32_t i = 0; i < buffers.size(); ++i) {
    buffers[i].bytes.assign(bytes + buffer_slack, std::byte(i * 63));
    setting.program.regions.push_back(
        {.buffer = &buffers[i],
         .size = bytes,
         .image = vkdrift::Image{.width = 8, .height = 8, .format = {4, "32f"}},
         .is_argument = i == bindings,
         .is_meant_for_writing = i != 0});
    setting.descriptors[{0, i}] = {i, 1};
  }
  try {
    Sites sites;
    Program program = decode(spirv, setting, sites);
    reconcile_aliases(std::array{&program});
    Workgroup workgroup(program);
    for (std::uint32_t index = 0; index < 2; ++index) {
      Outcome outcome = workgroup.run(index, [](std::uint64_t, const Loop&) { return true; });
      for (const Touched& one : outcome.touched)
        commit(one, program.regions[one.region], index, 1, outcome.seen.defects);
    }
  } catch (const Uninterpretable&) {
    return 0;
  }
  return 0;
}
}
