#pragma once

#include <fmt/core.h>

#include "cmd/results/json.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {

/// A Workspace in which `capture-client` finds its modules.
struct Capturing : Workspace {
  Capturing() {
    static const Workspace modules = {};
    static const Finished compiled = modules.shell(
        "for macro in PLAIN UNIFORM TO_HALVES TO_IMAGE FROM_IMAGE FROM_TEXELS ADDRESSES; do "
        "glslangValidator -V --target-env vulkan1.2 -D$macro $PROJECT/tests/clients/step.comp -o "
        "$macro.spv || exit; done");
    REQUIRE_MESSAGE(compiled.exit_code == 0, compiled.out);
    std::filesystem::copy(modules.path(), path());
  }

  /// Runs a command that takes --json, and keeps what it printed.
  std::vector<Row> rows_of(const std::string& command, int exit_code = 0) {
    last = shell(command + " --json rows.json");
    REQUIRE_MESSAGE(last.exit_code == exit_code, last.out, last.err);
    return results_from_json(read_file(path() / "rows.json")).rows;
  }

  /// `change` is Python on the config's `cases`.
  void edit(const std::string& folder, const std::string& change) {
    write("edit.py",
          fmt::format("import json\nfile = '{}/capture.json'\nconfig = json.load(open(file))\n"
                      "cases = config['cases']\n{}\njson.dump(config, open(file, 'w'))\n",
                      folder, change));
    REQUIRE(shell("python3 edit.py").exit_code == 0);
  }

  Finished last;
};

}  // namespace vkdrift::test
