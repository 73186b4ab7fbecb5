#include <fmt/format.h>

#include "cmd/inspect/blame.hpp"
#include "cmd/inspect/defects.hpp"
#include "cmd/inspect/exact.hpp"

namespace vkdrift {

namespace {

using interpreter::Element;
using interpreter::Event;
using interpreter::Perturbation;
using interpreter::Site;

std::string misses(double value, double right, std::size_t index, const Shape& shape) {
  return fmt::format("{:.7g} at {}, where {:.7g} is right", std::isnan(value) ? NAN : value,
                     format_shape(unravel(index, shape)), right);
}

class Blamer {
 public:
  Blamer(Interpreter& interpreter, const interpreter::Interpretation& run, const Workload& workload,
         std::size_t output)
      : interpreter_(interpreter),
        run_(run),
        workload_(workload),
        name_(workload.outputs()[output].name),
        view_(run.plan().output(name_)),
        stored_(workload.stored(output)),
        elements_(run.elements(view_)),
        ranges_(accepted_ranges(workload.standard(output), stored_)) {}

  Blame blame(const Tensor& got, bool is_wrong_in_total, bool seeks_lines) {
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      if (elements_.is_stored(i)) look_at(i, elements_[i], got);
    }
    blame_.has_wrong_element = worst_.excess > 1;
    if (worst_.excess > 0) blame_.subgroup_site = elements_[worst_.index].marks.subgroup_site;
    if (!seeks_lines) return blame_;
    add_events();
    if (has_wrong_device_ && !blame_.has_wrong_element) {
      blame_.findings.push_back(
          {device_strays_ ? Finding::Kind::device_strays : Finding::Kind::device_rounds});
    } else if (blame_.lines.empty() && wrong_twin_) {
      blame_.findings.push_back(
          {.kind = Finding::Kind::wrong_formula,
           .subject = name_,
           .place = misses(elements_[*wrong_twin_].exact, ranges_[*wrong_twin_][0], *wrong_twin_,
                           stored_.shape)});
    } else if (blame_.lines.empty() && worst_.excess > (is_wrong_in_total ? 0 : 1)) {
      add_rounding();
    }
    return blame_;
  }

 private:
  struct Reached {
    std::size_t wrong = 0;
    std::size_t right = 0;
    std::size_t first = 0;
  };

  /// An error as a share of what is accepted.
  [[nodiscard]] double excess(double value, std::size_t index) const {
    const double error = std::abs(signed_error(value, {ranges_[index][0]}, stored_.dtype));
    return error == 0 || std::isinf(error) ? error : error / ranges_[index][1];
  }

  void look_at(std::size_t index, const Element& element, const Tensor& got) {
    const double own = excess(element.rounded, index);
    const bool is_wrong_on_device = excess(got.get(index), index) > 1;
    const bool has_wrong_twin = excess(element.exact, index) > 1;
    if (own > worst_.excess) worst_ = {own, index};
    if (own > 1 && has_wrong_twin && !element.marks.is_restarted && !wrong_twin_)
      wrong_twin_ = index;
    if (is_wrong_on_device && own <= 1 &&
        std::isfinite(allowed_error(run_, element, stored_.dtype))) {
      has_wrong_device_ = true;
      device_strays_ = device_strays_ || !(std::abs(got.get(index) - element.exact) <=
                                           allowed_error(run_, element, stored_.dtype));
    }
    const Event event = element.marks.event;
    // An infinity that has left no trace explains nothing if the formula is wrong too.
    if (event == Event::none ||
        (event >= Event::nan && std::isfinite(element.rounded) && has_wrong_twin &&
         std::isfinite(element.exact) && element.exact != element.rounded))
      return;
    Reached& reached = events_[{event, element.marks.event_site}];
    if (own > 1 && reached.wrong == 0) reached.first = index;
    ++(own > 1 ? reached.wrong : reached.right);
  }

  void add_line(std::string kind, Site site, std::string message) {
    blame_.lines.push_back(
        {std::move(kind), Severity::fault, source_place(run_.sites()[site]), std::move(message)});
  }

  void add_events() {
    constexpr std::array kinds{"", "wrap", "undefined", "nan", "overflow"};
    constexpr std::array causes{"", "an integer wraps", "the minimum or maximum of a NaN is taken",
                                "a NaN is made", "an infinity is made"};
    for (const auto& [key, reached] : events_) {
      const auto [event, site] = key;
      const Element element = elements_[reached.first];
      // Hashes wrap on purpose, and reach right elements as much as wrong ones.
      const bool is_harmless = event == Event::wrap && (reached.wrong <= reached.right ||
                                                        excess(element.exact, reached.first) <= 1);
      if (reached.wrong == 0 || is_harmless) continue;
      add_line(kinds[static_cast<std::size_t>(event)], site,
               fmt::format("{} here, and reaches {} wrong element{}: '{}' is {}",
                           causes[static_cast<std::size_t>(event)], reached.wrong,
                           reached.wrong == 1 ? "" : "s", name_,
                           misses(element.rounded, ranges_[reached.first][0], reached.first,
                                  stored_.shape)));
    }
  }

