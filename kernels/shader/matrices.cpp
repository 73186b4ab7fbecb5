#include "kernels/shader/matrices.hpp"

#include <cstring>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "kernels/shader/instructions.hpp"

namespace vkdrift {

namespace {

// From SPV_KHR_cooperative_matrix.
constexpr std::uint32_t standard_capability = 6022;
constexpr auto standard_type = static_cast<spv::Op>(4456);
constexpr auto standard_load = static_cast<spv::Op>(4457);
constexpr auto standard_store = static_cast<spv::Op>(4458);
constexpr auto standard_product = static_cast<spv::Op>(4459);
constexpr auto standard_length = static_cast<spv::Op>(4460);
constexpr std::uint32_t parts = 3;
constexpr std::uint32_t sum_part = 2;

bool is_matrix_capability(spv::Op op, Instruction words) {
  return op == spv::OpCapability && words[1] == spv::CapabilityCooperativeMatrixNV;
}

bool is_matrix_extension(spv::Op op, Instruction words) {
  return op == spv::OpExtension && string_at(words, 1) == "SPV_NV_cooperative_matrix";
}

/// The standard numbers a matrix type by its place among a product's operands.
std::map<std::uint32_t, std::uint32_t> parts_of_types(
    const Spirv& spirv, const std::map<std::uint32_t, std::uint32_t>& types) {
  std::map<std::uint32_t, std::uint32_t> part_of_type;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    for (std::uint32_t part = 0; op == spv::OpCooperativeMatrixMulAddNV && part < parts; ++part) {
      if (part_of_type.try_emplace(types.at(words[3 + part]), part).first->second != part)
        throw ShaderError("one cooperative matrix type plays two parts in its products");
    }
  });
  return part_of_type;
}

/// NVIDIA's load and store take a stride and a bool, and the standard's a layout and a stride. The
/// ids from `zero` on are the numbers of the layouts.
spv::Op restate_access(spv::Op op, Spirv& operands, const std::set<std::uint32_t>& truths,
                       std::uint32_t zero) {
  const bool loads = op == spv::OpCooperativeMatrixLoadNV;
  const std::size_t stride = loads ? 3 : 2;
  const std::uint32_t by_columns = truths.contains(operands[stride + 1]) ? 1 : 0;
  operands[stride + 1] = std::exchange(operands[stride], zero + by_columns);
  return loads ? standard_load : standard_store;
}

/// glslang makes a length a specialisation constant, which not every driver can work out for a
/// standard matrix. So each use asks for it anew.
Spirv with_lengths_in_functions(const Spirv& spirv) {
  Spirv result(spirv.begin(), spirv.begin() + spirv_header_words);
  std::map<std::uint32_t, Instruction> lengths;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op == spv::OpSpecConstantOp && words[3] == spv::OpCooperativeMatrixLengthNV) {
      lengths[words[2]] = words;
      return;
    }
    // It adds 0 to make an int of it. Integer instructions take either sign.
    if (op == spv::OpSpecConstantOp && words[3] == spv::OpIAdd && lengths.contains(words[4])) {
      lengths[words[2]] = lengths[words[4]];
      return;
    }
    Spirv operands(words.begin() + 1, words.end());
    // Conversions, arithmetic and comparisons, whose operands are all ids.
    const bool computes = op >= spv::OpBitcast && op <= spv::OpSLessThanEqual;
    for (std::uint32_t& operand : operands) {
      if (!computes || !lengths.contains(operand)) continue;
      const Instruction length = lengths[operand];
      operand = result[spirv_id_bound]++;
      append(result, spv::OpCooperativeMatrixLengthNV, {length[1], operand, length[4]});
    }
    append(result, op, operands);
  });
  return result;
}

}  // namespace

bool has_cooperative_matrices(const Spirv& spirv) {
  return has_instruction(spirv, spv::OpCapability, spv::CapabilityCooperativeMatrixNV) ||
         has_instruction(spirv, spv::OpCapability, standard_capability);
}

Spirv with_standard_matrices(const Spirv& dialect) {
  if (!has_instruction(dialect, spv::OpTypeCooperativeMatrixNV)) return dialect;
  const Spirv spirv = with_lengths_in_functions(dialect);
  const auto types = types_of(spirv);
  auto part_of_type = parts_of_types(spirv, types);

  Spirv result(spirv.begin(), spirv.begin() + spirv_header_words);
  const std::uint32_t zero = result[spirv_id_bound];
  result[spirv_id_bound] += parts;
  bool has_numbers = false;
  std::set<std::uint32_t> truths;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    Spirv operands(words.begin() + 1, words.end());
    if (op == spv::OpConstantTrue) truths.insert(words[2]);
    if (is_matrix_capability(op, words)) operands = {standard_capability};
    if (is_matrix_extension(op, words)) operands = words_of("SPV_KHR_cooperative_matrix");
    if (op == spv::OpTypeCooperativeMatrixNV) {
      for (std::uint32_t number = 0; !has_numbers && number < parts; ++number)
        append(result, spv::OpConstant, {types.at(words[3]), zero + number, number});
      has_numbers = true;
      operands.push_back(zero + part_of_type.try_emplace(words[1], sum_part).first->second);
      op = standard_type;
    } else if (op == spv::OpCooperativeMatrixLoadNV || op == spv::OpCooperativeMatrixStoreNV) {
      op = restate_access(op, operands, truths, zero);
    } else if (op == spv::OpCooperativeMatrixMulAddNV) {
      op = standard_product;
    } else if (op == spv::OpCooperativeMatrixLengthNV) {
      op = standard_length;
    }
    append(result, op, operands);
  });
  return result;
}

}  // namespace vkdrift
