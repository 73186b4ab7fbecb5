#include <fmt/core.h>

#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

struct WithAdd : OwnShader {
  WithAdd() { write("add.json", config_of(add_case)); }
};

TEST_CASE_FIXTURE(WithAdd, "every output that cannot be written is found before the run") {
  write("file", "");
  for (const char* arguments :
       {"run add.json --json", "run add.json --junit", "run add.json --markdown",
        "run add.json --html", "run add.json --benchmark-json", "run add.json --save-outputs",
        "tune add.json --output", "tune add.json --json", "shrink add.json --output",
        "repro add.json --output", "probe --json"}) {
    const Finished run = shell(fmt::format("VK_ICD_FILENAMES=none vkdrift {} file/x", arguments));
    CHECK_MESSAGE(run.exit_code == 2, std::string(arguments), ": ", run.err);
    CHECK_CONTAINS(run.err, "file/x");
    CHECK(run.out == "");
  }
}

TEST_CASE_FIXTURE(WithAdd, "a full disk or a kill leaves the old baseline whole") {
  const std::string run = "vkdrift run add.json --backend cpu --json old.json";
  REQUIRE(shell(run + " --no-timing").exit_code == 0);
  const std::string old = read_file(path() / "old.json");

  const Finished full = shell("ulimit -f 1; " + run + " --no-timing >/dev/null");
  CHECK(full.exit_code == 3);
  CHECK_CONTAINS(full.err, "cannot write old.json");
  CHECK(shell("mkfifo out; " + run +
              " --repeat 1000000 >out & read -r line <out; kill -KILL $!; wait $!")
            .exit_code == 137);
  CHECK(read_file(path() / "old.json") == old);
  CHECK(shell("LC_ALL=C ls -A").out == "add.json\nold.json\nout\n");
  CHECK(shell("vkdrift list >/dev/full").exit_code == 3);
}

TEST_CASE_FIXTURE(WithAdd, "two runs share a cache, and a damaged one is rebuilt") {
  const std::string run = "VKDRIFT_CACHE=cache vkdrift run add.json --backend vulkan --no-timing";
  REQUIRE(shell(run + " >a & " + run + " >b && wait $! && cmp a b").exit_code == 0);
  const std::string sums = "find cache -type f | sort | xargs cksum";
  const std::string sound = shell(sums).out;
  REQUIRE(contains(sound, "cache/"));
  for (const char* damage :
       {"truncate -s 9 {}", "dd if=/dev/zero of={} bs=1 seek=24 count=8 conv=notrunc"}) {
    REQUIRE(shell(fmt::format("find cache -type f -exec {} \\;", damage)).exit_code == 0);
    const std::string damaged = shell(sums).out;
    CHECK(damaged != sound);
    CHECK(shell(run + " >c && cmp a c").exit_code == 0);
    CHECK(shell(sums).out != damaged);
  }
}

TEST_CASE_FIXTURE(OwnShader,
                  "names steer no file out of its folder, and put no codes on a terminal") {
  write_shader(add_buffers, "if (i < y.length()) y[i] = a[i] - b[i];", "in/mine.comp");
  write("in/\x1b[2J.json", R"({"cases": [{"name": "../../up\u009b2J", "op": "../op",
      "inputs": {"../../a\u001b[2J": {"dtype": "f32", "shape": [2], "fill": 1}, "/b": {"dtype": "f32", "shape": [2], "fill": 1}},
      "expected": {"dtype": "f32", "shape": [2], "fill": 2},
      "variants": [{"name": "../../mine\u009b2J", "shader": "mine.comp"}]}]})");
  const Finished run =
      shell(R"sh(mkdir -p deep/er && cd deep/er && TERM=xterm NO_COLOR=1 script -qec '
      vkdrift run ../../in/*.json --save-outputs out --json r.json; vkdrift report r.json
      vkdrift explain ../../in/*.json; vkdrift tune ../../in/*.json --budget 0.1
      vkdrift shader ../op "$(printf "../../mine\302\2332J")" --config ../../in/*.json
      vkdrift repro ../../in/*.json --output bundle' /dev/null)sh");
  CHECK_CONTAINS(run.out, "../../up");
  CHECK_MESSAGE(!contains(run.out, "\x1b[2J"), run.out);
  CHECK_MESSAGE(!contains(run.out, "\u009b"), run.out);
  CHECK(shell("LC_ALL=C ls -A . deep deep/er deep/er/out").out ==
        ".:\ndeep\nin\n\ndeep:\ner\n\ndeep/er:\nbundle\nout\nr.json\n\ndeep/er/out:\n0001.npy\n");
}

TEST_CASE_FIXTURE(OwnShader, "invalid SPIR-V is refused with the config's line") {
  write_shader(add_buffers, add_body, "source.comp");
  write_config();
  REQUIRE(shell("glslangValidator -V source.comp -o good.spv").exit_code == 0);
  const std::string good = read_file(path() / "good.spv");
  for (const std::string& bad : {good.substr(0, good.size() - 4), good.substr(0, good.size() - 1),
                                 good.substr(0, 20) + std::string(64, '\xff'), good.substr(0, 4)}) {
    write("mine.comp", bad);
    const Finished run = shell("vkdrift run c.json");
    CHECK(run.exit_code == 2);
    CHECK_CONTAINS(run.err, "c.json:2: cases[0].variants[0]");
    CHECK_CONTAINS(run.err, "SPIR-V");
  }
}

}  // namespace
}  // namespace vkdrift::test
