#include "tests/support/rows.hpp"

#include <set>

#include "cmd/measure/rounds.hpp"

namespace vkdrift::test {

Row made_up_row(const std::string& case_name, const std::string& variant, double ns,
                double calibration_ns) {
  Timing time{.rounds = std::vector(8, Round{4, calibration_ns})};
  for (int i = 0; i < 32; ++i) time.samples_ns.push_back(ns * (1 + (i * 7 % 11 - 5) * 2e-4));
  summarise(time);
  const Drift drift{.max_ulp = 1,
                    .max_abs = 1e-7,
                    .rms = 3e-8,
                    .bound_used = 0.1,
                    .elements = 10000,
                    .ulp_histogram = {5000, 4000, 1000}};
  Row row{.id = "s/" + case_name + "/vulkan/" + variant + "/f32",
          .suite = "s",
          .case_name = case_name,
          .op = "add",
          .backend = "vulkan",
          .device = "gpu",
          .variant = variant,
          .precision = "f32",
          .status = Status::pass};
  row.inputs.push_back({"x", {DType::f32, {10000}}, "abc"});
  row.drift = drift;
  row.time = time;
  row.costs = Costs{.passes = 1, .bytes = 80000};
  return row;
}

Results results_with(std::vector<Row> rows) {
  Results results;
  std::set<std::string> names;
  for (const Row& row : rows) {
    if (names.insert(row.device).second)
      results.origins[0].devices.push_back(
          {.backend = row.backend, .name = row.device, .type = "discrete"});
  }
  results.rows = std::move(rows);
  return results;
}

}  // namespace vkdrift::test
