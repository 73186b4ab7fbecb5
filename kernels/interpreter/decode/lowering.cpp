#include "kernels/interpreter/decode/lowering.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "kernels/interpreter/instructions/families.hpp"

namespace vkdrift::interpreter {
namespace {

void run_copy(Subgroup& lanes, const Step& step) {
  Value* const to = lanes[step.result];
  const Value* const from = lanes[step.operands[0]];
  for (const std::size_t lane : lanes.active()) to[lane] = from[lane];
}

[[noreturn]] void refuse_size() {
  throw Uninterpretable(fmt::format(
      "it has more than {} scalar instructions once its calls are inlined", most_steps));
}

void lay_out_shared_memory(Program& program) {
  std::size_t bytes = 0;
  for (Region& region : program.regions) {
    if (region.buffer != nullptr) continue;
    if ((bytes += region.size) > most_shared_bytes)
      throw Uninterpretable(
          fmt::format("it has more than {} KiB of shared memory", most_shared_bytes >> 10U));
    region.first_cell = program.shared_cells;
    program.shared_cells += ceil_div(region.size, region.granule);
  }
}

}  // namespace

const Operation* operation_for(spv::Op op) {
  if (op == spv::OpSelect) return &selection;
  return integer_operation(op) != nullptr ? integer_operation(op) : float_operation(op);
}

const Operation* operation_for(GLSLstd450 function) {
  if (integer_operation(function) != nullptr) return integer_operation(function);
  return float_operation(function) != nullptr ? float_operation(function)
                                              : function_operation(function);
}

Lowering::Lowering(const Module& source, const Setting& given, Sites& sites)
    : module(source), setting(given), program(given.program), sites_(sites) {
  plain_constants_[0] = 0;
  constants_[0] = {};
}

void Lowering::enter(const Statement& statement) {
  if (++effort_ > most_steps) refuse_size();
  statement_ = statement;
  site_.reset();
}

void Lowering::lower(const Statement& statement) {
  enter(statement);
  for (const auto family :
       {lower_memory, lower_constant, lower_composite, lower_integer, lower_algebra, lower_function,
        lower_synchronisation, lower_subgroup, lower_image, lower_matrix, lower_matrix_function,
        lower_tensor_addressing}) {
    if (family(*this)) return;
  }
  const Operation* operation = operation_for(op());
  if (operation == nullptr) throw UnknownInstruction(op());
  define_elementwise(*operation, 3);
}

Site Lowering::site() {
  if (site_) return *site_;
  Place place{.file = setting.file, .instruction = statement_.number, .is_own = program.is_own};
  if (statement_.line != 0) {
    const std::string name = module.text(statement_.file);
    place = {std::filesystem::path(program.is_own ? name : "shaders/" + name).lexically_normal(),
             statement_.line, 0, program.is_own, module.listing(statement_.file)};
  }
  return site_.emplace(sites_.add(place));
}

const Operand& Lowering::operand_of(Id id) {
  if (!operands_.contains(id)) {
    const Nesting nesting(depth_, 4 * deepest_nesting);
    const Statement user = statement_;
    const bool was_in_prologue = std::exchange(is_in_prologue_, true);
    Statement global = module.global(id);
    // Declarations have no lines of their own that can be trusted.
    std::tie(global.number, global.file, global.line) = std::tie(user.number, user.file, user.line);
    lower(global);
    is_in_prologue_ = was_in_prologue;
    enter(user);
  }
  return operands_.at(id);
}

Terms Lowering::terms_of(Id id) {
  const Operand& found = operand_of(id);
  if ((effort_ += found.terms.size() / 16) > most_steps) refuse_size();
  if (!found.pointer) return found.terms;
  if (found.pointer->first != 0) throw Uninterpretable("a pointer to a local variable is a value");
  return {indexed(*this, found.pointer->address, constant(found.pointer->offset, uint64), 1, 0)};
}

Pointer Lowering::pointer(std::size_t at) {
  const Operand& found = operand(at);
  if (found.pointer) return *found.pointer;
  const bool is_physical = module.global(found.type)[2] == spv::StorageClassPhysicalStorageBuffer;
  return {.pointee = type(found.type).member(0),
          .address = found.terms.at(0),
          .regions = {.have_addresses = is_physical}};
}

std::uint64_t Lowering::number_of(Id id) {
  const std::optional<std::uint64_t> bits = known(terms_of(id).at(0));
  if (!bits) throw Uninterpretable("a size, a scope or a layout is not a defined constant");
  return *bits;
}

void Lowering::define(Terms terms, Regions regions) {
  const std::vector<Scalar> scalars = scalars_of(word(1));
  if (terms.size() != scalars.size()) refuse_malformed();
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i].scalar = scalars[i];
  operands_[word(2)] = {word(1), std::move(terms), {}, regions};
}

void Lowering::define_elementwise(const Operation& operation, std::size_t first) {
  std::array<Terms, 3> operands{Terms(1), Terms(1), Terms(1)};
  for (std::size_t at = first; at < statement_.size(); ++at) operands.at(at - first) = terms(at);
  Terms results;
  for (const Scalar scalar : scalars_of(word(1))) {
    const auto own = [&](const Terms& all) { return all.at(all.size() == 1 ? 0 : results.size()); };
    results.push_back(
        apply(operation, scalar, own(operands[0]), own(operands[1]), own(operands[2])));
  }
  define(std::move(results));
}

