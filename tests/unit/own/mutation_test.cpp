#include <fmt/core.h>
#include "cmd/config/embedded.hpp"
#include "kernels/ops/catalog.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/files.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

using Edit = std::pair<const char*, const char*>;

/// A starter with one fault planted.
struct Mutant {
  const char* fault;
  const char* op;
  std::vector<Edit> shader;
  const char* verdict;  ///< a part of the row's reason
  std::vector<Edit> config;
};

constexpr const char* store_sum = "result[i] = a[i] + b[i];";
constexpr const char* in_range = "if (i >= count) return;";
constexpr const char* store_row = "result[row] = totals[0];";
constexpr const char* add_term = "combine(total, x[row * columns + i])";
constexpr const char* add_product = "sum += a_tile[own.y][i] * b_tile[i][own.x];";
constexpr const char* swap_sum = "found = atomicCompSwap(result[slot], assumed, sum);";

// The round trip through half in integers, since a driver may optimise packHalf2x16's away.
#define IN_HALF(x) "uintBitsToFloat(floatBitsToUint(" x ") + 0x1000u & 0xffffe000u)"

std::vector<Mutant> elementwise_mutants() {
  return {
      {"a dropped last element",
       "add",
       {{in_range, "if (i + 1 >= count) return;"}},
       "(the last element): 1 never written"},
      {"an overrun by one",
       "add",
       {{in_range, "if (i > count) return;"}},
       "writes outside 'output'"},
      {"no range check", "mul", {{in_range, ""}}, "the first at index 101303"},
      {"a write before the start",
       "add",
       {{store_sum, "result[i] = a[i] + b[i]; if (i == 0) result[i - 1] = 0.0;"}},
       "at index -1"},
      {"swapped lanes",
       "add",
       {{store_sum,
         "uint j = (i & 2) != 0 && i + 1 < count ? i ^ 1 : i; result[i] = a[j] + b[j];"}},
       "lanes 2 and 3"},
      {"one stale lane",
       "sub",
       {{"a[i] - b[i]", "a[i] - b[i % 4 == 3 ? i - 1 : i]"}},
       "every fourth element, lane 3"},
      {"a 16-bit index", "add", {{"b[i];", "b[i & 0xffff];"}}, "from index 65536 on"},
      {"one element 8 ULP off",
       "add",
       {{store_sum,
         "result[i] = uintBitsToFloat(floatBitsToUint(a[i] + b[i]) + (i == 4321 ? 8 : 0));"}},
       "1 of 101303 elements wrong (at [4, 309])"},
      {"a result through half",
       "mul",
       {{"a[i] * b[i]", IN_HALF("a[i] * b[i]")}},
       "outside the bound"},
      {"a coarse reciprocal",
       "div",
       {{"a[i] / b[i]", "a[i] * uintBitsToFloat(floatBitsToUint(1.0 / b[i]) & ~63u)"}},
       "outside the bound"},
      {"an expanded square",
       "squared_difference",
       {{"(a[i] - b[i]) * (a[i] - b[i])", "a[i] * a[i] - 2.0 * a[i] * b[i] + b[i] * b[i]"}},
       "outside the bound"},
      {"a changed input",
       "add",
       {{"readonly buffer A", "buffer A"}, {"a[i] + b[i]", "a[i] += b[i]"}},
       "changes the input 'a'"},
      {"a dropped NaN",
       "maximum",
       {{"max(a[i], b[i])", "(floatBitsToUint(a[i]) << 1) > 0xff000000u ? b[i] : max(a[i], b[i])"}},
       "with NaN on one side",
       {{R"({"dist": "normal"})", R"({"dist": "special"})"}}},
      {"a truncated quotient",
       "floor_div",
       {{"floor(a[i] / b[i])", "trunc(a[i] / b[i])"}},
       "outside the bound"},
      {"an inclusive comparison", "less", {{"a[i] < b[i]", "a[i] <= b[i]"}}, "outside the bound"},
      {"a length() that is one short",
       "reshape",
       {{"result.length()", "result.length() - 1"}},
       "the last element"}};
}

