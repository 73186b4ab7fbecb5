#include "cmd/diagnose/shrink.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>
#include "cmd/config/tuned_config.hpp"
#include "cmd/diagnose/reductions.hpp"
#include "cmd/engine/workload.hpp"
#include "cmd/outcome.hpp"
#include "kernels/platform/signals.hpp"

namespace vkdrift {

namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_values_one_by_one = 64;

/// What a smaller row must still show: the kind of its fault, and whether a wrong value is 0.
using Symptom = std::optional<std::pair<Finding::Kind, std::string>>;

Symptom symptom_of(const Row& row) {
  using enum Finding::Kind;
  if (!is_wrong(row) || !row.drift) return std::nullopt;
  const auto guard = std::ranges::find(row.findings, Finding::Source::guard, &Finding::source);
  if (guard != row.findings.end()) return {{guard->kind, ""}};
  std::string inspected;
  for (const Finding& finding : row.findings)
    inspected += finding.kind == at_line ? finding.subject : "";
  if (!inspected.empty()) return {{at_line, inspected}};
  for (const Finding::Kind kind : {unwritten, nan, infinity}) {
    if (std::ranges::count(row.findings, kind, &Finding::kind) > 0) return {{kind, ""}};
  }
  return {{outside_bound, row.drift->worst && row.drift->worst->got == 0 ? "zero" : ""}};
}

class Shrinker {
 public:
  Shrinker(const Trial& trial, const Row& row, const ShrinkOptions& options, Harness& harness)
      : options_(options),
        harness_(harness),
        symptom_(symptom_of(row)),
        config_(config_of_row(trial, row, options.target, harness)) {}

