#include <fmt/format.h>

#include "cmd/engine/workload.hpp"
#include "kernels/ops/catalog.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {

namespace {

constexpr std::size_t lines = 6;

/// A case whose lines have `length` terms, and the input that holds those.
struct Lines {
  std::string members;
  std::string terms;
};

Lines lines_of(const Op& op, std::size_t length, bool is_signed) {
  const char* positive = op.name == "prod" ? R"("random": {"low": 0.99, "high": 1.01})"
                                           : R"("random": {"low": 0.1, "high": 2})";
  const auto floats = [&](const Shape& shape) {
    return tensor_json(
        "f32", shape,
        is_signed && op.name != "prod" ? R"("random": {"dist": "normal"})" : positive);
  };
  const auto with = [&](const std::string& inputs, const std::string& attrs, const char* terms) {
    return Lines{
        fmt::format(R"("op": "{}", "inputs": {{{}}}, "attrs": {{{}}})", op.name, inputs, attrs),
        terms};
  };
  const std::string first = fmt::format(R"("{}": )", op.inputs[0].name);
  if (op.name == "matmul")
    return with(first + floats({lines, length}) + R"(, "b": )" + floats({length, 5}), "", "a");
  if (op.name == "attention")
    return with(first + floats({1, 1, lines, 8}) + R"(, "k": )" + floats({1, 1, length, 8}) +
                    R"(, "v": )" + floats({1, 1, length, 1}),
                "", "v");
  if (op.name == "conv2d")
    return with(first + floats({lines, 1, 3, length / 4}) + R"(, "w": )" +
                    floats({5, 1, 2, length / 4 - 1}),
                "", "x");
  if (op.name == "rope")
    return with(first + floats({1, 1, lines, length}) + R"(, "positions": )" +
                    tensor_json("i32", {lines}, R"("random": {})"),
                "", "");
  if (op.inputs[0].name == "indices") {
    const bool is_sparse = op.inputs.size() == 3;
    return with(fmt::format(R"({}{}, "{}": {}{})", first,
                            tensor_json("i32", {lines * length}, R"("random": {"high": 6})"),
                            op.inputs[1].name, floats({lines * length}),
                            is_sparse ? R"(, "default": )" + floats({}) : ""),
                R"("shape": [6])", is_sparse ? "values" : "updates");
  }
  const std::string x = first + floats({lines, length});
  if (op.inputs[0].name == "a") return with(x + R"(, "b": )" + floats({lines, length}), "", "");
  if (op.name == "cast") return with(x, R"("to": "f32")", "");
  if (op.name == "reshape") return with(x, R"("shape": [-1])", "");
  if (find_named(op.attrs, "paddings") != nullptr)
    return with(x, R"("paddings": [[1, 1], [2, 3]], "mode": "reflect")", "");
  return with(x, find_named(op.attrs, "axis") != nullptr ? R"("axis": 1)" : "",
              op.attrs.empty() ? "" : "x");
}

std::vector<double> answer_of(const Reference& reference, std::size_t count) {
  std::vector<Expectation> right(count);
  reference.read(0, right);
  return transformed(right, &Expectation::value);
}

/// What a kernel gives that passes over every sixteenth term.
std::vector<double> without_terms(const Op& op, const Workload& workload, const std::string& terms,
                                  std::vector<double> right) {
  NamedTensors inputs;
  for (const auto& [name, values] : workload.inputs()) inputs.emplace(name, values.clone());
  const double neutral =
      op.name.ends_with("softmax") ? -HUGE_VAL : static_cast<double>(op.name == "prod");
  for (std::size_t i = 15; i < inputs.at(terms).count(); i += 16) inputs.at(terms).set(i, neutral);
  const ReferenceRequest request = workload.request();
  const auto lacking = answer_of(
      *op.outputs[0].reference({request.problem, request.precision, inputs, pool()}), right.size());
  for (std::size_t i = 0; i < right.size(); ++i) {
    if (right.size() != inputs.at(terms).count() || i % 16 != 15) right[i] = lacking[i];
  }
  return right;
}

/// Returns how many spoiled outputs passed with a warning.
std::size_t check_spoiled(const Op& op, const Trial& trial, const std::string& terms) {
  const Workload workload(trial, pool());
  const TensorType type = workload.stored(0);
  const std::vector<double> right = answer_of(workload.standard(0).reference, type.count());
  const Tensor stored = Tensor::from_values(type, right);
  CHECK(!workload.check(stored).is_wrong());

  std::map<std::string, std::vector<double>> spoiled{{"scaled", right}, {"zeroed", right}};
  for (double& value : spoiled["scaled"]) value *= trial.precision == f32_precision ? 1.001 : 1.15;
  const auto size_of_finite = [](double value) {
    return std::isfinite(value) ? std::abs(value) : 0;
  };
  std::vector<double> sizes = transformed(right, size_of_finite);
  std::ranges::sort(sizes);
  *std::ranges::find(spoiled["zeroed"], sizes[sizes.size() * 3 / 4], size_of_finite) = 0;
  if (!terms.empty()) spoiled["dropped"] = without_terms(op, workload, terms, right);

  std::size_t warned = 0;
  for (const auto& [fault, values] : spoiled) {
    const Tensor output = Tensor::from_values(type, values);
    if (same_bytes(output.bytes(), stored.bytes()) || workload.check(output).is_wrong()) continue;
    INFO(fault);
    CHECK(!workload.findings().empty());
    CHECK(trial.precision != f32_precision);
    ++warned;
  }
  return warned;
}

TEST_CASE("no spoiled output passes without a warning, and none at all in f32") {
  std::size_t cases = 0;
  std::size_t warned = 0;
  for (const Op& op : catalog()) {
    for (const auto& [length, is_signed] :
         {std::pair(48, false), {48, true}, {8192, false}, {8192, true}}) {
      const Lines given = lines_of(op, length, is_signed);
      if (given.terms.empty() && length > 48) continue;
      const std::vector<Case> loaded = load_config(config_of(given.members));
      for (const Precision& precision : all_precisions) {
        INFO(given.members, " in ", precision.name);
        warned += check_spoiled(op, {.source = loaded.data(), .precision = precision}, given.terms);
        ++cases;
      }
    }
  }
  MESSAGE(warned, " spoiled outputs of ", cases, " cases passed with a warning");
}

}  // namespace

}  // namespace vkdrift::test
