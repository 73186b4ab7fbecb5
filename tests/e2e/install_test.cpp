#include <fmt/core.h>

#include "cmd/cli/interface.hpp"
#include "cmd/version.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

struct Packaging : Workspace {
  /// `command` runs in the project, with the build folder as $build and the workspace as $here.
  [[nodiscard]] std::string output_of(const std::string& command) const {
    const Finished done = shell(
        R"(set -e; here=$PWD; tool=$(command -v vkdrift); build=${tool%/*}; cd "$PROJECT"; )" +
        command);
    CHECK_MESSAGE(done.exit_code == 0, command, ": ", done.err);
    return done.out;
  }
};

constexpr std::string_view one_row = " run --no-timing --variant fused --precision f32";

TEST_CASE_FIXTURE(Packaging, "an installation has the tool and its manual, and is removed whole") {
  CHECK_CONTAINS(output_of(R"(cmake --install "$build" --strip --prefix "$here/a b"
      "$here/a b/bin/vkdrift" --version)"),
                 fmt::format("vkdrift {}\n", tool_version()));
  const Finished manual = shell("groff -man -ww -Tascii -P-cbou 'a b/share/man/man1/vkdrift.1'");
  CHECK(manual.err == "");
  for (const char* part : {"vkdrift compare results", "--time-threshold PERCENT", "EXIT STATUS"})
    CHECK_CONTAINS(manual.out, part);
  CHECK(output_of(R"(make -s uninstall PREFIX="$here/a b"; find "$here" -type f)") == "");
}

TEST_CASE_FIXTURE(Packaging, "the Debian package names its libraries, and runs") {
  CHECK_CONTAINS(output_of(R"(cpack --config "$build/CPackConfig.cmake" -B "$here" -G DEB >&2
      dpkg-deb -f "$here"/*.deb Depends)"),
                 "libhwy");
  CHECK(shell(fmt::format("dpkg-deb -x *.deb root && root/usr/bin/vkdrift{}", one_row)).exit_code ==
        0);
  CHECK_CONTAINS(shell("root/usr/bin/vkdrift capture --output taken -- capture-client idle").err,
                 "the program used Vulkan");
}

TEST_CASE_FIXTURE(Packaging, "the archive runs from anywhere, with its own libraries") {
  CHECK_CONTAINS(output_of(R"(cpack --config "$build/CPackConfig.cmake" -B "$here" -G TGZ)"),
                 ".tar.gz");
  const Finished run =
      shell(fmt::format("mkdir 'a b' && tar -xf *.tar.gz -C 'a b' --strip-components=1 && ln -s 'a "
                        "b/bin/vkdrift' link && "
                        "LD_DEBUG=libs ./link{}",
                        one_row));
  CHECK(run.exit_code == 0);
  CHECK_CONTAINS(run.err, "calling init: " + (path() / "a b/bin/../lib/vkdrift/libhwy").string());
  CHECK(!contains(run.err, "spare"));
  // A library's terms are under its name, without case or "lib", or under GCC's runtime's.
  CHECK(shell(R"(cd 'a b' && for name in $(find lib -type f -name 'lib*' -printf '%f\n' |
        sed -E 's/^lib|(-opt)?[.]so.*//g; s/^(gomp|gcc_s)$/stdc++/; /^VkLayer/d'); do
      find share/doc/vkdrift/licences -type f -size +0 | grep -qiF -- "$name" || echo "$name"
    done; ls share/doc/vkdrift/licences/common-licenses/Apache-2.0)")
            .out == "share/doc/vkdrift/licences/common-licenses/Apache-2.0\n");
  const Finished taken = shell(
      "unset LD_LIBRARY_PATH; ./link capture --output taken -- sh -c 'echo "
      "${LD_LIBRARY_PATH-none}; capture-client idle'");
  CHECK(taken.out.starts_with("none\n"));
  CHECK_CONTAINS(taken.err, "the program used Vulkan");
}

TEST_CASE_FIXTURE(Workspace, "each shell completes commands, flags and their values") {
  const auto in_bash = [&](const std::string& words) {
    return shell(fmt::format(R"(bash -c '. <(vkdrift generate bash); COMP_WORDS=(vkdrift {})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _vkdrift; echo "${{COMPREPLY[@]}}"')",
                             words))
        .out;
  };
  CHECK(in_bash("re") == "report repro\n");
  CHECK(in_bash("run a/b.json --no") == "--no-timing\n");
  CHECK(in_bash("run --precision f16") == "f16-storage f16\n");
  CHECK(in_bash("init arg") == "arg_min arg_max\n");
  CHECK(in_bash("run --json r") == "\n");
  CHECK_CONTAINS(
      shell(
          R"(HOME=$PWD fish -c 'vkdrift generate fish | source; complete -C "vkdrift run --backend v"')")
          .out,
      "vulkan");
  const Finished zsh = shell(R"(vkdrift generate zsh >_vkdrift && zsh -fc '
      _arguments() { print -l -- $@ }; words=(vkdrift shader --); CURRENT=3; . ./_vkdrift')");
  CHECK_CONTAINS(zsh.out, ":(glsl essl msl hlsl spirv)\n");
}

TEST_CASE_FIXTURE(Workspace, "every command's help has examples, and they work") {
  write("mine.json",
        config_of(fmt::format(
            R"("op": "mean", "variants": ["tree"], "backends": ["cpu"], "inputs": {{"x": {}}})",
            tensor_json("f32", {64}, R"("random": {})"))));
  write("bug.json",
        config_of(fmt::format(R"("op": "mean", "variants": ["unfused"], "precision": "f16-storage",
      "backends": ["vulkan"], "inputs": {{"x": {}}})",
                              tensor_json("f32", {70000}, R"("fill": 1)"))));
  REQUIRE(shell("run='vkdrift run mine.json --no-timing --precision f32,f16'; $run --json old.json "
                "&& $run --json new.json && "
                "$run --shard 1/2 --json shard1.json && $run --shard 2/2 --json shard2.json")
              .exit_code == 0);
  REQUIRE(shell("ln -s /bin/true program").exit_code == 0);
  std::istringstream commands(
      shell("vkdrift --help | sed -n '/^Subcommands/,/^$/s/^  \\([a-z]*\\) .*/\\1/p'").out);
  std::size_t count = 0;
  for (std::string command; commands >> command; ++count) {
    CHECK_CONTAINS(shell("vkdrift " + command + " --help").out, "Examples:\n  vkdrift " + command);
    for (const Example& example : examples_of(command)) {
      // The embedded suite has a test of its own.
      if (command == "run" && example.arguments.empty()) continue;
      const Finished done = shell(fmt::format("vkdrift {} {}", command, example.arguments));
      // 1 is a verdict: a bug shows, or this busy machine timed a row slower.
      CHECK_MESSAGE(done.exit_code <=
                        (is_one_of<std::string>(command, {"explain", "inspect", "run"}) ? 1 : 0),
                    command, ": ", done.err);
    }
  }
  CHECK(count == 16);
  CHECK_CONTAINS(shell("vkdrift rnu").err, "did you mean 'run'?");
  CHECK_CONTAINS(shell("vkdrift run --no-timming").err, "did you mean '--no-timing'?");
}

}  // namespace
}  // namespace vkdrift::test
