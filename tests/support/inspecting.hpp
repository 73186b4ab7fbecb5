#pragma once

#include "cmd/config/loader.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {

/// As `vkdrift inspect` does it.
inline std::vector<Row> inspect_file(const std::filesystem::path& file,
                                     ThreadPool& threads = pool()) {
  ConfigLoader loader(0, threads);
  loader.add_path(file);
  const std::vector<Case> cases = loader.finish();
  Interpreter interpreter(threads);
  Evaluator evaluator(threads);
  return transformed(expand_trials(cases, {.backends = {"vulkan"}}), [&](const Trial& trial) {
    return evaluator.evaluate(trial, interpreter).row;
  });
}

/// "fault race", one for each finding.
inline std::string kinds_in(const Row& row) {
  std::string kinds;
  for (const LineFinding& finding : row.line_findings)
    kinds += fmt::format("{}{} {}", kinds.empty() ? "" : ", ",
                         severity_names[static_cast<std::size_t>(finding.severity)], finding.kind);
  return kinds;
}

/// For a shader that is its own reference. It has x, 256 floats from 1 to 2, and y, as many.
struct Inspecting : OwnShader {
  std::string input = R"("random": {"low": 1, "high": 2})";
  std::string keys;

  /// `body` has the invocation's index in the dispatch as `i`, and in its workgroup of 64 as `t`.
  std::filesystem::path write_case(std::string_view body, std::string_view declarations = "") {
    write_shader(fmt::format("#extension GL_KHR_shader_subgroup_arithmetic : enable\n{}\n"
                             "layout(binding = 0) readonly buffer X {{ float x[]; }};\n"
                             "layout(binding = 1) coherent buffer Y {{ float y[]; }};",
                             declarations),
                 fmt::format("uint t = gl_LocalInvocationID.x;\n{}\n", body));
    return write_config(
        keys,
        fmt::format(
            R"("op": "own", "reference": "exact", "inputs": {{"x": {}}}, "output": {{"dtype": "f32", "shape": [256]}})",
            tensor_json("f32", {256}, input)));
  }

  Row inspect(std::string_view body, std::string_view declarations = "") {
    return inspect_file(write_case(body, declarations)).at(0);
  }
  Row run(std::string_view body, std::string_view declarations = "") {
    return evaluate_file(write_case(body, declarations)).at(0).row;
  }

  void check_finds(std::string_view kinds, std::string_view body,
                   std::string_view declarations = "") {
    const Row row = inspect(body, declarations);
    INFO(body, "\n", row.reason);
    CHECK(kinds_in(row) == kinds);
    CHECK(row.status == (contains(kinds, "fault") ? Status::fail : Status::pass));
  }
};

}  // namespace vkdrift::test
