#include <fmt/format.h>
#include <set>

#include "cmd/inspect/defects.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

using interpreter::Cause;
using interpreter::Defect;

struct Wording {
  std::string_view kind;
  std::string_view pattern;
};

Wording wording_of(const Defect& defect) {
  using enum Defect::Kind;
  const std::string_view of_cause = defect.cause == Cause::unset ? "uninitialised" : "undefined";
  const std::map<Defect::Kind, Wording> wordings{
      {race,
       {"race",
        "{actor} {does} {object}[{index}], which invocation {earlier_invocation} {did} at {other} "
        "with no barrier between"}},
      {workgroup_race,
       {"race",
        "{actor} {does} {object}[{index}], which {earlier} {did} at {other}; nothing orders two "
        "workgroups"}},
      {outside_array,
       {"out-of-bounds", "{actor} {does} {object} at index {index}, in an array of {length}"}},
      {outside_buffer,
       {"out-of-bounds",
        defect.actor.access == interpreter::AccessKind::read
            ? R"({actor} reads element {index} of '{object}', which has {length}; if the value is dropped and your engine enables robustBufferAccess, say "robust_buffers": true)"
            : "{actor} {does} element {index} of '{object}', which has {length}"}},
      {outside_image,
       {"out-of-bounds",
        "{actor} {does} the image '{object}' at {index}, along an axis of {length}"}},
      {wild_address, {"out-of-bounds", "{actor} {does} at an address that is in no tensor"}},
      {misaligned,
       {"out-of-bounds",
        "{actor} {does} '{object}' at an address that is not aligned to its type"}},
      {read_only, {"out-of-bounds", "{actor} {does} '{object}', which is not an output"}},
      {undefined_index, {of_cause, "an index of {actor} depends on {cause} at {other}"}},
      {undefined_branch, {of_cause, "a branch of {actor} depends on {cause} at {other}"}},
      {undefined_output, {of_cause, "element {index} of '{object}' depends on {cause} at {other}"}},
      {division_by_zero,
       {"undefined", defect.index == 0 ? "{actor} divides an integer by 0"
                                       : "{actor} divides the lowest integer by -1"}},
      {divergent_barrier,
       {"divergent-barrier",
        "only {index} of {length} invocations reach this barrier together; {actor} does not"}},
      {endless_loop,
       {"endless-loop",
        "in workgroup {workgroup}, this loop has not ended after {length} iterations"}},
      {same_stores,
       {"race",
        "{actor} stores to {object}[{index}] the same bits as {earlier} at {other}, in no order"}},
      {unfenced,
       {"race",
        "{actor} {does} {object}[{index}], which invocation {earlier_invocation} wrote at {other}; "
        "by the specification the barrier between needs a memoryBarrierBuffer() before it"}},
      {read_outside,
       {"out-of-bounds",
        "{actor} reads '{object}' at {index}, along an axis of {length}, and the value is not "
        "defined"}}};
  return wordings.at(defect.kind);
}

std::string_view words_for(Cause cause) {
  constexpr std::array<std::string_view, 8> words{
      "a value that was never set, which is read",
      "a lane that is inactive or absent, which is read",
      "a shift or a bit field past the integer's width,",
      "a float outside its integer's range, which is converted",
      "an operand for which the result is not defined,",
      "a remainder with a negative operand,",
      "what lies outside a tensor, which is read",
      ""};
  return words[static_cast<std::size_t>(cause)];
}

std::string message_of(const Defect& defect, const interpreter::Sites& sites) {
  constexpr std::array does{"reads", "writes", "atomically changes"};
  constexpr std::array did{"read", "wrote", "changed atomically"};
  const auto name = [](const interpreter::Actor& actor) {
    return fmt::format("invocation {} of workgroup {}", actor.invocation, actor.workgroup);
  };
  const SourcePlace other = source_place(sites[defect.other]);
  const bool is_near = other.file == sites[defect.site].file && other.line != 0;
  return fmt::format(
      fmt::runtime(wording_of(defect).pattern), fmt::arg("actor", name(defect.actor)),
      fmt::arg("earlier", name(defect.earlier)),
      fmt::arg("earlier_invocation", defect.earlier.invocation),
      fmt::arg("workgroup", defect.actor.workgroup),
      fmt::arg("does", does[static_cast<std::size_t>(defect.actor.access)]),
      fmt::arg("did", did[static_cast<std::size_t>(defect.earlier.access)]),
      fmt::arg("object", plain_text(defect.object)), fmt::arg("index", defect.index),
      fmt::arg("length", defect.length), fmt::arg("cause", words_for(defect.cause)),
      fmt::arg("other", is_near ? fmt::format("line {}", other.line) : other.label()));
}

bool is_of_value(const Defect& defect) {
  return defect.kind >= Defect::Kind::undefined_index &&
         defect.kind <= Defect::Kind::undefined_output;
}

}  // namespace

SourcePlace source_place(const interpreter::Place& place) {
  constexpr std::size_t context = 3;
  constexpr std::size_t longest_line = 240;
  SourcePlace shown{plain_text(place.file), place.line, place.instruction};
  if (!place.listing || !place.listing->contains(place.line)) return shown;
  shown.excerpt_line = place.line;
  while (shown.excerpt_line + context > place.line &&
         place.listing->contains(shown.excerpt_line - 1))
    --shown.excerpt_line;
  for (std::size_t line = shown.excerpt_line;
       line <= place.line + context && place.listing->contains(line); ++line)
    shown.excerpt.push_back(plain_text(place.listing->at(line).substr(0, longest_line)));
  return shown;
}

std::vector<LineFinding> findings_of(const interpreter::Interpretation& run) {
  const auto& defects = run.seen().defects.all();
  const interpreter::Sites& sites = run.sites();
  std::set<interpreter::Site> racing;
  std::set<interpreter::Site> used_strays;
  for (const auto& [key, defect] : defects) {
    if (defect.kind <= Defect::Kind::workgroup_race) racing.insert({defect.site, defect.other});
    if (is_of_value(defect) && defect.cause == Cause::outside) used_strays.insert(defect.other);
  }

  std::vector<LineFinding> findings;
  for (const auto& [key, defect] : defects) {
    const bool follows_race = defect.cause == Cause::unset && racing.contains(defect.other);
    if (is_of_value(defect) && (follows_race || defect.cause == Cause::outside)) continue;
    // A shader may read outside an image or a robust buffer, for as long as it drops the value.
    const bool is_fault = defect.is_fault() || (defect.kind == Defect::Kind::read_outside &&
                                                used_strays.contains(defect.site));
    LineFinding& finding = findings.emplace_back(LineFinding{
        std::string(wording_of(defect).kind), is_fault ? Severity::fault : Severity::note,
        source_place(sites[defect.site]), message_of(defect, sites)});
    if (defect.other != 0) finding.other = source_place(sites[defect.other]);
  }
  return findings;
}

}  // namespace vkdrift
