#include <fmt/format.h>

#include <cmath>

#include "cmd/outcome.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string rms_norm(std::string_view pair, std::string_view epsilon = "0") {
  return fmt::format(R"("op": "rms_norm", "inputs": {{"x": {}}}, "attrs": {{"epsilon": {}}})",
                     tensor_json("f32", {2}, fmt::format(R"("data": [{}])", pair)), epsilon);
}

TEST_CASE("rms_norm holds where its squares leave the range") {
  for (const char* pair : {"3e38, -1e38", "3e-30, -1e-30"}) check_all_pass(rms_norm(pair));
  check_all_give(rms_norm(R"("inf", 1)"), {NAN, 0});
  check_all_give(rms_norm(R"("inf", "nan")"), {NAN, NAN});
  check_all_give(rms_norm("0, 0", "1e-5"), {0, 0});
}

TEST_CASE("squares that overflow half fail") {
  check_hazard(rms_norm("300, 1"), "half-squares", {.precisions = {"f16-storage", "f16"}});
}

}  // namespace
}  // namespace vkdrift::test
