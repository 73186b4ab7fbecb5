#include "cmd/report/terminal.hpp"

#include "cmd/report/numbers.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

Row timed_row(const char* backend, const char* variant, Status status, double ns) {
  return {.id = variant,
          .suite = "s",
          .case_name = "c",
          .op = "mean",
          .inputs = {{"x", {DType::f32, {8}}}},
          .backend = backend,
          .variant = variant,
          .precision = "f32",
          .status = status,
          .drift = Drift{.max_ulp = 0.5, .bound_used = 0.25},
          .time = Timing{.median_ns = ns, .ci95_ns = {ns, ns * 1.1}, .gb_per_s = 12}};
}

TEST_CASE("ratios are to the fastest passing variant of the same back end") {
  std::vector rows{timed_row("vulkan", "wrong", Status::fail, 1000),
                   timed_row("vulkan", "good", Status::pass, 2000),
                   timed_row("cpu", "slow", Status::pass, 3e6),
                   timed_row("cpu", "fast", Status::pass, 1e6)};
  rows[1].time = Timing{.median_ns = 2000,
                        .ci95_ns = {2000, 2000},
                        .gb_per_s = 6,
                        .pack_ns = 50,
                        .unpack_ns = 2e9,
                        .stopped = Stop::budget,
                        .flags = {TimeFlag::drifted},
                        .bandwidth_share = 0.6};
  CHECK(
      render_case(rows, {}) ==
      "s/c  mean(f32 [8])\n"
      "              variant  status  max ULP  of bound     time  +/-   GB/s  of copy  ratio\n"
      "  vulkan f32  wrong    fail       0.50       25%  1.00 us  10%   12.0           0.50x\n"
      "              good     pass       0.50       25%  2.00 us   0%*  6.00      60%  1.00x"
      "  drifted; + pack 50.0 ns, unpack 2.00 s\n"
      "  cpu f32     slow     pass       0.50       25%  3.00 ms  10%   12.0           3.00x\n"
      "              fast     pass       0.50       25%  1.00 ms  10%   12.0           1.00x\n\n");
}

TEST_CASE("the ending has each failure's worst element and command, then the counts") {
  const std::vector<Row> rows{
      {.id = "a", .status = Status::pass},
      {.id = "b",
       .status = Status::fail,
       .reason = "why",
       .drift =
           Drift{.mismatches = 1,
                 .worst = WorstElement{.index = {3, 1}, .got = 0, .want = 1.5, .bound = 0.25}}}};
  CHECK(
      render_ending(rows, [](const Row& row) { return "again " + row.id; }, {}) ==
      "fail b\n  why\n  worst at [3, 1]: got 0, want 1.5, allowed error 0.25\n  rerun: again b\n\n"
      "2 rows: 1 pass, 1 fail\n");
}

TEST_CASE("figures keep three digits across their steps") {
  CHECK(format_duration(999.7) == "1.00 us");
  CHECK(format_figure(9.996) == "10.0");
  CHECK(format_figure(2991.4) == "2991");
  CHECK(format_figure(1e-5) == "1.0e-05");
  CHECK(format_share(1e-9) == "<1%");
}

}  // namespace
}  // namespace vkdrift::test
