#include "kernels/interpreter/instructions/families.hpp"

// The operations among a subgroup's lanes.

namespace vkdrift::interpreter {
namespace {

using Lanes = std::array<Value, largest_subgroup>;

/// Results wait in `values`, since their slot may be an operand's.
void deliver(Subgroup& lanes, const Step& step, const Lanes& values) {
  const bool is_unstable = lanes.unstable.any();
  for (const std::size_t lane : lanes.active()) {
    Value& result = lanes[step.result][lane] = values[lane];
    result.marks.subgroup_site = step.site;
    result.marks.is_unstable = result.marks.is_unstable || is_unstable;
  }
}

Value from_inactive_lane(const Step& step) {
  Value value;
  value.marks.undefine(Cause::inactive_lane, step.site);
  return value;
}

/// The second operand is the lane to read.
void run_shuffle(Subgroup& lanes, const Step& step) {
  thread_local Lanes values;
  for (const std::size_t lane : lanes.active()) {
    const Value& source = lanes[step.operands[1]][lane];
    values[lane] = lanes.is_active(source.bits) ? lanes[step.operands[0]][source.bits]
                                                : from_inactive_lane(step);
    Marks marks = marks_from(step.site, source);
    marks.event = Event::none;
    values[lane].marks.add(marks);
  }
  deliver(lanes, step, values);
}

void run_first_lane(Subgroup& lanes, const Step& step) {
  for (const std::size_t lane : lanes.active()) lanes[step.result][lane] = {lanes.active()[0]};
}

/// given[0] has the spv::GroupOperation, with the cluster's size above it, and the second operand
/// is the identity.
void run_fold(Subgroup& lanes, const Step& step) {
  thread_local Lanes values;
  const std::uint64_t operation = step.given[0] & UINT8_MAX;
  const std::uint64_t cluster = step.given[0] >> 8U;
  const Value* const operands = lanes[step.operands[0]];
  for (std::span rest = lanes.active(); !rest.empty();) {
    std::size_t count = 1;
    Value total = operands[rest[0]];
    values[rest[0]] =
        operation == spv::GroupOperationExclusiveScan ? lanes[step.operands[1]][rest[0]] : total;
    for (; count < rest.size() && rest[count] / cluster == rest[0] / cluster; ++count) {
      const Value before = std::exchange(total, step.apply(step, total, operands[rest[count]], {}));
      values[rest[count]] = operation == spv::GroupOperationExclusiveScan ? before : total;
    }
    if (cluster > lanes.size()) total = from_inactive_lane(step);
    if (operation == spv::GroupOperationReduce || operation == spv::GroupOperationClusteredReduce) {
      for (const std::size_t lane : rest.first(count)) values[lane] = total;
    }
    rest = rest.subspan(count);
  }
  deliver(lanes, step, values);
}

/// A fold, and the bits of its identity for a type.
struct Fold {
  const Operation* operation;
  std::uint64_t identity;
};

std::optional<Fold> fold_of(spv::Op op, Scalar scalar) {
  using enum spv::Op;
  const std::uint64_t ones = mask_of(scalar.width);
  const auto real = [&](double value) { return encode(value, scalar.form); };
  const std::map<spv::Op, Fold> folds{
      {OpGroupNonUniformIAdd, {operation_for(OpIAdd), 0}},
      {OpGroupNonUniformFAdd, {operation_for(OpFAdd), 0}},
      {OpGroupNonUniformIMul, {operation_for(OpIMul), 1}},
      {OpGroupNonUniformFMul, {operation_for(OpFMul), real(1)}},
      {OpGroupNonUniformSMin, {operation_for(GLSLstd450SMin), ones / 2}},
      {OpGroupNonUniformUMin, {operation_for(GLSLstd450UMin), ones}},
      {OpGroupNonUniformFMin, {operation_for(GLSLstd450NMin), real(HUGE_VAL)}},
      {OpGroupNonUniformSMax, {operation_for(GLSLstd450SMax), ones / 2 + 1}},
      {OpGroupNonUniformUMax, {operation_for(GLSLstd450UMax), 0}},
      {OpGroupNonUniformFMax, {operation_for(GLSLstd450NMax), real(-HUGE_VAL)}},
      {OpGroupNonUniformBitwiseAnd, {operation_for(OpBitwiseAnd), ones}},
      {OpGroupNonUniformBitwiseOr, {operation_for(OpBitwiseOr), 0}},
      {OpGroupNonUniformBitwiseXor, {operation_for(OpBitwiseXor), 0}},
      {OpGroupNonUniformLogicalAnd, {operation_for(OpBitwiseAnd), 1}},
      {OpGroupNonUniformLogicalOr, {operation_for(OpBitwiseOr), 0}},
      {OpGroupNonUniformLogicalXor, {operation_for(OpBitwiseXor), 0}}};
  return folds.contains(op) ? std::optional(folds.at(op)) : std::nullopt;
}

class Collective {
 public:
  /// The instructions of the old extensions have no scope.
  explicit Collective(Lowering& code)
      : code_(code),
        first_(code.op() >= spv::OpSubgroupBallotKHR && code.op() != spv::OpGroupNonUniformRotateKHR
                   ? 3
                   : 4) {}

