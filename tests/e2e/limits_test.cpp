#include <fmt/core.h>

#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

struct Capped : Workspace {
  /// With 2 GB of address space, and no driver: starting a device would exit 3.
  void check_refused(const std::string& arguments, std::string_view limit) const {
    const Finished run = shell("ulimit -v 1953125; VK_ICD_FILENAMES=none vkdrift " + arguments);
    CHECK_MESSAGE(run.exit_code == 2, arguments, ": ", run.err);
    CHECK(run.out == "");
    CHECK_CONTAINS(run.err, limit);
  }

  void check_case_refused(const std::string& members, std::string_view limit) {
    write("c.json", config_of(members));
    check_refused("run c.json", limit);
  }

  void write_items(const std::string& start, const std::string& item, std::size_t count,
                   const std::string& end) {
    std::string text = start;
    for (std::size_t i = 0; i < count; ++i) text += item;
    write("c.json", text + end);
  }
};

std::string sum_of(const Shape& shape) {
  return fmt::format(R"("op": "sum", "inputs": {{"x": {}}})",
                     tensor_json("f32", shape, R"("fill": 1)"));
}

TEST_CASE_FIXTURE(Capped, "a file past a limit is refused within 2 GB") {
  REQUIRE(shell("truncate -s 5G big.json").exit_code == 0);
  check_refused("run big.json", "limit of 64 MiB");
  check_refused("run /dev/zero", "limit of 64 MiB");
  check_refused("report big.json", "limit of 1024 MiB");
  check_refused("probe big.json", "limit of 1 MiB");
  write_items("", "[", 10'000'000, "");
  for (const char* command : {"run", "report"})
    check_refused(fmt::format("{} c.json", command), "nesting is above the limit of 64");
  write_items("[", "[],", 17'000'000, "]");
  for (const char* command : {"run", "report"})
    check_refused(fmt::format("{} c.json", command), "limit of 16777216 values");
  write_items(R"({"cases": [)", "0,", 1'000'001, "]}");
  check_refused("run c.json", "limit of 1000000 items");
}

TEST_CASE_FIXTURE(Capped, "tensors past a limit are refused before they are made") {
  check_case_refused(sum_of({65536, 65536}), "limit of 2147483647 elements");
  check_case_refused(sum_of({1U << 30U}),
                     "4.00 GiB of memory, above the limit of 1.86 GiB (ulimit -v)");
  for (const char* command : {"tune", "explain"})
    check_refused(fmt::format("{} c.json", command), "1.86 GiB");
  const auto outer = [](std::size_t n) {
    return fmt::format(R"("op": "add", "inputs": {{"a": {}, "b": {}}})",
                       tensor_json("f32", {n, 1}, R"("fill": 1)"),
                       tensor_json("f32", {n}, R"("fill": 1)"));
  };
  check_case_refused(outer(65536), "the output's shape [65536, 65536] is above the limit");
  check_case_refused(outer(32768), "1.86 GiB");
  check_case_refused(
      fmt::format(
          R"("op": "scatter_nd", "attrs": {{"shape": [4]}}, "inputs": {{"indices": {}, "updates": {}}})",
          tensor_json("i32", {1U << 30U}, R"("fill": 1)"),
          tensor_json("f32", {1U << 30U}, R"("fill": 1)")),
      "'indices' alone needs");
}

TEST_CASE_FIXTURE(Capped, "sweeps that multiply past a limit are refused within 2 GB") {
  const auto swept = [](int points, int sizes) {
    const auto to = [](int count) {
      std::vector<int> values(count);
      std::iota(values.begin(), values.end(), 1);
      return fmt::format("[{}]", fmt::join(values, ","));
    };
    return sum_of({2}) +
           fmt::format(R"(, "sweep": {{"n": {}}}, "precision": ["f32", "f16", "f16-storage"],
        "variants": [{{"name": "staged", "params": {{"workgroup_size": {}}}}}])",
                       to(points), to(sizes));
  };
  check_case_refused(swept(100000, 1000), "limit of 512 MiB");
  check_case_refused(swept(200, 1000), "limit of 1000000 rows");
}

TEST_CASE_FIXTURE(Capped, "a row that is too large does not keep the others from running") {
  write("c.json", fmt::format(R"({{"cases": [{{"name": "large", {}}}, {{"name": "small", {}}}]}})",
                              sum_of({1U << 20U}), sum_of({8})));
  const std::string run = "VKDRIFT_MEMORY_MIB=1 vkdrift run c.json --backend cpu --no-timing";
  CHECK_CONTAINS(shell(run).err, "(VKDRIFT_MEMORY_MIB)");
  CHECK(shell(run + " --filter '*/small/*'").exit_code == 0);
}

}  // namespace
}  // namespace vkdrift::test
