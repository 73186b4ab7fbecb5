// Any bytes must give a BadInput, or results that can be written, read again, compared and shown.

#include <cstdint>

#include "cmd/judge/regression.hpp"
#include "cmd/report/files.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/results/json.hpp"
#include "tests/fuzz/json_mutator.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vkdrift;
  Results results;
  StoredComparison verdicts;
  try {
    results = results_from_json({reinterpret_cast<const char*>(data), size}, &verdicts);
  } catch (const BadInput&) {
    return 0;
  }
  const std::vector<ResultsFile> runs{{"old", results_from_json(results_to_json(results))},
                                      {"new", results}};
  if (runs[0].results.rows.size() != results.rows.size()) std::abort();

  for (const Comparison& comparison :
       {compare_results(runs[0].results, results, {}),
        verdicts.applied_to(results).value_or(compare_results(results, results, {}))}) {
    const Report report{results, [](const Row& row) { return row.id; }, &comparison, runs};
    for (const auto render : {render_junit, render_markdown, render_html, render_benchmark_json})
      render(report);
    render_stored(report, {});
  }
  return 0;
}
