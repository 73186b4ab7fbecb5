#include "kernels/interpreter/instructions/matrices.hpp"

// SPV_NV_cooperative_matrix2, but for its loads and stores.

namespace vkdrift::interpreter {
namespace {

enum MatrixFunctionOp : std::uint16_t {
  matrix_convert = 5293,
  matrix_reduce = 5366,
  matrix_per_element = 5369,
  matrix_transpose = 5390
};

/// Of the values in an Exchange.
struct Groups {
  std::size_t count;
  std::size_t length;
  std::function<Term(Term group, Term i)> place;
};

Term linear(Lowering& code, Term outer, std::size_t stride, Term inner) {
  return multiply_add(code, outer, code.constant(stride), inner);
}

/// Each holder folds some of the groups, and leaves the results from `first` on.
void fold_groups(Lowering& code, const Type& matrix, const Groups& groups, std::size_t first) {
  Exchange exchange(code, matrix);
  const Id component = matrix.member(0);
  const Scalar scalar = code.type(component).scalar;
  const Id function = code.word(5);
  const auto fold = [&](Term group) {
    const Term total = code.new_terms({scalar})[0];
    code.copy(total.slot, exchange.get(groups.place(group, code.constant(0)), scalar).slot);
    lower_loop(code, groups.length - 1, [&](Term before) {
      const Term next = exchange.get(
          groups.place(group, code.apply(spv::OpIAdd, before, code.constant(1))), scalar);
      const std::size_t start = code.program.steps.size();
      const Terms combined = lower_call(code, function, component, {{0, {total}}, {0, {next}}});
      for (Step& step : std::span(code.program.steps).subspan(start)) step.is_unordered = true;
      code.copy(total.slot, combined.at(0).slot);
    });
    exchange.put(code.apply(spv::OpIAdd, group, code.constant(first)), total);
  };
  lower_loop(code, ceil_div(groups.count, matrix.holders), [&](Term turn) {
    const Term group = linear(code, turn, matrix.holders, first_element(code, matrix));
    lower_if(code, code.apply(spv::OpULessThan, boolean, group, code.constant(groups.count)),
             [&] { fold(group); });
  });
  exchange.wait();
}

/// Defines the result from the Exchange, at a place for each row and column.
void define_from_exchange(Lowering& code, const std::function<Term(Term row, Term column)>& place) {
  const Type& result = matrix_type(code, code.word(1));
  Exchange exchange(code, result);
  const Scalar scalar = code.result_scalar();
  const Terms elements = for_each_element(
      code, result, {Terms(result.length, code.constant(0, scalar))},
      [&](const MatrixElement& one) { one.set(exchange.get(place(one.row, one.column), scalar)); });
  exchange.wait();
  code.define(elements);
}

const Type& share_operand(Lowering& code) {
  const Type& matrix = matrix_type(code, code.operand(3).type);
  if (matrix.is_of_workgroup != matrix_type(code, code.word(1)).is_of_workgroup) refuse_malformed();
  Exchange exchange(code, matrix);
  exchange.put_all(code.terms(3));
  exchange.wait();
  return matrix;
}

void lower_reduction(Lowering& code) {
  enum Mode : std::uint8_t { of_rows = 1, of_columns, of_all, of_squares };
  const Type& matrix = share_operand(code);
  const std::size_t rows = matrix.rows_and_columns[0];
  const std::size_t columns = matrix.rows_and_columns[1];
  const std::size_t first = matrix.length * matrix.holders;
  const std::size_t half = std::max<std::size_t>(columns / 2, 1);
  const auto in_row = [&](Term row, Term i) { return linear(code, row, columns, i); };
  const auto in_column = [&](Term column, Term i) { return linear(code, i, columns, column); };
  const auto in_square = [&](Term square, Term i) {
    const auto part = [&](spv::Op op) {
      return linear(code, code.apply(op, square, code.constant(half)), 2,
                    code.apply(op, i, code.constant(2)));
    };
    return in_row(part(spv::OpUDiv), part(spv::OpUMod));
  };
  const auto past_matrix = [&](Term place) {
    return code.apply(spv::OpIAdd, place, code.constant(first));
  };

  const std::uint32_t mode = code.word(4);
  if (mode < of_rows || mode > of_squares) refuse_malformed();
  const std::array<Groups, 4> groups{{{rows, columns, in_row},
                                      {columns, rows, in_column},
                                      {rows, columns, in_row},
                                      {rows / 2 * half, 4, in_square}}};
  fold_groups(code, matrix, groups[mode - 1], first);
  if (mode == of_all)
    fold_groups(code, matrix, {1, rows, [&](Term, Term i) { return past_matrix(i); }}, 0);
  define_from_exchange(code, [&](Term row, Term column) {
    if (mode == of_all) return code.constant(0);
    if (mode == of_squares) return past_matrix(linear(code, row, half, column));
    return past_matrix(mode == of_rows ? row : column);
  });
}

void lower_per_element(Lowering& code) {
  const Type& matrix = matrix_type(code, code.word(1));
  const Statement call = code.statement();
  std::vector<Id> given{call[3]};
  append(given, call.words.subspan(std::min<std::size_t>(call.size(), 5)));
  const auto is_matrix = [&](Id id) {
    return code.type(code.operand_of(id).type).op == cooperative_matrix_type;
  };
  std::vector<Terms> matrices;
  for (const Id id : given) {
    if (is_matrix(id)) matrices.push_back(code.terms_of(id));
  }
  code.define(for_each_element(code, matrix, matrices, [&](const MatrixElement& one) {
    std::vector<Operand> arguments{{0, {one.row}}, {0, {one.column}}};
    auto value = one.values.begin();
    for (const Id id : given)
      arguments.push_back(is_matrix(id) ? Operand{0, {*value++}} : code.operand_of(id));
    one.set(lower_call(code, call[4], matrix.member(0), arguments).at(0));
  }));
}

}  // namespace

bool lower_matrix_function(Lowering& code) {
  switch (static_cast<std::uint32_t>(code.op())) {
    case matrix_convert:
      code.define(code.terms(3));
      return true;
    case matrix_reduce:
      lower_reduction(code);
      return true;
    case matrix_per_element:
      lower_per_element(code);
      return true;
    case matrix_transpose: {
      const std::size_t columns = share_operand(code).rows_and_columns[1];
      define_from_exchange(
          code, [&](Term row, Term column) { return linear(code, column, columns, row); });
      return true;
    }
    default:
      return false;
  }
}

}  // namespace vkdrift::interpreter
