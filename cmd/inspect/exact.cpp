#include "cmd/inspect/exact.hpp"
#include <fmt/core.h>
#include "cmd/inspect/defects.hpp"
#include "cmd/judge/element.hpp"

namespace vkdrift {

namespace {

/// Compilers may assume that there is no NaN or infinity, though all pass on an infinity that they
/// are given. One that rounding made stays wrong.
bool is_free(const interpreter::Interpretation& run, const interpreter::Element& element,
             DType stored) {
  if (std::isfinite(element.exact))
    return std::isfinite(element.rounded) && std::isinf(allowed_error(run, element, stored));
  return element.store &&
         (std::isnan(element.exact) || element.marks.event != interpreter::Event::none ||
          std::isinf(allowed_error(run, element, stored)));
}

class ExactReference final : public Reference {
 public:
  ExactReference(const interpreter::Interpretation& run, ViewId view, DType stored)
      : run_(run), elements_(run.elements(view)), stored_(stored) {}

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i) {
      const interpreter::Element element = elements_[first + i];
      // No value is right for an element that nothing has set, not even its poison.
      const bool is_unset = element.marks.unknown != 0 && !element.store;
      block[i] = {is_unset ? NAN : element.exact, allowed_error(run_, element, stored_)};
    }
  }

  [[nodiscard]] std::vector<Alternative> alternatives(std::size_t index) const override {
    const interpreter::Element element = elements_[index];
    if (!is_free(run_, element, stored_)) return {};
    return {{{0, HUGE_VAL}}, {{NAN}}, {{HUGE_VAL}}, {{-HUGE_VAL}}};
  }

 private:
  const interpreter::Interpretation& run_;
  interpreter::Elements elements_;
  DType stored_;
};

class EditReference final : public Reference {
 public:
  EditReference(std::unique_ptr<Reference> original, std::unique_ptr<Reference> edit)
      : original_(std::move(original)), edit_(std::move(edit)) {}

  void read(std::size_t first, std::span<Expectation> block) const override {
    constexpr double most_growth = 16;
    std::vector<Expectation> own(block.size());
    original_->read(first, block);
    edit_->read(first, own);
    for (std::size_t i = 0; i < block.size(); ++i) {
      Expectation& want = block[i];
      want.bound += std::fmin(own[i].bound, (most_growth - 1) * want.bound);
    }
  }

  [[nodiscard]] std::vector<Alternative> alternatives(std::size_t index) const override {
    return original_->alternatives(index);
  }

 private:
  std::unique_ptr<Reference> original_;
  std::unique_ptr<Reference> edit_;
};

}  // namespace

double allowed_error(const interpreter::Interpretation& run, const interpreter::Element& element,
                     DType stored) {
  const interpreter::Observations& seen = run.seen();
  if (seen.has_unstable_store || element.marks.is_unstable) return HUGE_VAL;
  const bool is_stored =
      element.store && (run.sites()[element.store->site].is_own || !run.has_own());
  if (!is_stored && seen.has_unstable_branch) return HUGE_VAL;
  if (!element.store) return 0;
  if (!std::isfinite(element.exact)) return 0;
  if (element.marks.unknown != 0 || std::isnan(element.reach)) return HUGE_VAL;
  if (!is_float(stored)) return element.reach;
  return element.reach + ulp_of(element.exact, stored) * (element.reach > 0 ? 1 : 0.5);
}

std::size_t count_unstable(const interpreter::Interpretation& run) {
  std::size_t count = 0;
  for (ViewId id = 0; id < run.plan().views.size(); ++id) {
    const View& view = run.plan().views[id];
    const interpreter::Elements elements = run.elements(id);
    for (std::size_t i = 0; view.role == Role::output && i < elements.size(); ++i) {
      const interpreter::Element element = elements[i];
      count += is_free(run, element, view.type.dtype) && element.marks.unknown == 0 ? 1 : 0;
    }
  }
  return count;
}

std::optional<LineFinding> note_on_nan(const interpreter::Interpretation& run) {
  for (ViewId id = 0; id < run.plan().views.size(); ++id) {
    const View& view = run.plan().views[id];
    const interpreter::Elements elements = run.elements(id);
    for (std::size_t i = 0; view.role == Role::output && i < elements.size(); ++i) {
      const interpreter::Element element = elements[i];
      if (std::isfinite(element.exact) || element.marks.event < interpreter::Event::nan) continue;
      const bool is_nan = element.marks.event == interpreter::Event::nan;
      return LineFinding{
          is_nan ? "nan" : "overflow", Severity::note,
          source_place(run.sites()[element.marks.event_site]),
          fmt::format("{} is made here even without rounding, and reaches element {} of '{}'",
                      is_nan ? "a NaN" : "an infinity", i, view.name)};
    }
  }
  return std::nullopt;
}

std::unique_ptr<Reference> exact_reference(const interpreter::Interpretation& run,
                                           const std::string& output, DType stored) {
  return std::make_unique<ExactReference>(run, run.plan().output(output), stored);
}

std::unique_ptr<Reference> reference_for_edit(const interpreter::Interpretation& original,
                                              const interpreter::Interpretation& edit,
                                              const std::string& output, DType stored) {
  if (&original == &edit) return exact_reference(original, output, stored);
  return std::make_unique<EditReference>(exact_reference(original, output, stored),
                                         exact_reference(edit, output, stored));
}

}  // namespace vkdrift