  Terms lower() {
    using enum spv::Op;
    switch (code_.op()) {
      case OpGroupNonUniformElect:
        return {code_.apply(OpIEqual, boolean, lane(), first_lane())};
      case OpGroupNonUniformAll:
      case OpSubgroupAllKHR:
        return {fold(OpGroupNonUniformLogicalAnd, code_.term(first_))};
      case OpGroupNonUniformAny:
      case OpSubgroupAnyKHR:
        return {fold(OpGroupNonUniformLogicalOr, code_.term(first_))};
      case OpGroupNonUniformAllEqual:
      case OpSubgroupAllEqualKHR:
        return {all_equal()};
      case OpGroupNonUniformBallot:
      case OpSubgroupBallotKHR:
        return ballot();
      case OpGroupNonUniformInverseBallot:
        return {bit_of_ballot(lane())};
      case OpGroupNonUniformBallotBitExtract:
        return {bit_of_ballot(code_.apply(OpUConvert, uint32, code_.term(5)))};
      case OpGroupNonUniformBallotBitCount:
        return {ballot_count()};
      case OpGroupNonUniformBallotFindLSB:
      case OpGroupNonUniformBallotFindMSB:
        return {ballot_end(code_.op() == OpGroupNonUniformBallotFindLSB)};
      default:
        return fold_of(code_.op(), uint32) ? arithmetic() : shuffled(source_lane());
    }
  }

 private:
  Term lane() { return built_in(code_, spv::BuiltInSubgroupLocalInvocationId); }
  Term first_lane() { return code_.compute({.run = run_first_lane}, uint32); }
  Term with(spv::Op op, Term term, std::uint64_t number) {
    return code_.apply(op, term, code_.constant(number));
  }

  Term fold(spv::Op op, Term term, std::uint64_t operation = spv::GroupOperationReduce,
            std::uint64_t cluster = 0) {
    const std::optional<Fold> found = fold_of(op, term.scalar);
    if (!found || operation > spv::GroupOperationClusteredReduce)
      throw UnknownInstruction(code_.op());
    const std::uint64_t size =
        cluster != 0 ? std::min(cluster, 2 * largest_subgroup) : code_.setting.subgroup_size;
    return code_.compute({.run = run_fold,
                          .apply = found->operation->apply,
                          .given = {size << 8U | operation},
                          .is_unordered = true},
                         term.scalar, term, code_.constant(found->identity));
  }

  Terms arithmetic() {
    const std::uint64_t cluster = code_.statement().size() > 6 ? code_.number(6) : 0;
    return transformed(code_.terms(5),
                       [&](Term term) { return fold(code_.op(), term, code_.word(4), cluster); });
  }

  /// Within the cluster of `size` lanes that it is in.
  Term within(std::uint64_t size, Term place) {
    const Term start = with(spv::OpBitwiseAnd, lane(), ~(size - 1) & UINT32_MAX);
    return code_.apply(spv::OpBitwiseOr, start, with(spv::OpBitwiseAnd, place, size - 1));
  }

  Term source_lane() {
    using enum spv::Op;
    if (is_one_of(code_.op(), {OpGroupNonUniformBroadcastFirst, OpSubgroupFirstInvocationKHR}))
      return first_lane();
    const Term given = code_.apply(OpUConvert, uint32, code_.term(first_ + 1));
    switch (code_.op()) {
      case OpGroupNonUniformShuffleXor:
        return code_.apply(OpBitwiseXor, lane(), given);
      case OpGroupNonUniformShuffleUp:
        return code_.apply(OpISub, lane(), given);
      case OpGroupNonUniformShuffleDown:
        return code_.apply(OpIAdd, lane(), given);
      case OpGroupNonUniformQuadBroadcast:
        return within(4, given);
      case OpGroupNonUniformQuadSwap:
        return code_.apply(OpBitwiseXor, lane(), with(OpIAdd, given, 1));
      case OpGroupNonUniformRotateKHR:
        return within(code_.statement().size() > 6 ? code_.number(6) : code_.setting.subgroup_size,
                      code_.apply(OpIAdd, lane(), given));
      default:
        return given;
    }
  }

