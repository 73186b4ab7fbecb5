#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "cmd/outcome.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/own_shader.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {

/// For a shader that is right where the macro FAULT is 0, and wrong where it is 1.
struct Twins : OwnShader {
  std::string members{add_case};

  Row row(std::string_view keys, int fault = 0) {
    const std::string all =
        fmt::format(R"("defines": {{"FAULT": {}}}{}{})", fault, keys.empty() ? "" : ", ", keys);
    return evaluate_file(write_config(all, members)).at(0).row;
  }

  void check_twins(std::string_view keys, std::string_view reason) {
    INFO(keys);
    check_passes(row(keys));
    const Row wrong = row(keys, 1);
    CHECK(wrong.status == Status::fail);
    CHECK_CONTAINS(wrong.reason, reason);
  }

  std::string refusal(std::string_view keys = "") {
    return message_of<UsageError>([&] { row(keys); });
  }

  /// Makes the case a copy of random values.
  void copy_of(const Shape& shape, std::string_view dtype = "f32") {
    members = fmt::format(R"("op": "reshape", "attrs": {{"shape": {}}}, "inputs": {{"x": {}}})",
                          format_shape(shape),
                          tensor_json(dtype, shape, R"("random": {"low": 1, "high": 100})"));
  }
};

}  // namespace vkdrift::test
