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

std::string ending_of(std::vector<Row> rows, bool has_tables = true) {
  const Results results{.rows = std::move(rows)};
  return render_ending({results, [](const Row& row) { return "again " + row.id; }}, {}, has_tables);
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
  CHECK(render_case(rows, {}) ==
        "s/c  mean(f32 [8])\n"
        "              variant  status  max ULP  of bound     time  +/-  GB/s  of copy  ratio\n"
        "  vulkan f32  wrong    fail       0.50       25%  1.00 us  10%  12.0           0.50x\n"
        "              good     pass       0.50       25%  2.00 us   0%  6.00      60%  1.00x"
        "  drifted; + pack 50.0 ns, unpack 2.00 s\n"
        "  cpu f32     slow     pass       0.50       25%  3.00 ms  10%  12.0           3.00x\n"
        "              fast     pass       0.50       25%  1.00 ms  10%  12.0           1.00x\n\n");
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
      ending_of(rows) ==
      "fail b\n  why\n  worst at [3, 1]: got 0, want 1.5, allowed error 0.25\n  rerun: again b\n\n"
      "2 rows: 1 pass, 1 fail\n");
}

TEST_CASE("a summary ranks two times only where their intervals allow it") {
  const auto against_unfused = [](double ns, double spread) {
    std::vector rows{timed_row("cpu", "fused", Status::pass, ns),
                     timed_row("cpu", "unfused", Status::pass, 1000)};
    rows[0].time = Timing{.median_ns = ns, .ci95_ns = {ns * (1 - spread), ns * (1 + spread)}};
    rows[1].time = Timing{.median_ns = 1000, .ci95_ns = {990, 1010}};
    return ending_of(rows, false);
  };
  CHECK_CONTAINS(against_unfused(250, 0.01), "250 ns  1.00 us  4.00x faster  0.50 and 0.50\n");
  CHECK_CONTAINS(against_unfused(2000, 0.01), "2.00x slower ");
  CHECK_CONTAINS(against_unfused(1005, 0.01), "a tie");
  CHECK(!contains(against_unfused(1005, 0.01), "noisy"));
  const std::string noisy = against_unfused(800, 0.5);
  CHECK_CONTAINS(noisy, "1.25x faster? ");
  CHECK_CONTAINS(noisy, "1 of 2 times are uncertain");
  CHECK(noisy.find("noisy") == noisy.rfind("noisy"));
}

TEST_CASE("a summary has the largest case, never ranks a wrong row, and stays short") {
  std::vector<Row> rows;
  for (std::size_t size = 1; size <= 100; ++size) {
    for (const char* variant :
         {"packed", "unpacked", "atomic-f32", "cas", "fused", "unfused", "known", "skip"}) {
      Row& row = rows.emplace_back(timed_row("cpu", variant, Status::pass, 1000));
      row.case_name = fmt::format("size-{}", size);
      row.inputs[0].type.shape = {size};
      row.precision = std::to_string(size % 10);
      if (row.variant == "known") row.status = Status::known_failure;
      if (row.variant == "skip") row.status = Status::skipped;
      if (size > 90) row.status = Status::fail;
    }
  }
  const std::string brief = ending_of(rows, false);
  CHECK(std::ranges::count(brief, '\n') <= 47);
  for (const char* part : {"s/size-81 ", "What failed:", "and 76 more", "again packed", "Skipped:"})
    CHECK_CONTAINS(brief, part);
  CHECK(!contains(brief, "size-91"));
  CHECK_CONTAINS(ending_of(rows), "The fastest against the next");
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
