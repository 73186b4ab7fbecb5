#include "cmd/results/finding.hpp"

#include <fmt/format.h>

#include <map>
#include <string_view>

namespace vkdrift {
namespace {

std::string words_for(const Finding& finding) {
  using enum Finding::Kind;
  static const std::map<Finding::Kind, std::string_view> patterns{
      {outside_bound, "{count} outside the bound"},
      {nan, "{count} with NaN on one side"},
      {infinity, "{count} with an unmatched infinity"},
      {unwritten, "{count} never written"},
      {outside_total, "the error of the whole '{subject}' is {place} times what is allowed"},
      {wrong_step,
       "step '{subject}' is wrong for the inputs that it got, by up to {value:.3g} ULP"},
      {non_finite_step, "step '{subject}' gives a NaN or an infinity that its inputs do not"},
      {wrong_twin, "the formula is wrong: without any rounding, '{subject}' is {place}"},
      {wrong_in_program,
       "the program's own result is wrong in {count} of {elements} elements of '{subject}', "
       "{place}"},
      {unlike_old_capture,
       "from the same inputs, the old capture's shader gives another '{subject}' in {count} of "
       "{elements} elements, {place}"},
      {non_finite_in_program, "in the program it made {place}"},
      {changed_capture,
       "'{subject}' is not as it was captured, so the program's own result is not judged"},
      {at_line, "{subject} at {place}"},
      {explained_at_line, "{subject} at {place}"},
      {wrong_formula, "the formula is wrong: without any rounding, '{subject}' is {place}"},
      {device_strays,
       "the device is further from the shader's exact result than Vulkan allows, so the driver may "
       "be at fault"},
      {device_rounds,
       "the formula is right, and the device within what Vulkan allows its operations"},
      {loop_past_limit,
       "an invocation's loops take {count} iterations, most at {place}, and older lavapipe ends "
       "them after 65535"},
      {exact_reference,
       "the reference is the shader itself, so a wrong formula or a narrow accumulator passes; the "
       "drift shows what rounding costs"},
      {unstable_elements,
       "{count} of {elements} elements are not judged: they are not finite, or rounding or the "
       "order of atomics may rightly change their path"},
      {uninspected, "the shader was not inspected to its end: {subject}"},
      {meets_vulkan,
       R"(it is within what Vulkan allows its functions, which "standard": "vulkan" accepts)"},
      {cut_loops,
       "older lavapipe ends an invocation's loops after 65535 iterations, which may be the cause"},
      {nothing_finite,
       "no element of the right '{subject}' is finite, so no value is checked; choose other "
       "inputs"},
      {lost_terms_pass,
       "losing a sixteenth of the terms could pass, since rounding may cost as much here"},
      {loose_elements,
       "about {value:.0f}% of '{subject}' is hardly checked, since rounding may cost a quarter of "
       "a typical value there; choose other inputs or a wider format"},
      {scaled_passes,
       "an output that is {value:g}% off would pass, since rounding may cost that much here"},
      {lost_value, "the {subject} is {dtype}, which cannot hold the {value} at {place}"},
      {changed_input, "it changes the input '{subject}', first at {place}"},
      {stray_read, "it reads outside a buffer: the output changes with what lies around them"},
      {gap_read,
       R"(it reads outside a tensor: the output changes with what lies around it, in its gaps or in its spare lanes; if your engine fills those, give the value as "padding")"},
      {gap_write,
       "it writes outside '{subject}', which lies within {elements} places: {count} stray, the "
       "first at place {place}"},
      {stale_read,
       R"(the output changes with what it or a scratch buffer held before; write all of it, or give it an "init")"},
      {stray_write,
       "it writes outside '{subject}', which has {elements} elements: {count} stray, the first at "
       "index {place}"},
      {stray_texel, "it writes outside the image '{subject}'"},
      {unvalidated, "the shader is not validated, since this build does not know {subject}"},
      {ignored_constant,
       "the shader has no specialisation constant {subject}, so Vulkan ignores it"},
      {unwritten_reference,
       "the reference '{subject}' leaves elements unwritten, so it can judge nothing"},
      {straying_reference,
       "the reference '{subject}' writes outside a buffer, so it can judge nothing"},
      {zeros_pass, "an output of all zeros would pass; choose other inputs or a tighter tolerance"},
      {nan_passes, "an output of all NaN would pass, since an input is not finite"},
      {stale_expected,
       R"(the inputs are rounded on the way in, and "expected" does not follow; add a "reference")"},
      {own_reference, "'{subject}' is the reference, so it is held only to itself"},
      {unguarded, "a buffer is at the device's limit, so there is no room for guard zones"},
      {timed_emulation, "the times include the work of emulating"},
      {constant_input,
       "'{subject}' is constant, which some memory moves faster; time random data"}};
  return fmt::format(fmt::runtime(patterns.at(finding.kind)), fmt::arg("subject", finding.subject),
                     fmt::arg("count", finding.count), fmt::arg("elements", finding.elements),
                     fmt::arg("place", finding.place), fmt::arg("value", finding.value),
                     fmt::arg("dtype", name_of(finding.dtype)));
}

std::string describe_mismatches(const Finding& first, std::span<const Finding> findings) {
  std::vector<std::string> parts;
  std::size_t wrong = 0;
  for (const Finding& finding : findings) {
    if (finding.kind >= Finding::Kind::outside_total || finding.subject != first.subject) continue;
    parts.push_back(words_for(finding));
    wrong += finding.count;
  }
  return fmt::format("{} of {} elements{} wrong{}: {}", wrong, first.elements,
                     first.subject == "output" ? "" : " of '" + first.subject + "'",
                     first.place.empty() ? "" : " (" + first.place + ")", fmt::join(parts, ", "));
}

}  // namespace

std::string_view Finding::failure_kind() const {
  if (kind == Kind::at_line) return subject;
  if (source() != Source::bound) return source() == Source::guard ? "guard" : "";
  if (kind == Kind::nan || kind == Kind::infinity || kind == Kind::non_finite_step) return "nan";
  return kind == Kind::unwritten ? "unwritten" : "drift";
}

std::vector<std::string> sentences_of(std::span<const Finding> findings, Finding::Source source) {
  std::vector<std::string> sentences;
  for (const Finding& finding : findings) {
    if (finding.source() != source) continue;
    std::string sentence = finding.kind < Finding::Kind::outside_total
                               ? describe_mismatches(finding, findings)
                               : words_for(finding);
    if (sentences.empty() || sentences.back() != sentence) sentences.push_back(std::move(sentence));
  }
  return sentences;
}

}  // namespace vkdrift
