#include "kernels/interpreter/instructions/accesses.hpp"
#include "kernels/interpreter/instructions/families.hpp"

namespace vkdrift::interpreter {
namespace {

void run_jump(Subgroup& lanes, const Step& step) { lanes.jump(step.given[0]); }
void run_end(Subgroup& lanes, const Step& /*step*/) { lanes.finish_lanes(); }
void run_loop_head(Subgroup& lanes, const Step& step) { lanes.count_iteration(step.given[0]); }
void run_loop_exit(Subgroup& lanes, const Step& step) { lanes.leave_loop(step.given[0]); }

/// What lies behind a branch.
enum class Behind : std::uint8_t { anything, variables, arrays };

template <Behind What>
void run_branch(Subgroup& lanes, const Step& step) {
  const Value* const condition = lanes[step.operands[0]];
  std::size_t taken = 0;
  for (const std::size_t lane : lanes.active()) {
    taken += condition[lane].bits != 0 ? 1 : 0;
    if (condition[lane].is_plain()) continue;
    Value steering = condition[lane];
    if (What != Behind::anything) {
      steering.marks.use_at(step.site);
      if (steering.marks.unknown != 0)
        lanes.workgroup().seen.undefined_choices.try_emplace(steering.marks.origin, step.site);
      steering.marks.set_unknown(0);
      // Which elements the other way would have set is not known.
      if (What == Behind::variables) steering.marks.is_unstable = false;
    }
    lanes.check_steering(Defect::Kind::undefined_branch, step, lane, steering);
  }
  if (taken == 0 || taken == lanes.active().size())
    return lanes.jump(step.given[taken == 0 ? 1 : 0]);
  Mask mask;
  for (const std::size_t lane : lanes.active()) mask[lane] = condition[lane].bits != 0;
  lanes.branch(mask, step.given[0], step.given[1]);
}

Value choose(const Step& step, const Value& value, const Value& condition, const Value&) {
  return chosen_by(condition, value, step.site);
}

bool only_computes(const Step& step) {
  return step.role != Step::Role::effect ||
         is_one_of<Run>(step.run,
                        {run_load, run_local_load, run_local_store, run_loop_head, run_loop_exit});
}

/// An `if` or a `?:`, from its branch on.
struct Selection {
  std::size_t branch = 0;
  std::size_t slots = 0;  ///< that were there before it
};

void place(Lowering& code, std::size_t label) {
  code.add({.given = {label}, .role = Step::Role::label});
}

void jump(Lowering& code, std::size_t label) {
  code.add({.run = run_jump, .given = {label}, .role = Step::Role::jump});
}

void branch(Lowering& code, Term condition, std::size_t label, std::size_t other) {
  code.add({.run = run_branch<Behind::anything>,
            .operands = {condition.slot},
            .given = {label, other},
            .role = Step::Role::branch});
}

/// One call of a function, inlined. Blocks that no branch can reach are left out.
class Call {
 public:
  Call(Lowering& code, const Function& function, Terms results)
      : code_(code),
        function_(function),
        nesting_(code.call_depth, deepest_nesting),
        results_(std::move(results)),
        after_(code.labels++) {}

  void lower() {
    jump(code_, label_of(function_.structured_order[0]));
    for (const Id block : function_.structured_order) {
      if (labels_.contains(block)) lower_block(block);
    }
    if (placed_.size() != labels_.size()) refuse_malformed();
    place(code_, after_);
  }

 private:
  std::size_t label_of(Id block) {
    // Only the heads of loops count iterations, so no other way may lead back.
    if (placed_.contains(block) && !heads_.contains(block)) refuse_malformed();
    const auto [entry, is_new] = labels_.try_emplace(block, code_.labels);
    code_.labels += is_new ? 1 : 0;
    return entry->second;
  }