  Terms shuffled(Term source) {
    return transformed(code_.terms(first_), [&](Term term) {
      return code_.compute({.run = run_shuffle}, {term.scalar.width}, term, source).as(term.scalar);
    });
  }

  Term all_equal() {
    const Terms own = code_.terms(first_);
    const Terms first = shuffled(first_lane());
    Term same = code_.constant(1, boolean);
    for (std::size_t i = 0; i < own.size(); ++i) {
      const spv::Op equal = own[i].scalar.form == Form::plain ? spv::OpIEqual : spv::OpFOrdEqual;
      same = code_.apply(spv::OpLogicalAnd, same, code_.apply(equal, boolean, own[i], first[i]));
    }
    return fold(spv::OpGroupNonUniformLogicalAnd, same);
  }

  Terms ballot() {
    Terms words;
    for (std::size_t i = 0; i < 4; ++i) {
      const Term own = code_.select(
          code_.term(first_), built_in(code_, spv::BuiltInSubgroupEqMask, i), code_.constant(0));
      words.push_back(fold(spv::OpGroupNonUniformBitwiseOr, own));
    }
    return words;
  }

  Term bit_of_ballot(Term index) {
    const Terms words = code_.terms(4);
    const Term place = with(spv::OpShiftRightLogical, index, 5);
    Term word = words.at(0);
    for (std::size_t i = 1; i < words.size(); ++i)
      word = code_.select(code_.apply(spv::OpIEqual, boolean, place, code_.constant(i)), words[i],
                          word);
    const Term moved =
        code_.apply(spv::OpShiftRightLogical, word, with(spv::OpBitwiseAnd, index, 31));
    return code_.apply(spv::OpUConvert, boolean, moved);
  }

  /// Bits past the subgroup's size do not count.
  Term within_subgroup(std::size_t at, std::size_t word) {
    const std::size_t lanes =
        std::clamp(code_.setting.subgroup_size, 32 * word, 32 * word + 32) - 32 * word;
    return with(spv::OpBitwiseAnd, code_.terms(at).at(word), (std::uint64_t{1} << lanes) - 1);
  }

  Term ballot_count() {
    const auto mask = code_.word(4) == spv::GroupOperationInclusiveScan
                          ? spv::BuiltInSubgroupLeMask
                          : spv::BuiltInSubgroupLtMask;
    Term count = code_.constant(0);
    for (std::size_t i = 0; i < 4; ++i) {
      Term word = within_subgroup(5, i);
      if (code_.word(4) != spv::GroupOperationReduce)
        word = code_.apply(spv::OpBitwiseAnd, word, built_in(code_, mask, i));
      count = code_.apply(spv::OpIAdd, count, code_.apply(spv::OpBitCount, word));
    }
    return count;
  }

  Term ballot_end(bool is_lowest) {
    Value none;
    none.marks.undefine(Cause::domain, code_.site());
    Term found = code_.constant(none, uint32);
    for (std::size_t i = 0; i < 4; ++i) {
      const std::size_t place = is_lowest ? 3 - i : i;
      const Term word = within_subgroup(4, place);
      const Term bit =
          with(spv::OpIAdd, code_.apply(is_lowest ? GLSLstd450FindILsb : GLSLstd450FindUMsb, word),
               32 * place);
      found =
          code_.select(code_.apply(spv::OpINotEqual, boolean, word, code_.constant(0)), bit, found);
    }
    return found;
  }

  Lowering& code_;
  std::size_t first_;  ///< the place of the first operand
};

}  // namespace

bool lower_subgroup(Lowering& code) {
  using enum spv::Op;
  const spv::Op op = code.op();
  if (!(op >= OpGroupNonUniformElect && op <= OpGroupNonUniformQuadSwap) &&
      !is_one_of(op, {OpSubgroupBallotKHR, OpSubgroupFirstInvocationKHR, OpSubgroupAllKHR,
                      OpSubgroupAnyKHR, OpSubgroupAllEqualKHR, OpGroupNonUniformRotateKHR,
                      OpSubgroupReadInvocationKHR}))
    return false;
  code.define(Collective(code).lower());
  code.use_subgroups();
  return true;
}

}  // namespace vkdrift::interpreter