Term Lowering::constant(const Value& value, Scalar scalar) {
  if (value.is_plain() && plain_constants_.contains(value.bits))
    return {plain_constants_[value.bits], scalar};
  const Slot slot = new_slots(1);
  if (value.is_plain()) plain_constants_[value.bits] = slot;
  constants_[slot] = value;
  program.constants.emplace_back(slot, value);
  return {slot, scalar};
}

Term Lowering::real(double value, Scalar scalar) {
  return constant(encode(value, scalar.form), scalar);
}

std::optional<std::uint64_t> Lowering::known(Term term) const {
  const auto found = constants_.find(term.slot);
  if (found == constants_.end() || found->second.may_differ() || found->second.marks.unknown != 0)
    return std::nullopt;
  return found->second.bits;
}

Slot Lowering::new_slots(std::size_t count) {
  if (count > most_steps || program.slots > most_steps) refuse_size();
  pinned_.resize(program.slots + count);
  return std::exchange(program.slots, program.slots + count);
}

Terms Lowering::new_terms(const std::vector<Scalar>& scalars) {
  Slot slot = new_slots(scalars.size());
  return transformed(scalars, [&](Scalar scalar) { return Term{slot++, scalar}; });
}

void Lowering::pin(Slot first, std::size_t count) {
  if (count > 0 && !pinned_[first]) std::fill_n(pinned_.begin() + first, count, true);
}

Step& Lowering::add(Step step) {
  if (++effort_ > most_steps) refuse_size();
  step.site = site();
  return (is_in_prologue_ ? prologue_ : program.steps).emplace_back(step);
}

void Lowering::copy(Slot to, Slot from) {
  add({.run = run_copy, .result = to, .operands = {from}, .role = Step::Role::copy});
}

Term Lowering::compute(Step step, Scalar to, Term a, Term b, Term c) {
  step.result = new_slots(1);
  step.operands = {a.slot, b.slot, c.slot};
  step.to = to;
  step.from = a.scalar;
  if (to.form != Form::plain) {
    program.float_sites.insert(site());
    step.perturbation = setting.perturbed.at(site());
  }
  return {add(step).result, to};
}

Term Lowering::apply(const Operation& operation, Scalar to, Term a, Term b, Term c,
                     std::array<std::uint64_t, 2> given) {
  const Id id = statement_.size() > 2 ? word(2) : 0;
  Step step{
      .run = operation.run, .apply = operation.apply, .given = given, .to = to, .from = a.scalar};
  if (to.form != Form::plain) {
    const auto mode = module.decoration(id, spv::DecorationFPRoundingMode);
    step.rounds_toward_zero =
        mode ? *mode == spv::FPRoundingModeRTZ : module.rounds_toward_zero(to.width);
    step.is_precise = module.decoration(id, spv::DecorationNoContraction).has_value();
    step.is_relaxed = module.decoration(id, spv::DecorationRelaxedPrecision).has_value();
  }
  if (!known(a) || !known(b) || !known(c) || to.form != Form::plain)
    return compute(step, to, a, b, c);
  step.site = site();
  return constant(step.apply(step, constants_[a.slot], constants_[b.slot], constants_[c.slot]), to);
}

Term Lowering::apply(spv::Op op, Scalar to, Term a, Term b, Term c) {
  return apply(*operation_for(op), to, a, b, c);
}

Term Lowering::apply(GLSLstd450 function, Term a, Term b, Term c) {
  return apply(*operation_for(function), a.scalar, a, b, c);
}

Program Lowering::finish() {
  program.steps.insert(program.steps.begin(), prologue_.begin(), prologue_.end());
  simplify(program, pinned_);
  lay_out_shared_memory(program);
  // Where no instruction can tell, the width that runs fastest.
  constexpr std::size_t convenient = 64;
  program.lanes = program.subgroup_site
                      ? setting.subgroup_size
                      : std::min(convenient, std::bit_ceil(program.invocations()));
  if (program.slots * round_up(program.invocations(), program.lanes) * sizeof(Value) >
      most_register_bytes)
    throw Uninterpretable(fmt::format("the variables of a workgroup would take more than {} MiB",
                                      most_register_bytes >> 20U));
  return std::move(program);
}

Program decode(const Spirv& spirv, const Setting& setting, Sites& sites) {
  const auto& size = setting.program.workgroup_size;
  if (std::ranges::max(size) > most_invocations ||
      setting.program.invocations() - 1 >= most_invocations)
    throw Uninterpretable(
        fmt::format("a workgroup has more than {} invocations", most_invocations));
  try {
    const Module module(spirv, setting.entry_point);
    Lowering code(module, setting, sites);
    lower_entry_point(code);
    return code.finish();
  } catch (const std::out_of_range&) {
    refuse_malformed();
  }
}

}  // namespace vkdrift::interpreter
