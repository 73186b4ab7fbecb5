#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace vkdrift {

constexpr double deviations_in_bound = 6;

/// The right value of one output element, and how far from it a careful kernel may land.
struct Expectation {
  double value = 0;
  double bound = 0;
  /// The further error that flushing f32 subnormals along the way can explain.
  double flush_slack = 0;
  /// Of the roundings that are independent. The bound holds `deviations_in_bound` of it.
  double deviation = 0;
  /// The error of a plain running sum. A result within the bound of that one is right too.
  double running_error = 0;
  /// What losing a sixteenth of its terms does to it, where that is less than a sixteenth of it.
  double lost_terms_error = 0;
};

/// A second right answer for an element.
struct Alternative {
  Expectation expectation;
  bool flushes_input = false;
};

/// An op's output in f64, read a block at a time so that it need not exist whole.
/// Several threads may read at once.
class Reference {
 public:
  virtual ~Reference() = default;

  virtual void read(std::size_t first, std::span<Expectation> block) const = 0;

  /// Asked only about elements that miss their expectation, so it may be slow.
  [[nodiscard]] virtual std::vector<Alternative> alternatives(std::size_t /*index*/) const {
    return {};
  }
};

/// A reference that has `expect(index)` give each element.
template <typename Expect>
std::unique_ptr<Reference> reference_by_element(Expect expect) {
  struct ByElement : Reference {
    explicit ByElement(Expect given) : at(std::move(given)) {}
    void read(std::size_t first, std::span<Expectation> block) const override {
      for (std::size_t i = 0; i < block.size(); ++i) block[i] = at(first + i);
    }
    Expect at;
  };
  return std::make_unique<ByElement>(std::move(expect));
}

}  // namespace vkdrift