  void lower_block(Id block) {
    const std::vector<Statement>& statements = function_.blocks.at(block);
    place(code_, labels_.at(block));
    placed_.insert(block);
    if (selections_.contains(block)) close_selection(block);
    if (loops_by_merge_.contains(block))
      code_.add(
          {.run = run_loop_exit, .given = {loops_by_merge_[block]}, .role = Step::Role::effect});
    Id merge = 0;
    for (const Statement& statement : std::span(statements).first(statements.size() - 1)) {
      code_.enter(statement);
      if (statement.op() == spv::OpLoopMerge) {
        start_loop(block);
      } else if (statement.op() == spv::OpPhi) {
        const Terms results = code_.new_terms(code_.scalars_of(statement[1]));
        copy_all(results, incoming(statement));
        code_.define(results);
      } else if (statement.op() == spv::OpFunctionCall) {
        lower_called(statement);
      } else if (statement.op() == spv::OpSelectionMerge) {
        merge = statement[1];
      } else {
        code_.lower(statement);
      }
    }
    code_.enter(statements.back());
    lower_terminator(block);
    const std::vector<Step>& steps = code_.program.steps;
    if (merge != 0 && code_.op() == spv::OpBranchConditional &&
        steps.back().role == Step::Role::branch)
      selections_[merge] = {steps.size() - 1, code_.program.slots};
  }

  /// The variables that a selection sets, if it does nothing else and all its ways end here.
  [[nodiscard]] std::optional<std::set<Slot>> only_assigned(const Selection& selection) const {
    constexpr std::size_t most_looked_at = 1000;
    const auto steps = std::span(code_.program.steps).subspan(selection.branch);
    if (steps.size() > most_looked_at) return std::nullopt;
    std::set<Slot> assigned;
    std::set<std::uint64_t> labels;
    std::set<std::uint64_t> targets;
    for (const Step& step : steps) {
      if (!only_computes(step)) return std::nullopt;
      if (step.role == Step::Role::label) labels.insert(step.given[0]);
      if (step.role >= Step::Role::jump)
        targets.insert({step.given[0], step.given[step.role == Step::Role::branch ? 1 : 0]});
      if (step.result != 0 && step.result < selection.slots && step.run != run_local_store)
        assigned.insert(step.result);
    }
    return std::ranges::includes(labels, targets) ? std::optional(assigned) : std::nullopt;
  }

  /// Right kernels compute on padding and then drop it, so a branch that only chooses values passes
  /// its condition's marks on, as a select does.
  void close_selection(Id merge) {
    std::optional<std::set<Slot>> assigned = only_assigned(selections_[merge]);
    if (!assigned) return;
    for (const Statement& phi : function_.blocks.at(merge)) {
      if (phi.op() != spv::OpPhi) break;
      for (const Term term : incoming(phi)) assigned->insert(term.slot);
    }
    const auto steps = std::span(code_.program.steps).subspan(selections_[merge].branch);
    const Step branch = steps[0];
    steps[0].run = run_branch<Behind::variables>;
    for (Step& step : steps) {
      if (step.run != run_local_store) continue;
      steps[0].run = run_branch<Behind::arrays>;
      if (step.operands[2] == 0) step.operands[2] = branch.operands[0];
    }
    for (const Slot slot : *assigned)
      code_
          .add({.run = lanewise<choose>.run,
                .apply = choose,
                .result = slot,
                .operands = {slot, branch.operands[0]}})
          .site = branch.site;
  }

  void start_loop(Id head) {
    std::vector<Site>& loops = code_.program.loops;
    heads_.insert(head);
    loops_by_merge_[code_.word(1)] = loops.size();
    code_.add({.run = run_loop_head, .given = {loops.size()}, .role = Step::Role::effect});
    loops.push_back(code_.site());
  }

  void copy_all(const Terms& to, const Terms& from) {
    for (std::size_t i = 0; i < to.size(); ++i) code_.copy(to[i].slot, from.at(i).slot);
  }

  /// Predecessors leave a phi's value here, so that a block's phis all change at once.
  const Terms& incoming(const Statement& phi) {
    if (!incoming_.contains(phi[2])) incoming_[phi[2]] = code_.new_terms(code_.scalars_of(phi[1]));
    return incoming_[phi[2]];
  }

  std::size_t edge(Id from, Id to) {
    for (const Statement& phi : function_.blocks.at(to)) {
      if (phi.op() != spv::OpPhi) break;
      for (std::size_t at = 3; at < phi.size(); at += 2) {
        if (phi[at + 1] == from) copy_all(incoming(phi), code_.terms_of(phi[at]));
      }
    }
    return label_of(to);
  }

