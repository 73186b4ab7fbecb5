#include <fmt/core.h>

#include <sstream>
#include <vector>

#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

/// cases/c.json has the variants `one` and `two`, and only the first includes gain.glsl.
struct Watching : Workspace {
  Watching() {
    const auto shader = [](const char* gain) {
      return fmt::format(R"(#version 450
          {}
          layout(binding = 0) buffer X {{ float x[]; }};
          layout(binding = 1) buffer Y {{ float y[]; }};
          void main() {{ y[gl_WorkGroupID.x] = GAIN * sqrt(x[gl_WorkGroupID.x]); }})",
                         gain);
    };
    write("cases/one.comp", shader(R"(#include "gain.glsl")"));
    write("cases/two.comp", shader("#define GAIN 1.0"));
    write("cases/gain.glsl", "#define GAIN 1.0\n");
    write("cases/c.json", R"({"cases": [{"name": "c", "op": "sqrt",
        "inputs": {"x": {"dtype": "f32", "shape": [4], "data": [1, 4, 9, 16]}},
        "variants": [{"name": "one", "shader": "one.comp"}, {"name": "two", "shader": "two.comp"}]}]})");
  }

  /// What the watch printed at its start, and after each of these commands.
  [[nodiscard]] std::vector<std::string> answers_to(
      const std::string& flags, std::initializer_list<const char*> saves) const {
    std::string script = fmt::format(R"(mkfifo pipe
        timeout 300 vkdrift run cases --watch {} >pipe 2>&1 &
        exec <pipe
        answer() {{ while IFS= read -r line && [ "${{line%% *}}" != Watching ]; do echo "$line"; done; printf @; }}
        answer)",
                                     flags);
    for (const char* save : saves) script += fmt::format("\n{}; answer", save);
    const Finished done = shell(script + "\nkill $!; wait $!");
    CHECK(done.exit_code == 128 + 15);
    std::vector<std::string> answers;
    std::istringstream all(done.out);
    for (std::string answer; std::getline(all, answer, '@');) answers.push_back(answer);
    REQUIRE(answers.size() == saves.size() + 1);
    return answers;
  }
};

TEST_CASE_FIXTURE(Watching,
                  "a watch reruns the rows whose files were saved, and outlives mistakes") {
  const auto answers = answers_to(
      "--no-timing --json all.json",
      {"echo '#define GAIN 2.0' >new && mv new cases/gain.glsl",
       "sed -i s/gain/later/ cases/one.comp", "echo '#define GAIN 1.0' >cases/later.glsl",
       "sed -i s/cases/csaes/ cases/c.json", "sed -i 's/csaes/cases/; s/16/25/' cases/c.json",
       R"(sed 's/"c"/"d"/' cases/c.json >new && mv new cases/d.json)", "touch cases/two.comp"});
  CHECK_CONTAINS(answers[0], "2 rows: 2 pass");
  for (const char* part : {"Saved cases/gain.glsl\n", "was pass, drift grew", "1 row: 1 fail"})
    CHECK_CONTAINS(answers[1], part);
  CHECK_CONTAINS(answers[2], "no such file");
  for (const char* part : {"was fail", "1 row: 1 pass"}) CHECK_CONTAINS(answers[3], part);
  CHECK_CONTAINS(answers[4], "csaes");
  for (const char* part : {"other inputs", "2 rows: 2 pass"}) CHECK_CONTAINS(answers[5], part);
  for (const char* part : {"d/d/vulkan/one/f32", "2 rows"}) CHECK_CONTAINS(answers[6], part);
  CHECK(!contains(answers[7], "/one/"));
  CHECK_CONTAINS(shell("vkdrift report all.json").out, "4 rows: 4 pass");
}

TEST_CASE_FIXTURE(Watching, "a watch gives each time beside that of the save before") {
  const auto answers = answers_to("--variant two --time-budget 0.01", {"touch cases/two.comp"});
  CHECK_CONTAINS(answers[1], "time");
  CHECK_CONTAINS(answers[1], "% ");
}

TEST_CASE_FIXTURE(Watching, "a watch refuses what it cannot do") {
  for (const auto& [arguments, cause] : {std::pair("", "needs a config"),
                                         {"absent.json", "no such file"},
                                         {"cases --against cases", "last save"},
                                         {"cases --json cases/c.json/no", "cannot write"},
                                         {"cases --shard 1/2", "remove --shard"}}) {
    const Finished refused = shell(std::string("timeout 300 vkdrift run --watch ") + arguments);
    CHECK(refused.exit_code == 2);
    CHECK_CONTAINS(refused.err, cause);
  }
}

}  // namespace
}  // namespace vkdrift::test
