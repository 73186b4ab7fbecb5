#include <numbers>

#include "kernels/interpreter/instructions/families.hpp"

// GLSL.std.450's functions that are defined by others.

namespace vkdrift::interpreter {
namespace {

using enum spv::Op;

class Functions {
 public:
  explicit Functions(Lowering& code)
      : code_(code),
        function_(static_cast<GLSLstd450>(std::min<std::uint32_t>(code.word(4), GLSLstd450Count))) {
    for (std::size_t at = 5; at < code.statement().size() && !is_pointer(at); ++at)
      arguments_.push_back(code.terms(at));
  }

  Terms lower() {
    if (function_ >= GLSLstd450PackSnorm4x8 && function_ <= GLSLstd450PackDouble2x32)
      return packed();
    if (function_ >= GLSLstd450UnpackSnorm2x16 && function_ <= GLSLstd450UnpackDouble2x32)
      return unpacked();
    if (function_ >= GLSLstd450Length && function_ <= GLSLstd450Refract) return geometric();
    if (function_ == GLSLstd450Determinant || function_ == GLSLstd450MatrixInverse)
      return determinant_or_inverse(code_, arguments_.at(0), function_ == GLSLstd450MatrixInverse);
    if (is_one_of(function_,
                  {GLSLstd450Modf, GLSLstd450ModfStruct, GLSLstd450Frexp, GLSLstd450FrexpStruct}))
      return in_two_parts();
    return each([&](std::size_t i) { return elementwise(at(0, i), at(1, i), at(2, i)); });
  }

 private:
  bool is_pointer(std::size_t word) { return code_.operand(word).pointer.has_value(); }
  [[nodiscard]] Term at(std::size_t argument, std::size_t i) const {
    if (argument >= arguments_.size()) return {};
    return arguments_[argument].at(arguments_[argument].size() == 1 ? 0 : i);
  }
  Terms each(const auto& component) {
    Terms results;
    for (std::size_t i = 0; i < arguments_.at(0).size(); ++i) results.push_back(component(i));
    return results;
  }
  Term number(double value) { return code_.real(value, at(0, 0).scalar); }
  Term plus(Term a, Term b) { return code_.apply(OpFAdd, a, b); }
  Term minus(Term a, Term b) { return code_.apply(OpFSub, a, b); }
  Term times(Term a, Term b) { return code_.apply(OpFMul, a, b); }
  Term below(Term a, Term b) { return code_.apply(OpFOrdLessThan, boolean, a, b); }
  Term clamped(GLSLstd450 min, GLSLstd450 max, Term x, Term low, Term high) {
    return code_.apply(min, code_.apply(max, x, low), high);
  }

  Term elementwise(Term x, Term y, Term z) {
    switch (function_) {
      case GLSLstd450Fract:
        return minus(x, code_.apply(GLSLstd450Floor, x));
      case GLSLstd450Radians:
        return times(x, number(std::numbers::pi / 180));
      case GLSLstd450Degrees:
        return times(x, number(180 / std::numbers::pi));
      case GLSLstd450FClamp:
        return clamped(GLSLstd450FMin, GLSLstd450FMax, x, y, z);
      case GLSLstd450NClamp:
        return clamped(GLSLstd450NMin, GLSLstd450NMax, x, y, z);
      case GLSLstd450UClamp:
        return clamped(GLSLstd450UMin, GLSLstd450UMax, x, y, z);
      case GLSLstd450SClamp:
        return clamped(GLSLstd450SMin, GLSLstd450SMax, x, y, z);
      case GLSLstd450FMix:
        return mixed(x, y, z);
      case GLSLstd450Step:
        return code_.select(below(y, x), number(0), number(1));
      case GLSLstd450SmoothStep: {
        const Term share = code_.apply(OpFDiv, minus(z, x), minus(y, x));
        const Term t = clamped(GLSLstd450FMin, GLSLstd450FMax, share, number(0), number(1));
        return times(times(t, t), minus(number(3), plus(t, t)));
      }
      case GLSLstd450Ldexp:
        return code_.apply(function_, x, code_.apply(OpConvertSToF, x.scalar, y));
      default:
        if (operation_for(function_) == nullptr)
          throw Uninterpretable("function " + std::to_string(function_) + " of GLSL.std.450");
        return code_.apply(function_, x, y, z);
    }
  }

  Term mixed(Term x, Term y, Term share) {
    const Term first = times(x, minus(number(1), share));
    return plus(first, times(y, share));
  }

  Terms in_two_parts() {
    Terms second;
    Terms first = each([&](std::size_t i) {
      const Term x = at(0, i);
      if (function_ <= GLSLstd450ModfStruct)
        return minus(x, second.emplace_back(code_.apply(GLSLstd450Trunc, x)));
      const Term exponent = code_.apply(binary_exponent, x.scalar, x);
      second.push_back(code_.apply(OpConvertFToS, int32, exponent));
      return code_.apply(GLSLstd450Ldexp, x, code_.apply(OpFNegate, exponent));
    });
    if (code_.statement().size() > 6) {
      store(code_, code_.pointer(6), second);
    } else {
      append(first, second);
    }
    return first;
  }