  /// The worst element's twin with each line perturbed in turn; none if that would take too long.
  [[nodiscard]] std::map<Site, double> perturbed_twins(const Element& element,
                                                       Perturbation how) const {
    constexpr std::uint64_t affordable_work = 1'000'000'000;
    const auto programs = run_.programs();
    interpreter::Options options = run_.options();
    std::set<Site> sites;
    for (const interpreter::Program* program : programs)
      sites.insert(program->float_sites.begin(), program->float_sites.end());
    if (programs.size() == 1 && !programs[0]->has_buffer_atomics && element.store) {
      options.sample.only = element.store->workgroup;
    } else if (!run_.is_whole() || run_.seen().work * sites.size() > affordable_work) {
      return {};
    }
    std::map<Site, double> twins;
    for (const Site site : sites) {
      options.perturbed = {site, how};
      const auto again = interpreter_.interpret(run_.plan(), workload_.inputs(), options);
      again->run();
      if (again->seen().work * sites.size() > affordable_work) return {};
      twins[site] = again->elements(view_)[worst_.index].exact;
    }
    return twins;
  }

  /// In percent, the largest first.
  [[nodiscard]] std::vector<std::pair<double, Site>> shares_of_error(const Element& element) const {
    constexpr std::size_t most_lines = 3;
    constexpr double least_share = 10;
    std::vector<std::pair<double, Site>> shares;
    double total = 0;
    for (const auto& [site, twin] : perturbed_twins(element, Perturbation::rounding)) {
      const double error = std::abs(std::isfinite(twin) ? twin - element.exact : element.exact);
      if (error > 0) total += shares.emplace_back(error, site).first;
    }
    std::ranges::sort(shares, std::greater());
    for (auto& share : shares) share.first *= 100 / total;
    while (shares.size() > most_lines || (shares.size() > 1 && shares.back().first < least_share))
      shares.pop_back();
    return shares;
  }

  /// A line that would fail the element even with correctly rounded operands. No line before it can
  /// mend that.
  [[nodiscard]] std::optional<Site> fatal_cancellation(const Element& element) const {
    std::pair<double, std::optional<Site>> worst{1, std::nullopt};
    for (const auto& [site, twin] : perturbed_twins(element, Perturbation::cancellation)) {
      if (twin != element.exact && excess(twin, worst_.index) > worst.first)
        worst = {excess(twin, worst_.index), site};
    }
    return worst.second;
  }

  void add_rounding() {
    const Element element = elements_[worst_.index];
    // The lines share only what lies between the value and its twin.
    if (std::abs(element.rounded - element.exact) <
        std::abs(element.exact - ranges_[worst_.index][0]))
      return;
    const auto shares = shares_of_error(element);
    const std::string effect =
        fmt::format("'{}' is {}", name_,
                    misses(element.rounded, ranges_[worst_.index][0], worst_.index, stored_.shape));
    const std::optional<Site> cancellation =
        shares.empty() ? std::nullopt : fatal_cancellation(element);
    if (!cancellation) {
      for (const auto& [share, site] : shares)
        add_line("rounding", site, fmt::format("it makes {:.0f}% of the error: {}", share, effect));
      return;
    }
    const auto sources = transformed(shares, [&](const auto& share) {
      return fmt::format("{:.0f}% from {}", share.first,
                         source_place(run_.sites()[share.second]).label());
    });
    add_line("rounding", *cancellation,
             fmt::format("nearly equal values cancel, which leaves their rounding errors ({}): {}",
                         fmt::join(sources, ", "), effect));
  }

  Interpreter& interpreter_;
  const interpreter::Interpretation& run_;
  const Workload& workload_;
  const std::string& name_;
  ViewId view_;
  TensorType stored_;
  interpreter::Elements elements_;
  std::vector<std::array<double, 2>> ranges_;
  Blame blame_;
  struct {
    double excess = 0;
    std::size_t index = 0;
  } worst_;
  std::optional<std::size_t> wrong_twin_;
  bool has_wrong_device_ = false;
  bool device_strays_ = false;
  std::map<std::pair<Event, Site>, Reached> events_;
};

}  // namespace

Blame blame_for(Interpreter& interpreter, const interpreter::Interpretation& run,
                const Workload& workload, const Checked& checked, std::size_t output,
                bool seeks_lines) {
  return Blamer(interpreter, run, workload, output)
      .blame(checked.values[output], checked.outputs[output].drift.total_used > 1, seeks_lines);
}

std::optional<Finding> wrong_twin(const interpreter::Interpretation& run, const Workload& workload,
                                  std::size_t output) {
  constexpr std::size_t most_checked = 4096;
  // A shader's constants are rounded, and the twin takes them as they are.
  constexpr double ulps_of_constants = 4;
  const Standard standard = workload.standard(output);
  if (standard.expected != nullptr || standard.tolerance || !workload.is_plain_arithmetic())
    return std::nullopt;
  const std::string& name = workload.outputs()[output].name;
  const TensorType stored = workload.stored(output);
  const double epsilon = std::max(spacing_of(stored.dtype).epsilon,
                                  spacing_of(workload.request().precision.storage).epsilon);
  const interpreter::Elements elements = run.elements(run.plan().output(name));
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (elements.is_stored(i)) places.push_back(i);
  }
  for (std::size_t turn = 0; turn < std::min(places.size(), most_checked); ++turn) {
    const std::size_t index =
        places[places.size() - 1 - turn * places.size() / std::min(places.size(), most_checked)];
    const Element element = elements[index];
    Expectation right;
    standard.reference.read(index, {&right, 1});
    if (right.deviation == 0 || element.marks.is_restarted || element.marks.unknown != 0) continue;
    const double allowed = right.bound + right.flush_slack - deviations_in_bound * right.deviation +
                           ulps_of_constants * epsilon * std::abs(right.value);
    if (std::isfinite(element.exact - right.value) &&
        std::abs(element.exact - right.value) > allowed)
      return Finding{.kind = Finding::Kind::wrong_twin,
                     .subject = name,
                     .place = misses(element.exact, right.value, index, stored.shape)};
  }
  return std::nullopt;
}

}  // namespace vkdrift