std::vector<Mutant> reduction_mutants() {
  const Edit a_million{"[256, 4099]", "[1, 1000000]"};
  return {
      {"0.1% of a million terms lost",
       "sum",
       {{add_term, "i % 1001 == 1000 ? total : total + x[i]"}},
       "outside the bound",
       {a_million}},
      {"a dropped last term", "sum", {{"i < columns", "i + 1 < columns"}}, "everywhere"},
      {"a term past the row", "sum", {{"i < columns", "i <= columns"}}, "reads outside"},
      {"a half accumulator",
       "sum",
       {{add_term, IN_HALF("total + x[row * columns + i]")}},
       "outside the bound"},
      {"a result through half",
       "sum",
       {{store_row, "result[row] = " IN_HALF("totals[0]") ";"}},
       "outside the bound"},
      {"a divisor one too large", "mean", {{"float(columns)", "float(columns + 1)"}}, "everywhere"},
      {"a divisor through half",
       "mean",
       {{"float(columns)", IN_HALF("float(columns)")}},
       "everywhere"},
      {"a tree that stops early", "prod", {{"live > 0", "live > 1"}}, "outside the bound"},
      {"a stray read that max drops",
       "max",
       {{add_term,
         "combine(total, max(x[row * columns + i], row == 255 ? x[row * columns + i + 64] : "
         "0.0))"}},
       "reads outside"},
      {"an identity of zero", "min", {{"uintBitsToFloat(0x7f800000u)", "0.0"}}, "everywhere"},
      {"the last of a tie", "arg_max", {{"i] > x", "i] >= x"}}, "outside the bound"},
      {"a skipped last candidate",
       "arg_min",
       {{"i < columns", "i + 1 < columns"}},
       "outside the bound"}};
}

std::vector<Mutant> other_mutants() {
  return {
      {"a missing atomic", "scatter_nd", {{swap_sum, "result[slot] = sum;"}}, "outside the bound"},
      {"a swap without a retry",
       "scatter_nd",
       {{"found != assumed", "false"}},
       "outside the bound"},
      {"an output that is not cleared",
       "scatter_nd",
       {},
       "everywhere",
       {{R"({"tensor": "output", "init": 0})", R"("output")"}}},
      {"the last duplicate wins",
       "sparse_to_dense",
       {{"total += values", "total = values"}},
       "outside the bound"},
      {"the default in the sum",
       "sparse_to_dense",
       {{"float total = 0.0", "float total = fallback"}},
       "outside the bound"},
      {"the wrong mode on one side",
       "mirror_pad",
       {{"2 * (size - 1) - source", "2 * (size - 1) - source + ivec2(1, 0)"}},
       "from column 1006 on"},
      {"a dropped last column",
       "mirror_pad",
       {{"at.x >= padded.x", "at.x + 1 >= padded.x"}},
       "the last column"},
      {"corners left out",
       "mirror_pad_grad",
       {{"if (rows[i / 3] >= 0", "if ((i < 3 || i % 3 == 0) && rows[i / 3] >= 0"}},
       "outside the bound"},
      {"a half accumulator",
       "matmul",
       {{add_product, "sum = " IN_HALF("sum + a_tile[own.y][i] * b_tile[i][own.x]") ";"}},
       "outside the bound"},
      {"operands of 14 bits",
       "matmul",
       {{add_product,
         "sum += uintBitsToFloat(floatBitsToUint(a_tile[own.y][i]) & ~511u) * b_tile[i][own.x];"}},
       "outside the bound"},
      {"a dropped last tile", "matmul", {{"first < k", "first + TILE <= k"}}, "outside the bound"},
      {"a tile that is not padded",
       "matmul",
       {{"row < m && first + own.x < k ?", "true ?"}},
       "reads outside"},
      {"a row too many",
       "matmul",
       {{"if (row < m &&", "if (row <= m &&"}},
       "writes outside 'output'"}};
}

