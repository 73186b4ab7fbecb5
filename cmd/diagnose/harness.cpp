#include "cmd/diagnose/harness.hpp"

#include <fmt/core.h>
#include "cmd/diagnose/explain.hpp"
#include "cmd/diagnose/probe.hpp"
#include "cmd/engine/protocol.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StageTrace, name, low, high, infinities, nans, added, inherited,
                                   is_beyond_bound)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Explanation, passes, steps, findings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeResult, name, expression, value, meaning, advertised)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionError, name, range, unit, worst, at, allowed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, tool_version, emulated, findings, functions, limits)

const Jobs& diagnosis_jobs() {
  static const Jobs jobs{
      {"trace",
       [](const Trial& trial, Backend& backend, ThreadPool& pool, const Message&) -> Message {
         return trace_passes(trial, backend, pool);
       }},
      {"bundle",
       [](const Trial& trial, Backend& backend, ThreadPool& pool,
          const Message& config) -> Message { return make_bundle(trial, backend, pool, config); }},
      {"probe", [](const Trial& trial, Backend& backend, ThreadPool&, const Message&) -> Message {
         return probe_device(backend, trial.emulation);
       }}};
  return jobs;
}

Row Harness::evaluate(const Trial& trial, std::size_t runs) {
  const double start = wall_seconds();
  const double lost = supervisor_.seconds_timed_out();
  Row row = supervisor_.evaluate(trial, {.runs = runs}, timeout_seconds_);
  if (is_wrong(row))
    slowest_wrong_seconds_ = std::max(slowest_wrong_seconds_, wall_seconds() - start);
  if (supervisor_.seconds_timed_out() > lost) {
    (trial.variant->is_own ? has_own_hung_ : has_built_in_hung_) = true;
    row.reason += "; --timeout sets the limit";
  }
  return row;
}

double Harness::short_timeout() const {
  // Long enough to compile a shader that the larger row did not need.
  const double least = std::min(10.0, timeout_seconds_ / 8);
  return std::clamp(10 * slowest_wrong_seconds_, least, timeout_seconds_);
}

Row Harness::evaluate_smaller(const Trial& trial, std::size_t runs) {
  const double lost = supervisor_.seconds_timed_out();
  Row row = supervisor_.evaluate(trial, {.runs = runs}, short_timeout());
  has_smaller_hung_ = has_smaller_hung_ || supervisor_.seconds_timed_out() > lost;
  return row;
}

bool Harness::is_out_of_time() const {
  return has_smaller_hung_ && supervisor_.seconds_timed_out() + short_timeout() > timeout_seconds_;
}

Message Harness::call(const std::string& job, const Trial& trial, const Message& argument) {
  try {
    return supervisor_.call(job, trial, argument, timeout_seconds_);
  } catch (const ChildTimedOut& error) {
    throw ChildTimedOut(fmt::format("the {} {}; --timeout sets the limit", job, error.what()));
  }
}

Explanation Harness::trace(const Trial& trial) { return call("trace", trial, {}); }

Bundle Harness::bundle(const Trial& trial, const std::string& config) {
  return call("bundle", trial, config);
}

Profile Harness::probe(const Trial& trial) {
  Profile profile = call("probe", trial, {});
  profile.device = device_of(trial);
  return profile;
}

}  // namespace vkdrift
