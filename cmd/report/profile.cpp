#include <fmt/format.h>
#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/report/table.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

std::string title_of(const Profile& profile) {
  return device_words(profile.device) +
         (profile.emulated.empty()
              ? ""
              : fmt::format("; emulating {}", fmt::join(profile.emulated, ", ")));
}

std::string value_of(const ProbeResult& finding) {
  return finding.value ? fmt::format("{:.6g}", *finding.value) : "";
}
std::string worst_of(const FunctionError& function) {
  return format_figure(function.worst) + " " + function.unit;
}

/// Everything in a profile as text by name.
std::vector<std::pair<std::string, std::string>> facts_of(const Profile& profile) {
  std::vector<std::pair<std::string, std::string>> facts;
  facts.reserve(profile.findings.size() + profile.functions.size() + profile.limits.size());
  for (const ProbeResult& finding : profile.findings)
    facts.emplace_back(finding.name, value_of(finding) + " (" + finding.meaning + ")");
  for (const FunctionError& function : profile.functions)
    facts.emplace_back("worst " + function.name, worst_of(function));
  for (const auto& [name, value] : profile.limits) facts.emplace_back(name, std::to_string(value));
  return facts;
}

}  // namespace

std::string render_profile(const Profile& profile, const Palette& palette) {
  using enum Align;
  Table findings({left, right, left, left, left});
  findings.add_header({"question", "gives", "", "expression", "advertised"});
  for (const ProbeResult& finding : profile.findings)
    findings.add({{finding.name},
                  {value_of(finding)},
                  {finding.meaning, Tone::strong},
                  {finding.expression, Tone::faint},
                  {finding.advertised, Tone::faint}});

  Table functions({left, left, right, right, left});
  functions.add_header({"function", "from", "worst error", "at", "Vulkan allows"});
  for (const FunctionError& function : profile.functions) {
    const bool is_beyond = function.worst > function.allowed.value_or(HUGE_VAL);
    functions.add(
        {{function.name},
         {function.range},
         {worst_of(function), is_beyond ? Tone::bad : Tone::plain},
         {fmt::format("{:g}", function.at)},
         {function.allowed ? format_figure(*function.allowed) + (is_beyond ? ", exceeded" : "")
                           : "no fixed bound"}});
  }
  return fmt::format("{}\n\n{}\n{}", palette.paint(plain_text(title_of(profile)), Tone::strong),
                     findings.render(palette), functions.render(palette));
}

std::string render_profile_differences(const Profile& one, const Profile& other,
                                       const Palette& palette) {
  Table table({Align::left, Align::left, Align::left});
  table.add({{""}, {title_of(one), Tone::strong}, {title_of(other), Tone::strong}});
  const auto other_facts = facts_of(other);
  const std::map<std::string, std::string> by_name(other_facts.begin(), other_facts.end());
  std::size_t alike = 0;
  for (const auto& [name, text] : facts_of(one)) {
    const auto found = by_name.find(name);
    if (found != by_name.end() && found->second == text) {
      ++alike;
    } else {
      table.add({{name}, {text}, {found != by_name.end() ? found->second : "not probed"}});
    }
  }
  return fmt::format("{}\n{} other answers are alike.\n", table.render(palette), alike);
}

}  // namespace vkdrift
