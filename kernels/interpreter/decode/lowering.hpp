#pragma once

#include <spirv_cross/GLSL.std.450.h>

#include <functional>
#include <unordered_map>

#include "kernels/interpreter/decode/decode.hpp"
#include "kernels/interpreter/decode/types.hpp"
#include "kernels/interpreter/subgroup.hpp"

namespace vkdrift::interpreter {

struct Term {
  Slot slot = 0;
  Scalar scalar;

  [[nodiscard]] Term as(Scalar other) const { return {slot, other}; }
};

using Terms = std::vector<Term>;

struct Pointer {
  Id pointee = 0;
  /// Into memory, the address. Into a local variable, the slots past `first`, or slot 0 for none.
  Term address{0, uint64};
  std::uint64_t offset = 0;  ///< the part of that which is known now
  Slot first = 0;            ///< of a local variable; 0 for memory
  std::size_t extent = 0;    ///< its slots
  std::size_t name = 0;      ///< its place among the Program's arrays
  Regions regions;           ///< that it may point into; none for any
  bool picks_descriptor = false;
  std::size_t matrix_stride = 0;
  bool is_row_major = false;
  std::size_t component_stride = 0;  ///< in a column of a matrix by rows
};

/// What an id stands for.
struct Operand {
  Id type = 0;
  Terms terms;
  std::optional<Pointer> pointer;
  Regions regions;  ///< of an image
};

/// Turns a module into a Program. The instructions' families each add their steps through it.
class Lowering {
 public:
  Lowering(const Module& source, const Setting& given, Sites& sites);
  Program finish();

  /// Makes `statement` the current one, and adds its steps. It is no instruction of control flow.
  void lower(const Statement& statement);
  void enter(const Statement& statement);

  // The current statement. `at` counts its words.
  [[nodiscard]] const Statement& statement() const { return statement_; }
  [[nodiscard]] spv::Op op() const { return statement_.op(); }
  [[nodiscard]] std::uint32_t word(std::size_t at) const { return statement_[at]; }
  const Operand& operand(std::size_t at) { return operand_of(word(at)); }
  Terms terms(std::size_t at) { return terms_of(word(at)); }
  Term term(std::size_t at) { return terms(at).at(0); }
  std::uint64_t number(std::size_t at) { return number_of(word(at)); }
  Pointer pointer(std::size_t at);
  const Type& result_type() { return type(word(1)); }
  Scalar result_scalar() { return scalars_of(word(1)).at(0); }
  /// Gives the statement its result.
  void define(Terms terms, Regions regions = {});
  void define(const Pointer& pointer) { operands_[word(2)] = {word(1), {}, pointer}; }
  /// Each of the result's scalars from those of the operands from `first` on. One that is a single
  /// scalar serves all.
  void define_elementwise(const Operation& operation, std::size_t first);
  Site site();

  const Type& type(Id id);
  std::vector<Scalar> scalars_of(Id id);
  /// How many scalars come before a member.
  std::size_t scalars_before(const Type& composite, std::size_t index);
  const Operand& operand_of(Id id);
  Terms terms_of(Id id);
  void bind(Id id, Operand operand) { operands_[id] = std::move(operand); }
  std::uint64_t number_of(Id id);

  Term constant(const Value& value, Scalar scalar);
  Term constant(std::uint64_t bits, Scalar scalar = uint32) {
    return constant(Value{bits}, scalar);
  }
  Term real(double value, Scalar scalar);
  [[nodiscard]] std::optional<std::uint64_t> known(Term term) const;

  /// The first of `count` consecutive ones.
  Slot new_slots(std::size_t count);
  Terms new_terms(const std::vector<Scalar>& scalars);
  void pin(Slot first, std::size_t count);
  /// With the current line. The reference holds until the next step is added.
  Step& add(Step step);
  void copy(Slot to, Slot from);
  /// A step whose result is a new slot.
  Term compute(Step step, Scalar to, Term a = {}, Term b = {}, Term c = {});
  /// Likewise, or else a constant.
  Term apply(const Operation& operation, Scalar to, Term a, Term b = {}, Term c = {},
             std::array<std::uint64_t, 2> given = {});
  Term apply(spv::Op op, Scalar to, Term a, Term b = {}, Term c = {});
  /// The result has the type of the first operand.
  Term apply(spv::Op op, Term a, Term b = {}, Term c = {}) { return apply(op, a.scalar, a, b, c); }
  Term apply(GLSLstd450 function, Term a, Term b = {}, Term c = {});
  Term select(Term condition, Term a, Term b) {
    return apply(spv::OpSelect, a.scalar, condition, a, b);
  }
  /// Notes that the current line depends on the subgroup size.
  void use_subgroups() { program.subgroup_site = site(); }

  const Module& module;
  const Setting& setting;
  Program program;
  /// By region, the last plain load since a barrier.
  std::map<std::size_t, std::size_t> last_loads;
  /// The region that all explicitly laid out shared blocks alias.
  std::optional<std::size_t> shared_blocks;
  std::size_t labels = 0;
  std::size_t call_depth = 0;

 private:
  Type read_type(const Statement& declaration);
  void measure(Type& composite);
  void append_scalars(Id id, std::vector<Scalar>& scalars);

  Sites& sites_;
  Statement statement_;
  std::optional<Site> site_;
  std::size_t depth_ = 0;
  std::size_t effort_ = 0;
  /// Global variables are set up when they are first used, with steps that come before all others.
  std::vector<Step> prologue_;
  bool is_in_prologue_ = false;
  std::unordered_map<Id, Type> types_;
  std::unordered_map<Id, Operand> operands_;
  std::unordered_map<std::uint64_t, Slot> plain_constants_;
  std::unordered_map<Slot, Value> constants_;
  std::vector<bool> pinned_{false};
};

/// Counts a level of nesting for as long as it lives.
class Nesting {
 public:
  Nesting(std::size_t& depth, std::size_t limit) : depth_(depth) {
    if (++depth > limit) throw Uninterpretable("its types, constants or calls nest too deeply");
  }
  ~Nesting() { --depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  std::size_t& depth_;
};

/// Inlines the entry point and all that it calls.
void lower_entry_point(Lowering& code);

// Control flow within one instruction. It stays the current statement.

/// An argument without a type takes its parameter's.
Terms lower_call(Lowering& code, Id function, Id result_type, std::vector<Operand> arguments);
void lower_if(Lowering& code, Term condition, const std::function<void()>& body);
void lower_loop(Lowering& code, std::size_t turns, const std::function<void(Term turn)>& body);

}  // namespace vkdrift::interpreter
