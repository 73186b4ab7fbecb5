#include "kernels/interpreter/instructions/matrices.hpp"

#include "kernels/interpreter/workgroup.hpp"

namespace vkdrift::interpreter {
namespace {

// given[0] says whether a whole workgroup shares.

Value& exchanged(Subgroup& lanes, const Step& step, std::size_t lane) {
  std::vector<Value>& all = lanes.workgroup().exchange(step.given[0] != 0 ? 0 : lanes.index());
  const std::size_t place = lanes[step.operands[0]][lane].bits;
  if (place >= all.size()) all.resize(place + 1);
  return all[place];
}

void run_put(Subgroup& lanes, const Step& step) {
  for (const std::size_t lane : lanes.active())
    exchanged(lanes, step, lane) = lanes[step.operands[1]][lane];
}

void run_get(Subgroup& lanes, const Step& step) {
  for (const std::size_t lane : lanes.active())
    lanes[step.result][lane] = exchanged(lanes, step, lane);
}

void run_rendezvous(Subgroup& lanes, const Step& /*step*/) {
  lanes.state = Subgroup::State::at_barrier;
}

}  // namespace

const Type& matrix_type(Lowering& code, Id id) {
  if (code.type(id).op != cooperative_matrix_type || code.type(id).count != code.type(id).length)
    refuse_malformed();
  return code.type(id);
}

Term multiply_add(Lowering& code, Term a, Term b, Term c) {
  return code.apply(spv::OpIAdd, code.apply(spv::OpIMul, a, b), c);
}

Term first_element(Lowering& code, const Type& matrix) {
  return code.apply(spv::OpISub, code.constant(matrix.holders - 1),
                    built_in(code, matrix.is_of_workgroup ? spv::BuiltInLocalInvocationIndex
                                                          : spv::BuiltInSubgroupLocalInvocationId));
}

void Exchange::put(Term place, Term value) {
  code_.add({.run = run_put,
             .operands = {place.slot, value.slot},
             .given = {matrix_.is_of_workgroup ? 1U : 0U},
             .role = Step::Role::effect});
}

void Exchange::put_all(const Terms& elements, std::size_t first) {
  const Term own = first_element(code_, matrix_);
  for (std::size_t i = 0; i < elements.size(); ++i)
    put(code_.apply(spv::OpIAdd, own, code_.constant(first + i * matrix_.holders)), elements[i]);
}

Term Exchange::get(Term place, Scalar scalar) {
  return code_
      .compute({.run = run_get,
                .given = {matrix_.is_of_workgroup ? 1U : 0U},
                .role = Step::Role::effect},
               {scalar.width}, place)
      .as(scalar);
}

void Exchange::wait() {
  if (matrix_.is_of_workgroup)
    code_.add({.run = run_rendezvous, .given = {0, 1}, .role = Step::Role::effect});
}

Terms pinned_copy(Lowering& code, const Terms& terms) {
  Terms copy = code.new_terms(transformed(terms, &Term::scalar));
  code.pin(copy.at(0).slot, copy.size());
  for (std::size_t i = 0; i < copy.size(); ++i) code.copy(copy[i].slot, terms[i].slot);
  return copy;
}

Terms for_each_element(Lowering& code, const Type& matrix, const std::vector<Terms>& operands,
                       const std::function<void(const MatrixElement&)>& body) {
  const std::vector<Terms> arrays = transformed(operands, [&](const Terms& operand) {
    if (operand.size() != matrix.length) refuse_malformed();
    return pinned_copy(code, operand);
  });
  const Term first = first_element(code, matrix);
  const Term columns = code.constant(matrix.rows_and_columns[1]);
  lower_loop(code, matrix.length, [&](Term turn) {
    const auto own_in = [&](const Terms& array) {
      return Pointer{.address = turn.as(uint64), .first = array[0].slot, .extent = array.size()};
    };
    const Term index = multiply_add(code, turn, code.constant(matrix.holders), first);
    const MatrixElement element{
        code.apply(spv::OpUDiv, index, columns), code.apply(spv::OpUMod, index, columns),
        transformed(arrays,
                    [&](const Terms& array) {
                      return load_scalar(code, own_in(array), array[0].scalar, true);
                    }),
        [&](Term value) { store_scalar(code, own_in(arrays.at(0)), value); }};
    const Term rows = code.constant(matrix.rows_and_columns[0]);
    lower_if(code, code.apply(spv::OpULessThan, boolean, element.row, rows),
             [&] { body(element); });
  });
  return arrays.at(0);
}

}  // namespace vkdrift::interpreter
