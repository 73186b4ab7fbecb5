#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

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
  doctest::Context context;
  context.setOption("reporters", "tally");
  context.applyCommandLine(argc, argv);
  return context.run();
}
