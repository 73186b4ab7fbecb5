#include "kernels/interpreter/instructions/matrices.hpp"
#include "kernels/interpreter/instructions/rounding.hpp"
#include "kernels/interpreter/workgroup.hpp"

// SPV_KHR_cooperative_matrix.

namespace vkdrift::interpreter {
namespace {

enum CooperativeOp : std::uint16_t {
  matrix_load = 4457,
  matrix_store,
  matrix_multiply,
  matrix_length
};

// The bits of the product's operands.
constexpr std::uint64_t signed_left = 1;
constexpr std::uint64_t signed_right = 2;
constexpr std::uint64_t signed_sum = 4;
constexpr std::uint64_t saturates = 16;
constexpr std::uint64_t of_workgroup = std::uint64_t{1} << 32U;

/// The factors are in the Exchange. The third operand and the result are first slots. given[0] has
/// the rows, the columns and the depth, and given[1] the bits above.
class Product {
 public:
  Product(Subgroup& lanes, const Step& step)
      : lanes_(lanes),
        step_(step),
        rows_(step.given[0] & UINT16_MAX),
        columns_(step.given[0] >> 16U & UINT16_MAX),
        depth_(step.given[0] >> 32U),
        is_of_workgroup_((step.given[1] & of_workgroup) != 0),
        holders_(is_of_workgroup_ ? lanes.workgroup().program().invocations() : lanes.size()),
        factors_(lanes.workgroup().exchange(is_of_workgroup_ ? 0 : lanes.index())) {}

  void run() {
    const std::size_t second = round_up(rows_ * depth_, holders_);
    factors_.resize(std::max(factors_.size(), second + depth_ * columns_));
    left_ = unpacked(0, rows_ * depth_, signed_left);
    right_ = unpacked(second, depth_ * columns_, signed_right);
    std::vector<Marks> of_rows(rows_);
    std::vector<Marks> of_columns(columns_);
    for (std::size_t i = 0; i < left_.size(); ++i) of_rows[i / depth_].add(factors_[i].marks);
    for (std::size_t i = 0; i < right_.size(); ++i)
      of_columns[i % columns_].add(factors_[second + i].marks);
    const std::size_t length = ceil_div(rows_ * columns_, holders_);
    for (Slot own = 0; own < length; ++own) {
      for (const std::size_t lane : lanes_.active()) {
        const std::size_t i =
            (own + 1) * holders_ - 1 - (is_of_workgroup_ ? lanes_.invocation(lane) : lane);
        const std::size_t row = i / columns_ % rows_;
        const Value& start = lanes_[step_.operands[2] + own][lane];
        Marks marks =
            marks_from_slowly(step_.site, start.marks, of_rows[row], of_columns[i % columns_]);
        if (!is_of_workgroup_) marks.subgroup_site = step_.site;
        lanes_[step_.result + own][lane] = step_.to.form == Form::plain
                                               ? integer_sum(row, i % columns_, start, marks)
                                               : float_sum(row, i % columns_, start, marks);
      }
    }
    lanes_.workgroup().seen.work += length * lanes_.active().size() * depth_ / 2;
  }

 private:
  [[nodiscard]] double integer(const Value& value, std::size_t width, std::uint64_t sign) const {
    return (step_.given[1] & sign) != 0 ? static_cast<double>(sign_extended(value.bits, width))
                                        : static_cast<double>(value.bits);
  }

  std::vector<Real> unpacked(std::size_t first, std::size_t count, std::uint64_t sign) {
    std::vector<Real> reals(count);
    for (std::size_t i = 0; i < count; ++i) {
      const Value& value = factors_[first + i];
      reals[i] = step_.from.form == Form::plain ? Real{integer(value, step_.from.width, sign)}
                                                : real_of(value, step_.from.form);
    }
    return reals;
  }

  [[nodiscard]] Value integer_sum(std::size_t row, std::size_t column, const Value& start,
                                  Marks marks) const {
    double sum = integer(start, step_.to.width, signed_sum);
    for (std::size_t k = 0; k < depth_; ++k)
      sum += left_[row * depth_ + k].rounded * right_[k * columns_ + column].rounded;
    const double end =
        std::ldexp(1.0, step_.to.width - ((step_.given[1] & signed_sum) != 0 ? 1 : 0));
    const double fitting = std::clamp(sum, (step_.given[1] & signed_sum) != 0 ? -end : 0, end - 1);
    if ((step_.given[1] & saturates) != 0) sum = fitting;
    if (sum != fitting) marks.raise(Event::wrap, step_.site);
    return {static_cast<std::uint64_t>(static_cast<std::int64_t>(std::fmod(sum, 0x1p62))) &
                mask_of(step_.to.width),
            marks};
  }