  void lower_called(const Statement& call) {
    std::vector<Operand> arguments;
    for (std::size_t at = 4; at < call.size(); ++at) arguments.push_back(code_.operand(at));
    code_.define(lower_call(code_, call[3], call[1], std::move(arguments)));
  }

  void lower_switch(Id block) {
    const Term selector = code_.term(1);
    const std::size_t words = selector.scalar.width == 64 ? 2 : 1;
    for (std::size_t at = 3; at < code_.statement().size(); at += words + 1) {
      const std::uint64_t high = words == 2 ? code_.word(at + 1) : 0;
      const Term literal =
          code_.constant((high << 32U | code_.word(at)) & mask_of(selector.scalar.width));
      const Term matches = code_.apply(spv::OpIEqual, boolean, selector, literal);
      if (code_.known(matches) == 0) continue;
      const std::size_t target = edge(block, code_.word(at + words));
      if (code_.known(matches)) return jump(code_, target);
      const std::size_t next = code_.labels++;
      branch(code_, matches, target, next);
      place(code_, next);
    }
    jump(code_, edge(block, code_.word(2)));
  }

  void lower_terminator(Id block) {
    switch (code_.op()) {
      case spv::OpBranch:
        return jump(code_, edge(block, code_.word(1)));
      case spv::OpBranchConditional: {
        if (const auto known = code_.known(code_.term(1)))
          return jump(code_, edge(block, code_.word(*known != 0 ? 2 : 3)));
        const std::size_t target = edge(block, code_.word(2));
        return branch(code_, code_.term(1), target, edge(block, code_.word(3)));
      }
      case spv::OpSwitch:
        return lower_switch(block);
      case spv::OpReturnValue:
        copy_all(results_, code_.terms(1));
        return jump(code_, after_);
      case spv::OpReturn:
      case spv::OpUnreachable:
        return jump(code_, after_);
      default:
        throw UnknownInstruction(code_.op());
    }
  }

  Lowering& code_;
  const Function& function_;
  Nesting nesting_;
  Terms results_;
  std::size_t after_;
  std::map<Id, std::size_t> labels_;
  std::set<Id> placed_;
  std::set<Id> heads_;
  std::map<Id, std::size_t> loops_by_merge_;
  std::map<Id, Terms> incoming_;
  std::map<Id, Selection> selections_;  ///< by their merge blocks
};

}  // namespace

Terms lower_call(Lowering& code, Id function, Id result_type, std::vector<Operand> arguments) {
  const Statement caller = code.statement();
  const Function& callee = code.module.function(function);
  for (std::size_t i = 0; i < callee.parameters.size(); ++i) {
    Operand& argument = arguments.at(i);
    if (argument.type == 0) argument.type = callee.parameters[i].type;
    if (!argument.pointer && argument.terms.size() != code.type(argument.type).count)
      refuse_malformed();
    code.bind(callee.parameters[i].id, std::move(argument));
  }
  Terms results = code.new_terms(code.scalars_of(result_type));
  Call(code, callee, results).lower();
  code.enter(caller);
  return results;
}

void lower_if(Lowering& code, Term condition, const std::function<void()>& body) {
  if (code.known(condition).value_or(0) != 0) return body();
  const std::size_t inside = code.labels++;
  const std::size_t after = code.labels++;
  branch(code, condition, inside, after);
  place(code, inside);
  body();
  jump(code, after);
  place(code, after);
}

void lower_loop(Lowering& code, std::size_t turns, const std::function<void(Term turn)>& body) {
  if (turns == 0) return;
  const std::size_t head = code.labels++;
  const std::size_t after = code.labels++;
  const Term turn{code.new_slots(1), uint32};
  code.copy(turn.slot, 0);
  jump(code, head);
  place(code, head);
  body(turn);
  code.copy(turn.slot, code.apply(spv::OpIAdd, turn, code.constant(1)).slot);
  branch(code, code.apply(spv::OpULessThan, boolean, turn, code.constant(turns)), head, after);
  place(code, after);
}

void lower_entry_point(Lowering& code) {
  Call(code, code.module.function(code.module.entry_point()), {}).lower();
  code.add({.run = run_end, .role = Step::Role::effect});
}

}  // namespace vkdrift::interpreter
