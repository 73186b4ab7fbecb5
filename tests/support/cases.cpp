#include "tests/support/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cmd/config/loader.hpp"
#include "cmd/engine/workload.hpp"
#include "cmd/outcome.hpp"
#include "kernels/interpreter/backend.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {

std::vector<Case> load_config(std::string_view text) {
  ConfigLoader loader(0, pool());
  loader.add_text(std::string(text), "test.json");
  return loader.finish();
}

std::string config_of(std::string_view members) {
  return fmt::format(R"({{"version": 1, "name": "suite", "cases": [{{"name": "case", {}}}]}})",
                     members);
}

std::string tensor_json(std::string_view dtype, const Shape& shape, std::string_view source) {
  return fmt::format(R"({{"dtype": "{}", "shape": {}, {}}})", dtype, format_shape(shape), source);
}

std::vector<double> values_of(const Tensor& tensor) {
  std::vector<double> values(tensor.count());
  tensor.read(0, values);
  return values;
}

Plan plan_of(const Trial& trial, const Limits& limits) {
  return std::get<Plan>(trial.variant->plan({.problem = trial.source->problem,
                                             .precision = trial.precision,
                                             .params = trial.params,
                                             .limits = limits}));
}

namespace {

std::vector<Evaluation> evaluate_all(const std::vector<Case>& cases, const Selection& selection,
                                     const Effort& effort) {
  const std::vector<Trial> trials = expand_trials(cases, selection);
  check_own_variants(trials);

  Evaluator evaluator(pool());
  std::vector<Evaluation> evaluations;
  for (const Trial& trial : trials) {
    Evaluation evaluation = evaluator.evaluate(trial, backend(trial.backend), effort);
    if (!evaluation.row.reason.starts_with("the device lacks")) {
      evaluations.push_back(std::move(evaluation));
    }
  }
  CHECK(take_validation_messages() == "");
  REQUIRE(!evaluations.empty());
  return evaluations;
}

}  // namespace

std::vector<Evaluation> evaluate_case(std::string_view members, const Selection& selection) {
  return evaluate_all(load_config(config_of(members)), selection, {});
}

std::vector<Evaluation> evaluate_file(const std::filesystem::path& file, Selection selection,
                                      const Effort& effort) {
  ConfigLoader loader(selection.seed, pool());
  loader.add_path(file);
  selection.backends = {"vulkan"};
  return evaluate_all(loader.finish(), selection, effort);
}

void check_hazard(std::string_view members, const std::string& hazard, Selection selection) {
  check_all_pass(members, selection);
  selection.variants = {hazard};
  const std::vector<Evaluation> rows = evaluate_case(members, selection);
  CHECK(rows.size() >= all_backends.size());
  for (const Evaluation& one : rows) CHECK_MESSAGE(one.row.status == Status::fail, one.row.id);
}

std::string refusal_of(std::string_view members) {
  return message_of<UsageError>([&] { load_config(config_of(members)); });
}

void check_matrices_pass(std::string_view members) {
  INFO(members);
  const std::vector<Case> cases = load_config(config_of(members));
  Interpreter interpreter(pool());
  Evaluator evaluator(pool());
  for (const Trial& trial :
       expand_trials(cases, {.backends = {"vulkan"}, .precisions = {"f16-storage"}})) {
    const Row row = evaluator.evaluate(trial, backend(BackendKind::vulkan)).row;
    if (row.status == Status::skipped && environment("VKDRIFT_TEST_MATRICES", "") != "required") {
      CHECK_CONTAINS(row.reason, "the device lacks");
      // A larger one would take seconds there.
      if (input_bytes(cases[0]) + cases[0].problem.output().byte_size() < 30000)
        check_passes(evaluator.evaluate(trial, interpreter).row);
      else
        MESSAGE("only compiled, since ", row.reason);
    } else {
      check_passes(row);
    }
  }
}

std::string normal_json(const Shape& shape) {
  return tensor_json("f32", shape, R"("random": {"dist": "normal"})");
}

void check_passes(const Row& row) {
  std::string worst;
  if (row.drift && row.drift->worst) {
    worst = fmt::format("; at {} got {}, want {}", format_shape(row.drift->worst->index),
                        row.drift->worst->got, row.drift->worst->want);
  }
  CHECK_MESSAGE(row.status == Status::pass, row.id, ": ", row.reason, worst);
}

void check_all_pass(std::string_view members, const Selection& selection) {
  INFO(members.substr(0, 600));
  for (const Evaluation& evaluation : evaluate_case(members, selection))
    check_passes(evaluation.row);
}

void check_all_give(std::string_view members, const std::vector<double>& values,
                    const Selection& selection) {
  INFO(members);
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for (const Evaluation& evaluation : evaluate_case(members, selection)) {
    check_passes(evaluation.row);
    const std::vector<double> got = values_of(evaluation.outputs.at(0));
    CHECK_MESSAGE(std::equal(got.begin(), got.end(), values.begin(), values.end(), same),
                  evaluation.row.id, fmt::format(" gave {}", fmt::join(got, ", ")));
  }
}

}  // namespace vkdrift::test
