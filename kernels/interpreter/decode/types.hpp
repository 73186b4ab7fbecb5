#pragma once

#include "kernels/interpreter/decode/module.hpp"
#include "kernels/interpreter/program.hpp"

namespace vkdrift::interpreter {

constexpr auto cooperative_matrix_type = static_cast<spv::Op>(4456);
constexpr auto tensor_layout_type = static_cast<spv::Op>(5370);
constexpr auto tensor_view_type = static_cast<spv::Op>(5371);

constexpr Scalar boolean{1};
constexpr Scalar uint32{32};
constexpr Scalar int32{32, true};
constexpr Scalar uint64{64};
constexpr Scalar float16{16, true, Form::f16};
constexpr Scalar float32{32, true, Form::f32};

struct Type {
  spv::Op op = spv::OpTypeVoid;
  Id id = 0;
  Scalar scalar;            ///< of a type that is one: pointers and images are addresses
  std::vector<Id> members;  ///< of a struct; or the one type of the elements, or the pointee
  std::size_t length = 0;   ///< of those; 0 for an array without one
  std::size_t count = 0;    ///< of scalars; only an upper limit past most_scalars
  std::size_t packed_size = 0;

  // Of a cooperative matrix.
  std::array<std::size_t, 2> rows_and_columns{};
  bool is_of_workgroup = false;
  std::size_t holders = 0;  ///< the invocations that share it

  [[nodiscard]] bool is_scalar() const { return members.empty() ? count == 1 : is_pointer(); }
  [[nodiscard]] bool is_pointer() const { return op == spv::OpTypePointer; }
  [[nodiscard]] Id member(std::size_t index) const {
    const std::size_t place = op == spv::OpTypeStruct ? index : 0;
    if (place >= members.size()) refuse_malformed();
    return members[place];
  }
};

}  // namespace vkdrift::interpreter
