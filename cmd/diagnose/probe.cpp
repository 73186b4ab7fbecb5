#include "cmd/diagnose/probe.hpp"

#include <fmt/core.h>
#include <cmath>
#include <numbers>
#include "cmd/diagnose/questions.hpp"
#include "cmd/version.hpp"
#include "kernels/ops/op.hpp"
#include "kernels/plan/builder.hpp"
#include "kernels/tensor/float_format.hpp"
#include "kernels/tensor/random.hpp"

namespace vkdrift {

namespace {

struct Function {
  std::string_view name;
  std::string_view glsl;
  double (*exact)(double, double);
  double low;
  double high;
  std::optional<double> allowed;
  bool is_absolute = false;
};

// Where Vulkan's bound grows with x, this is its value at the end of the range.
const std::vector<Function>& functions() {
  constexpr double pi = std::numbers::pi;
  static const std::vector<Function> all{
      {"divide", "a / b", [](double a, double b) { return a / b; }, 1e-6, 1e6, 2.5},
      {"inversesqrt", "inversesqrt(a)", [](double a, double) { return 1 / std::sqrt(a); }, 1e-6,
       1e6, 2},
      {"sqrt", "sqrt(a)", [](double a, double) { return std::sqrt(a); }, 1e-6, 1e6},
      {"exp", "exp(a)", [](double a, double) { return std::exp(a); }, -80, 80, 163},
      {"exp2", "exp2(a)", [](double a, double) { return std::exp2(a); }, -80, 80, 163},
      {"log", "log(a)", [](double a, double) { return std::log(a); }, 2, 1e30, 3},
      {"log_near_1", "log(a)", [](double a, double) { return std::log(a); }, 0.5, 2, 0x1p-21, true},
      {"log2", "log2(a)", [](double a, double) { return std::log2(a); }, 2, 1e30, 3},
      {"pow", "pow(a, b)", [](double a, double b) { return std::pow(a, b); }, 0.1, 16},
      {"sin", "sin(a)", [](double a, double) { return std::sin(a); }, -pi, pi, 0x1p-11, true},
      {"cos", "cos(a)", [](double a, double) { return std::cos(a); }, -pi, pi, 0x1p-11, true},
      {"sin_far", "sin(a)", [](double a, double) { return std::sin(a); }, 4, 1e5, std::nullopt,
       true},
      {"atan", "atan(a, b)", [](double a, double b) { return std::atan2(a, b); }, -100, 100, 4096},
      {"tanh", "tanh(a)", [](double a, double) { return std::tanh(a); }, 1e-6, 100},
  };
  return all;
}

FunctionError sweep(Backend& backend, const Emulation& emulation, const Function& function) {
  constexpr std::size_t count = 65536;
  NamedTensors operands;
  RandomSpec spec{
      .distribution = function.low > 0 ? Distribution::log_uniform : Distribution::uniform,
      .low = function.low,
      .high = function.high};
  for (const char* name : {"a", "b"}) {
    ++spec.seed;
    fill_random(operands.emplace(name, Tensor({DType::f32, {count}})).first->second, spec, 0,
                count);
  }
  FunctionError error{std::string(function.name),
                      fmt::format("{:g} to {:g}", function.low, function.high),
                      function.is_absolute ? "absolute" : "ULP"};
  error.allowed = function.allowed;
  const std::optional<Tensor> results =
      evaluate_glsl(backend, emulation, function.glsl, "", operands);
  for (std::size_t i = 0; results && i < count; ++i) {
    const double a = operands.at("a").get(i);
    const double want = function.exact(a, operands.at("b").get(i));
    const double off =
        std::isnan(results->get(i))
            ? HUGE_VAL
            : std::abs(results->get(i) - want) / (function.is_absolute ? 1 : f32_format.ulp(want));
    if (off <= error.worst) continue;
    error.worst = off;
    error.at = a;
  }
  return error;
}

ProbeResult ask(Backend& backend, const Emulation& emulation, const Question& question) {
  NamedTensors operands;
  operands.emplace("a", Tensor::filled({DType::f32, {1}}, question.a));
  operands.emplace("b", Tensor::filled({DType::f32, {1}}, question.b));
  const std::string stored = question.needs == "HALVES" ? " stored as half" : "";
  ProbeResult finding{
      std::string(question.name),
      fmt::format("{}{}; a = {:g}, b = {:g}", question.glsl, stored, question.a, question.b)};
  const auto advertised = backend.device().advertised.find(question.advertised);
  if (advertised != backend.device().advertised.end())
    finding.advertised = advertised->first + ": " + advertised->second;
  const std::optional<Tensor> result =
      evaluate_glsl(backend, emulation, question.glsl, question.needs, operands);
  finding.meaning = "the device lacks the feature";
  if (!result) return finding;
  finding.value = result->get(0);
  const Question::Answer* answer = question.answer_for(result->get(0));
  finding.meaning =
      answer != nullptr ? answer->meaning : (question.answers.empty() ? "measured" : "off");
  return finding;
}

}  // namespace

std::optional<Tensor> evaluate_glsl(Backend& backend, const Emulation& emulation,
                                    std::string_view glsl, std::string_view needs,
                                    const NamedTensors& operands) {
  const TensorType type = operands.at("a").type();
  Launch launch{.shader = "probe/expression.comp",
                .invocations = type.count(),
                .workgroup_size = 128,
                .defines = {{"EXPRESSION", std::string(glsl)}},
                .arguments = {{"count", type.count()}},
                .shows_driver = true};
  if (!needs.empty()) launch.defines[std::string(needs)] = "1";
  PlanBuilder builder(backend.limits());
  const ViewId a = builder.input("a", type);
  const ViewId b = builder.input("b", type);
  builder.add("probe",
              {reading(a), reading(b),
               writing(builder.output({needs == "HALVES" ? DType::f16 : DType::f32, type.shape}))},
              {.vulkan = launch});
  const Plan plan = emulated(builder.finish(), emulation);
  if (backend.why_unsupported(plan)) return std::nullopt;
  const auto execution = backend.prepare(plan, operands);
  execution->run();
  return execution->read(plan.output());
}

Profile probe_device(Backend& backend, const Emulation& emulation) {
  Profile profile{.tool_version = tool_version(),
                  .emulated = emulation.behaviours.names(),
                  .limits = backend.device().limits};
  for (const Question& question : questions())
    profile.findings.push_back(ask(backend, emulation, question));
  for (const Function& function : functions())
    profile.functions.push_back(sweep(backend, emulation, function));
  return profile;
}

Imitation imitation_of(const Profile& profile) {
  Imitation imitation;
  imitation.emulation.limits = profile.limits;
  imitation.emulation.behaviours.add(Behaviour::low_limits);
  for (const ProbeResult& finding : profile.findings) {
    const Question* question = find_named(questions(), finding.name);
    if (question == nullptr || !finding.value) continue;
    const Question::Answer* answer = question->answer_for(*finding.value);
    Behaviours& behaviours = imitation.emulation.behaviours;
    if (answer != nullptr && answer->behaviour &&
        (!answer->is_out_of_reach || behaviours.has(*answer->behaviour))) {
      behaviours.add(*answer->behaviour);
    } else if (answer == nullptr || answer->is_out_of_reach) {
      imitation.out_of_reach.push_back(
          fmt::format("{} ({})", finding.name,
                      answer != nullptr ? finding.meaning : fmt::format("{:g}", *finding.value)));
    }
  }
  imitation.out_of_reach.emplace_back("the errors of built-in functions");
  return imitation;
}

}  // namespace vkdrift