  [[nodiscard]] Scalar normalised() const {
    const bool is_signed =
        is_one_of(function_, {GLSLstd450PackSnorm4x8, GLSLstd450PackSnorm2x16,
                              GLSLstd450UnpackSnorm4x8, GLSLstd450UnpackSnorm2x16});
    const bool has_bytes =
        is_one_of(function_, {GLSLstd450PackSnorm4x8, GLSLstd450PackUnorm4x8,
                              GLSLstd450UnpackSnorm4x8, GLSLstd450UnpackUnorm4x8});
    return has_bytes ? Scalar{8, is_signed} : Scalar{16, is_signed};
  }

  Terms packed() {
    if (function_ == GLSLstd450PackDouble2x32) return recut(code_, arguments_.at(0), uint64);
    const Terms parts = each([&](std::size_t i) {
      return function_ == GLSLstd450PackHalf2x16 ? code_.apply(OpFConvert, float16, at(0, i))
                                                 : to_normalised(code_, at(0, i), normalised());
    });
    return recut(code_, parts, uint32);
  }

  Terms unpacked() {
    if (function_ == GLSLstd450UnpackDouble2x32) return recut(code_, arguments_.at(0), uint32);
    const bool has_halves = function_ == GLSLstd450UnpackHalf2x16;
    return transformed(
        recut(code_, arguments_.at(0), has_halves ? float16 : normalised()), [&](Term part) {
          return has_halves ? code_.apply(OpFConvert, float32, part) : from_normalised(code_, part);
        });
  }

  Term length_of(const Terms& vector) {
    return code_.apply(GLSLstd450Sqrt, dot_product(code_, vector, vector));
  }

  Terms geometric() {
    const Terms& x = arguments_.at(0);
    switch (function_) {
      case GLSLstd450Length:
        return {length_of(x)};
      case GLSLstd450Distance:
        return {length_of(each([&](std::size_t i) { return minus(x[i], at(1, i)); }))};
      case GLSLstd450Cross:
        return each([&](std::size_t i) {
          const Term first = times(at(0, (i + 1) % 3), at(1, (i + 2) % 3));
          return minus(first, times(at(0, (i + 2) % 3), at(1, (i + 1) % 3)));
        });
      case GLSLstd450Normalize: {
        const Term length = length_of(x);
        return each([&](std::size_t i) { return code_.apply(OpFDiv, x[i], length); });
      }
      case GLSLstd450FaceForward: {
        const Term faces = below(dot_product(code_, arguments_.at(2), arguments_.at(1)), number(0));
        return each(
            [&](std::size_t i) { return code_.select(faces, x[i], code_.apply(OpFNegate, x[i])); });
      }
      case GLSLstd450Reflect: {
        const Term twice = times(number(2), dot_product(code_, arguments_.at(1), x));
        return each([&](std::size_t i) { return minus(x[i], times(twice, at(1, i))); });
      }
      default:
        return refracted();
    }
  }

  Terms refracted() {
    const Term eta = code_.apply(OpFConvert, at(0, 0).scalar, at(2, 0));
    const Term cosine = dot_product(code_, arguments_.at(1), arguments_.at(0));
    const Term sine_squared = minus(number(1), times(cosine, cosine));
    const Term k = minus(number(1), times(times(eta, eta), sine_squared));
    const Term root = code_.apply(GLSLstd450Sqrt, k);
    const Term along = plus(times(eta, cosine), root);
    return each([&](std::size_t i) {
      const Term bent = times(eta, at(0, i));
      const Term result = minus(bent, times(along, at(1, i)));
      return code_.select(below(k, number(0)), number(0), result);
    });
  }

  Lowering& code_;
  GLSLstd450 function_;
  std::vector<Terms> arguments_;
};

Term largest_normalised(Lowering& code, Scalar integer) {
  return code.real(static_cast<double>(mask_of(integer.width - (integer.is_signed ? 1 : 0))),
                   float32);
}

}  // namespace

Term to_normalised(Lowering& code, Term real, Scalar integer) {
  const Term above =
      code.apply(GLSLstd450NMax, real, code.real(integer.is_signed ? -1 : 0, float32));
  const Term within = code.apply(GLSLstd450NMin, above, code.real(1, float32));
  const Term whole =
      code.apply(GLSLstd450Round, code.apply(OpFMul, within, largest_normalised(code, integer)));
  return code.apply(integer.is_signed ? OpConvertFToS : OpConvertFToU, integer, whole);
}

Term from_normalised(Lowering& code, Term integer) {
  const Term real =
      code.apply(integer.scalar.is_signed ? OpConvertSToF : OpConvertUToF, float32, integer);
  const Term share = code.apply(OpFDiv, real, largest_normalised(code, integer.scalar));
  return code.apply(GLSLstd450NMax, share, code.real(-1, float32));
}

bool lower_function(Lowering& code) {
  if (code.op() != OpExtInst) return false;
  if (const std::string set = code.module.text(code.word(3)); set != "GLSL.std.450")
    throw Uninterpretable("the instruction set " + set.substr(0, 80));
  code.define(Functions(code).lower());
  return true;
}

}  // namespace vkdrift::interpreter
