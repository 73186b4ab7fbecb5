#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/interpreter/observations.hpp"
#include "kernels/interpreter/sites.hpp"
#include "kernels/shader/instructions.hpp"

namespace vkdrift::interpreter {

using Id = std::uint32_t;

/// Throws Uninterpretable. A validator that is older than a module lets anything through.
[[noreturn]] void refuse_malformed();

/// An instruction, and where it came from.
struct Statement {
  Instruction words;
  std::size_t number = 0;
  Id file = 0;
  std::size_t line = 0;

  [[nodiscard]] spv::Op op() const { return opcode_of(words); }
  [[nodiscard]] std::size_t size() const { return words.size(); }
  std::uint32_t operator[](std::size_t index) const {
    if (index >= words.size()) refuse_malformed();
    return words[index];
  }
};

struct Parameter {
  Id type;
  Id id;
};

struct Function {
  std::vector<Parameter> parameters;
  std::map<Id, std::vector<Statement>> blocks;
  /// Each construct's blocks come before its merge block, and a loop's body before its continue
  /// target.
  std::vector<Id> structured_order;
};

/// The blocks that a terminator may go to. A switch's literals take `literal_words` each.
std::vector<Id> targets_of(const Statement& terminator, std::size_t literal_words);

/// An index of a module's instructions. The module must outlive it.
class Module {
 public:
  static constexpr std::uint32_t whole = UINT32_MAX;

  Module(const Spirv& spirv, const std::string& entry_point);

  [[nodiscard]] const Statement& global(Id id) const;
  [[nodiscard]] const Function& function(Id id) const;
  [[nodiscard]] Id entry_point() const { return entry_point_; }

  /// Its first operand, or 0 for one that has none.
  [[nodiscard]] std::optional<std::uint32_t> decoration(Id id, spv::Decoration which,
                                                        std::uint32_t member = whole) const;
  /// An OpName, an OpString, or the name of a set of extended instructions; or nothing.
  [[nodiscard]] std::string text(Id id) const;
  [[nodiscard]] std::shared_ptr<const Listing> listing(Id file) const;
  [[nodiscard]] bool rounds_toward_zero(std::size_t width) const {
    return contains(toward_zero_, width);
  }

 private:
  void read_annotation(const Statement& statement, const std::string& entry_point);
  /// False for an instruction that is more than debug information.
  bool read_debug(const Statement& statement);
  void read_code(const Statement& statement);
  void order_blocks(Function& function, Id entry) const;

  std::map<Id, Statement> globals_;
  std::map<Id, Function> functions_;
  std::map<std::array<std::uint32_t, 3>, std::uint32_t> decorations_;
  std::map<Id, std::string> texts_;
  std::map<Id, std::string> sources_;  ///< by the file's OpString
  mutable std::map<Id, std::shared_ptr<const Listing>> listings_;
  std::map<Id, Id> debug_files_;
  std::map<Id, Id> value_types_;
  std::vector<std::size_t> toward_zero_;
  Id entry_point_ = 0;

  // While reading.
  Id file_ = 0;
  std::size_t line_ = 0;
  Id last_source_ = 0;
  Id first_block_ = 0;
  Function* function_ = nullptr;
  std::vector<Statement>* block_ = nullptr;
};

}  // namespace vkdrift::interpreter