std::string edited(std::string text, const Edit& edit) {
  const auto& [before, after] = edit;
  const std::size_t at = text.find(before);
  REQUIRE_MESSAGE(at != std::string::npos, before);
  return text.replace(at, std::string_view(before).size(), after);
}

/// The elementwise starters are large enough to time, which checking them does not need.
Starter starter_with_rows(const Op& op, std::size_t rows) {
  Starter files = starter_for(op);
  for (const std::string_view shape : {"[1001, 1003]", "[1003, 1001]"}) {
    for (std::size_t at = files.config.find(shape); at != std::string::npos;
         at = files.config.find(shape, at + 1)) {
      files.config.replace(at + shape.find("1001"), 4, std::to_string(rows));
    }
  }
  return files;
}

Row first_row_of(const Starter& files, std::string_view op,
                 Inspection inspection = Inspection::sample) {
  TempFolder folder;
  folder.write(fmt::format("{}.comp", op), files.shader);
  return evaluate_file(folder.write("config.json", files.config),
                       {.filters = {"*/mine/*=64", "*/mine/*=8"}}, {.inspection = inspection})
      .front()
      .row;
}

/// With as much of its work as the draws ask for.
Starter drawn_starter(const Op& op) {
  Starter files = starter_with_rows(op, draws(1001));
  for (const char* rows_and_rest :
       {"256, 4099]", "4099, 257]", "1004, 1010]", "37, 32]", "31, 37]", "131, 259]"}) {
    const std::size_t at = files.config.find(rows_and_rest);
    if (at == std::string::npos) continue;
    std::size_t digits = 0;
    const std::size_t rows = std::stoull(rows_and_rest, &digits);
    files.config.replace(at, digits, std::to_string(draws(rows)));
  }
  return files;
}

TEST_CASE("the starter of every op passes") {
  for (const Op& op : catalog()) {
    const Row row = first_row_of(drawn_starter(op), op.name);
    check_passes(row);
    CHECK_MESSAGE(row.warnings.empty(), op.name);
  }
}

TEST_CASE("a driver's exp meets the standard vulkan on all of the starter's million values") {
  for (const char* op : {"exp", "expm1"})
    check_passes(first_row_of(starter_for(*find_named(catalog(), op)), op));
}

// docs/accuracy.md quotes both counts.
TEST_CASE("every planted fault is caught, though a tolerance of 1e-3 lets many through" *
          doctest::test_suite("sweeps")) {
  std::size_t planted = 0;
  std::size_t let_through = 0;
  for (const auto& family : {elementwise_mutants(), reduction_mutants(), other_mutants()}) {
    for (const Mutant& mutant : family) {
      INFO(std::string(mutant.op), " with ", std::string(mutant.fault));
      Starter files = starter_with_rows(*find_named(catalog(), mutant.op), 101);
      for (const Edit& edit : mutant.shader) files.shader = edited(files.shader, edit);
      for (const Edit& edit : mutant.config) files.config = edited(files.config, edit);
      // Bounds and guards must do it without the interpreter.
      const Row row = first_row_of(files, mutant.op, Inspection::off);
      CHECK(row.status == Status::fail);
      CHECK_CONTAINS(row.reason, mutant.verdict);

      // A plain harness has no guards: it looks at the output alone.
      files.config =
          edited(files.config,
                 {R"("backends")", R"("tolerance": {"abs": 1e-3, "rel": 1e-3}, "backends")"});
      const bool slips =
          required(first_row_of(files, mutant.op, Inspection::off).drift).mismatches == 0;

      let_through += slips ? 1 : 0;
      ++planted;
    }
  }
  CHECK(planted == 41);
  CHECK(let_through == 15);
}

}  // namespace
}  // namespace vkdrift::test