  /// Rounded once here. A device may round each term, and tensor cores cut their sums short.
  [[nodiscard]] Value float_sum(std::size_t row, std::size_t column, const Value& start,
                                Marks marks) const {
    Real sum = real_of(start, step_.to.form);
    double variance = sum.deviation * sum.deviation;
    double magnitudes = std::abs(sum.rounded);
    double operands = magnitudes;
    for (std::size_t k = 0; k < depth_; ++k) {
      const Real& a = left_[row * depth_ + k];
      const Real& b = right_[k * columns_ + column];
      sum.rounded += a.rounded * b.rounded;
      sum.exact += a.exact * b.exact;
      sum.bias += a.bias * std::abs(b.exact) + b.bias * std::abs(a.exact);
      variance += a.deviation * a.deviation * b.exact * b.exact +
                  b.deviation * b.deviation * a.exact * a.exact;
      magnitudes += std::abs(a.rounded * b.rounded);
      operands += std::abs(a.rounded) + std::abs(b.rounded);
    }
    const double ulp = magnitudes == 0 ? 0 : format_of(step_.to.form).ulp(magnitudes);
    sum.deviation = std::sqrt(variance + static_cast<double>(depth_) * ulp * ulp / 16);
    sum.bias += magnitudes == 0 ? 0 : 2 * f32_format.ulp(magnitudes);
    return round_result(step_, sum, marks, magnitudes, operands);
  }

  Subgroup& lanes_;
  const Step& step_;
  std::size_t rows_;
  std::size_t columns_;
  std::size_t depth_;
  bool is_of_workgroup_;
  std::size_t holders_;
  std::vector<Value>& factors_;
  std::vector<Real> left_;
  std::vector<Real> right_;
};

void run_product(Subgroup& lanes, const Step& step) { Product(lanes, step).run(); }

void lower_product(Lowering& code) {
  const Type& result = matrix_type(code, code.word(1));
  const auto shape_at = [&](std::size_t at) {
    const Type& operand = matrix_type(code, code.operand(at).type);
    if (operand.is_of_workgroup != result.is_of_workgroup) refuse_malformed();
    return operand.rows_and_columns;
  };
  const auto [rows, columns] = result.rows_and_columns;
  const std::size_t depth = shape_at(3)[1];
  if (shape_at(3)[0] != rows || shape_at(4) != std::array{depth, columns} ||
      shape_at(5) != std::array{rows, columns})
    refuse_malformed();
  const auto same = [](Scalar a, Scalar b) { return a.width == b.width && a.form == b.form; };
  if (!same(code.term(3).scalar, code.term(4).scalar) ||
      !same(code.term(5).scalar, code.result_scalar()) ||
      (code.term(3).scalar.form == Form::plain) != (code.result_scalar().form == Form::plain))
    throw Uninterpretable("a product of cooperative matrices of mixed types");

  Exchange exchange(code, result);
  exchange.put_all(code.terms(3));
  exchange.put_all(code.terms(4), round_up(rows * depth, result.holders));
  exchange.wait();
  const Terms results = pinned_copy(code, code.terms(5));
  code.add({.run = run_product,
            .result = results[0].slot,
            .operands = {0, 0, results[0].slot},
            .given = {depth << 32U | columns << 16U | rows,
                      (code.statement().size() > 6 ? code.word(6) : 0) |
                          (result.is_of_workgroup ? of_workgroup : 0)},
            .to = code.result_scalar(),
            .from = code.term(3).scalar,
            .role = Step::Role::effect,
            .perturbation = code.setting.perturbed.at(code.site())});
  exchange.wait();
  code.program.float_sites.insert(code.site());
  code.define(results);
}

/// Where each of a lane's elements lies. The layout and the stride are from the word `layout` on.
std::vector<Pointer> element_pointers(Lowering& code, const Type& matrix, Pointer start,
                                      std::size_t layout) {
  if (code.number(layout) > 1) throw Uninterpretable("a cooperative matrix that lies in blocks");
  if (start.first != 0) refuse_malformed();
  const bool is_by_rows = code.number(layout) == 0;
  const auto [rows, columns] = matrix.rows_and_columns;
  const Term first = first_element(code, matrix);
  const Term stride = code.apply(spv::OpUConvert, uint32, code.term(layout + 1));
  std::vector<Pointer> pointers;
  for (std::size_t i = 0; i < matrix.length; ++i) {
    const Term index = code.apply(spv::OpIAdd, first, code.constant(i * matrix.holders));
    const Term column = code.apply(spv::OpUMod, index, code.constant(columns));
    const Term row = code.apply(spv::OpUMod, code.apply(spv::OpUDiv, index, code.constant(columns)),
                                code.constant(rows));
    const Term line =
        indexed(code, start.address, code.apply(spv::OpIMul, is_by_rows ? row : column, stride),
                code.type(start.pointee).packed_size, 0);
    pointers.push_back(start);
    pointers.back().address =
        indexed(code, line, is_by_rows ? column : row, code.type(matrix.member(0)).packed_size, 0);
  }
  return pointers;
}

}  // namespace

bool lower_matrix(Lowering& code) {
  switch (static_cast<std::uint32_t>(code.op())) {
    case matrix_load:
      code.define(transformed(
          element_pointers(code, matrix_type(code, code.word(1)), code.pointer(3), 4),
          [&](const Pointer& one) { return load_scalar(code, one, code.result_scalar(), false); }));
      return true;
    case matrix_store: {
      const Terms values = code.terms(2);
      const auto pointers =
          element_pointers(code, matrix_type(code, code.operand(2).type), code.pointer(1), 3);
      for (std::size_t i = 0; i < pointers.size(); ++i)
        store_scalar(code, pointers[i], values.at(i));
      return true;
    }
    case matrix_multiply:
      lower_product(code);
      return true;
    case matrix_length:
      code.define({code.constant(matrix_type(code, code.word(3)).length)});
      return true;
    default:
      return false;
  }
}

}  // namespace vkdrift::interpreter
