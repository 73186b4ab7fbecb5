#pragma once

#include "cmd/engine/checks.hpp"
#include "cmd/inspect/blame.hpp"

namespace vkdrift {

/// How much of a user's shader is interpreted beside a device's run.
enum class Inspection : std::uint8_t { off, sample, all };

inline constexpr std::array<std::string_view, 3> inspection_names{"off", "sample", "all"};

/// The first is the commonest, and stands for all where no instruction depends on it.
inline constexpr std::array<std::size_t, 6> all_subgroup_sizes{32, 4, 8, 16, 64, 128};

/// Gathers what the interpreter finds in one row, at one subgroup size after another.
class Inspector {
 public:
  explicit Inspector(Interpreter& interpreter) : interpreter_(interpreter) {}

  /// Runs a Plan. Null where the interpreter cannot start, and the row then gets the reason.
  std::unique_ptr<interpreter::Interpretation> interpret(const Plan& plan,
                                                         const NamedTensors& inputs,
                                                         const interpreter::Options& options,
                                                         Execution* device = nullptr);

  /// By the checks alone.
  void examine(const interpreter::Interpretation& run);
  /// And by its outputs. `checked` is of the device's outputs, or else of the interpreter's.
  void examine(const interpreter::Interpretation& run, const Workload& workload,
               const Checked& checked);

  /// After a row has failed on a device, finds out whether its subgroup size is why.
  void try_other_sizes(const interpreter::Interpretation& run, const Workload& workload,
                       const Checked& checked);

  /// Sets the row's `line_findings` and `inspected`, and adds to its `findings`.
  void report(Row& row, bool device_cuts_loops);

  [[nodiscard]] Interpreter& interpreter() const { return interpreter_; }
  [[nodiscard]] const std::string& obstacle() const { return inspected_.uninterpreted; }

 private:
  struct Seen {
    LineFinding finding;
    std::vector<std::size_t> sizes;
  };

  void add(LineFinding finding, std::size_t size);
  void blame_outputs(const interpreter::Interpretation& run, const Workload& workload,
                     const Checked& checked);

  Interpreter& interpreter_;
  Inspected inspected_;
  std::vector<Seen> seen_;
  std::vector<std::size_t> sizes_;
  std::vector<std::size_t> wrong_sizes_;
  std::vector<std::size_t> right_sizes_;
  std::optional<SourcePlace> subgroup_place_;
  bool has_faults_ = false;  ///< at the last size
  bool is_exact_ = false;
  Blame blame_;
  std::optional<Finding> long_loop_;
};

/// Whether another subgroup size could change what a Plan does.
bool depends_on_subgroup_size(const interpreter::Interpretation& run);
/// Cooperative matrices need full subgroups.
bool has_legal_subgroups(const interpreter::Interpretation& run);

}  // namespace vkdrift
