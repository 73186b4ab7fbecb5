#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>

#include "tests/support/files.hpp"
#include "tests/support/test.hpp"

namespace {

/// Ends with a line in the form that CI systems count.
class Tally : public doctest::ConsoleReporter {
 public:
  using ConsoleReporter::ConsoleReporter;

  void test_run_end(const doctest::TestRunStats& stats) override {
    ConsoleReporter::test_run_end(stats);
    std::cout << stats.numTestCasesPassingFilters - stats.numTestCasesFailed << " passed, "
              << stats.numTestCasesFailed << " failed\n";
  }
};

REGISTER_REPORTER("tally", 0, Tally);

}  // namespace

int main(int argc, char** argv) {
  // The user's own cache must neither help the tests nor be filled by them.
  const vkdrift::test::TempFolder cache;
  setenv("VKDRIFT_CACHE",
         vkdrift::test::environment("VKDRIFT_TEST_CACHE", cache.path().c_str()).c_str(), 1);
  // Most shaders run once, on a few elements, and LLVM's optimiser is a third of lavapipe's time.
  setenv("GALLIVM_PERF", "nopt", 0);
  doctest::Context context;
  context.setOption("reporters", "tally");
  context.applyCommandLine(argc, argv);
  return context.run();
}
