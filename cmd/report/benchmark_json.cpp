#include "cmd/report/files.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <sstream>
#include "cmd/report/phrases.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

using Run = benchmark::BenchmarkReporter::Run;

std::vector<Run> runs_of(const std::string& name, const Row& row, const Timing& time,
                         std::int64_t family) {
  Run run;
  if (row.cannot_judge)
    run.report_label = plain_text(fmt::format("{}", fmt::join(row.warnings, "; ")));
  run.run_name.function_name = name;
  run.family_index = family;
  run.per_family_instance_index = 0;
  run.repetitions = std::ssize(time.samples_ns);
  run.iterations = static_cast<benchmark::IterationCount>(std::max<std::size_t>(time.batch, 1));
  run.time_unit = benchmark::kNanosecond;
  // compare.py tests both times, and a device has only the one.
  const auto with_time = [&](double ns) {
    run.real_accumulated_time = run.cpu_accumulated_time =
        ns * 1e-9 * static_cast<double>(run.iterations);
    return run;
  };
  std::vector<Run> runs;
  for (const double sample : time.samples_ns) {
    run.repetition_index = std::ssize(runs);
    runs.push_back(with_time(sample));
  }
  run.run_type = Run::RT_Aggregate;
  run.aggregate_name = "median";
  runs.push_back(with_time(time.median_ns));
  return runs;
}

}  // namespace

std::string render_benchmark_json(const Report& report) {
  // The library's own context would describe this machine, which need not be the one that measured.
  const Origin& origin = report.results.origins.at(0);
  nlohmann::ordered_json context{{"date", origin.started},
                                 {"executable", "vkdrift"},
                                 {"num_cpus", origin.threads},
                                 {"devices", nlohmann::json::array()}};
  for (const DeviceRecord& device : report.results.devices())
    context["devices"].push_back(plain_text(device.name + "; " + device.driver));
  std::ostringstream text;
  text << "{\n  \"context\": " << context.dump() << ",\n  \"benchmarks\": [\n";

  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  std::int64_t family = 0;
  for (const Row& row : report.results.rows) {
    if (row.time && row.time->median_ns > 0)
      reporter.ReportRuns(runs_of(plain_text(report.label_of(row)), row, *row.time, family++));
  }
  reporter.Finalize();
  return std::move(text).str();
}

}  // namespace vkdrift