  Shrunk run() {
    Json json = config_["cases"][0];
    if (!adopt(json))
      throw std::runtime_error(
          "the row does not fail again in the same way; if it is a race, raise --repeat");
    if (json.contains("captured")) {
      result_.remarks = {
          "The inputs stay, since a captured dispatch has its sizes among its constants."};
      result_.config = format_config(config_);
      return std::move(result_);
    }
    const bool needs_expected = json.erase("expected") > 0 && !adopt(json);
    if (needs_expected && !is_stopped())
      remarks_["expected"] =
          R"(The inputs stay, since only "expected" shows the fault and holds for no others. An op of your own can have a "reference" variant in its place.)";
    for (Json before; !needs_expected && before != best() && !is_stopped();) {
      before = best();
      drop_steps();
      while (shorten_an_axis()) {
      }
      simplify_values();
    }
    for (const auto& entry : remarks_) result_.remarks.push_back(entry.second);
    result_.config = format_config(config_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] const Json& best() const { return config_["cases"][0]; }
  [[nodiscard]] bool is_stopped() const { return !result_.spent_limit.empty(); }

  struct Attempt {
    Case source;
    Row row;
  };

  /// Nothing unless it is a valid case that fails in the same way.
  std::optional<Attempt> attempt(const Json& json) {
    if (result_.tries > 0 && wall_seconds() - start_ > options_.budget_seconds)
      result_.spent_limit = "--budget";
    if (harness_.is_out_of_time()) result_.spent_limit = "--timeout";
    if (is_stopped()) return std::nullopt;
    Json config = config_;
    config["cases"][0] = json;
    try {
      const std::vector<Case> cases = load_cases_in(config, options_.target, 0, pool_);
      const std::vector<Trial> trials = expand_trials(cases, {});
      check_own_variants(trials);
      ++result_.tries;
      Row row = harness_.evaluate_smaller(trials.front(), options_.runs);
      if (row.status == Status::error)
        remarks_["error"] = "A smaller case was passed over: " + row.reason + ".";
      if (symptom_of(row) == symptom_) return Attempt{cases.front(), std::move(row)};
    } catch (const UsageError&) {
      return std::nullopt;
    }
    return std::nullopt;
  }

  bool adopt(const Json& json) {
    std::optional<Attempt> failing = attempt(json);
    if (!failing) return false;
    config_["cases"][0] = json;
    case_ = std::move(failing->source);
    result_.row = std::move(failing->row);
    return true;
  }

  void drop_steps() {
    for (bool is_shorter = true; is_shorter;) {
      const std::vector<Json> chains = with_fewer_steps(best());
      is_shorter = std::ranges::any_of(chains, [this](const Json& chain) { return adopt(chain); });
    }
  }

  bool shorten_an_axis() {
    for (const AxisGroup& group : axis_groups(case_)) {
      const std::string pin = pinning_key(best(), case_, group, !result_.row.faults.empty());
      if (!pin.empty()) {
        remarks_[pin] = fmt::format(
            R"(Axes stay that a plain number in "{}" may depend on. An expression such as "{}.count" lets them shrink.)",
            pin, group.axes[0].first);
        continue;
      }
      for (const Crop crop : {Crop::regenerate, Crop::keep_start, Crop::keep_end}) {
        if (shorten(group, crop)) return true;
      }
    }
    return false;
  }

  /// Doubles up to the first size that fails, and then halves the gap to the last that did not.
  bool shorten(const AxisGroup& group, Crop crop) {
    const auto at = [&](std::size_t extent) {
      return cropped(best(), case_, group, extent, crop, pool_);
    };
    const auto fails_at = [&](std::size_t extent) {
      const std::optional<Json> json = at(extent);
      return json && !refused_.contains(json->dump()) &&
             (attempt(*json) || !refused_.insert(json->dump()).second);
    };
    std::size_t sound = 0;
    std::size_t failing = 1;
    while (failing < group.extent && !fails_at(failing))
      sound = std::exchange(failing, std::min(2 * failing, group.extent));
    while (failing - sound > 1) {
      const std::size_t middle = (sound + failing) / 2;
      (fails_at(middle) ? failing : sound) = middle;
    }
    const std::optional<Json> smallest = failing < group.extent ? at(failing) : std::nullopt;
    if (!smallest || !adopt(*smallest)) return false;

    std::vector<std::string> axes;
    for (const auto& [name, axis] : group.axes)
      remarks_.erase(axes.emplace_back(fmt::format("{}.shape[{}]", name, axis)));
    if (sound > 0 && !is_stopped())
      remarks_[axes[0]] = fmt::format("It fails this way with {} at {}, and not at {}.",
                                      fmt::join(axes, " and "), failing, sound);
    return true;
  }

  void simplify_values() {
    const auto inputs = case_.inputs;
    for (const auto& [name, input] : inputs) {
      const auto adopt_tensor = [&, key = name](const Json& tensor) {
        Json json = best();
        json["inputs"][key] = tensor;
        return json == best() || adopt(json);
      };
      const TensorType& type = input.type;
      const auto as_fill = [&](int value) {
        return adopt_tensor(
            {{"dtype", name_of(type.dtype)}, {"shape", type.shape}, {"fill", value}});
      };
      if (as_fill(1) || as_fill(0) || type.count() > most_values_one_by_one) continue;
      std::vector<double> values(type.count());
      input.make(0, pool_).read(0, values);
      for (double& value : values) {
        const double original = value;
        for (const double simple : {0.0, 1.0, std::round(original), original}) {
          value = simple;
          if (simple == original || std::isnan(simple) ||
              adopt_tensor(tensor_to_json(type, values)))
            break;
        }
      }
    }
  }

  const ShrinkOptions& options_;
  Harness& harness_;
  ThreadPool pool_;
  Symptom symptom_;
  Json config_;
  Case case_;
  Shrunk result_;
  std::map<std::string, std::string> remarks_;  ///< by axis or key
  std::set<std::string> refused_;               ///< cases that were tried in vain
  double start_ = wall_seconds();
};

}  // namespace

Shrunk shrink(const Trial& trial, const Row& row, const ShrinkOptions& options, Harness& harness) {
  return Shrinker(trial, row, options, harness).run();
}

}  // namespace vkdrift
