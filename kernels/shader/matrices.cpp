#include "kernels/shader/matrices.hpp"

#include <cstring>
#include <map>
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
constexpr std::uint32_t by_rows = 0;
constexpr std::uint32_t parts = 3;

bool is_matrix_capability(spv::Op op, Instruction words) {
  return op == spv::OpCapability && words[1] == spv::CapabilityCooperativeMatrixNV;
}

bool is_matrix_extension(spv::Op op, Instruction words) {
  return op == spv::OpExtension &&
         std::string_view(reinterpret_cast<const char*>(&words[1])) == "SPV_NV_cooperative_matrix";
}

Spirv standard_extension() {
  constexpr std::string_view name = "SPV_KHR_cooperative_matrix";
  Spirv words(name.size() / sizeof(std::uint32_t) + 1);
  std::memcpy(words.data(), name.data(), name.size());
  return words;
}

/// The type of each id that has one.
std::map<std::uint32_t, std::uint32_t> types_of(const Spirv& spirv) {
  std::map<std::uint32_t, std::uint32_t> types;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(op, &has_result, &has_type);
    if (has_type) types[words[2]] = words[1];
  });
  return types;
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

}  // namespace

bool has_cooperative_matrices(const Spirv& spirv) {
  bool found = false;
  for_each_instruction(
      spirv, [&](spv::Op op, Instruction words) { found |= is_matrix_capability(op, words); });
  return found;
}

Spirv with_standard_matrices(const Spirv& spirv) {
  if (!has_cooperative_matrices(spirv)) return spirv;
  const auto types = types_of(spirv);
  const auto part_of_type = parts_of_types(spirv, types);

  Spirv result(spirv.begin(), spirv.begin() + spirv_header_words);
  const std::uint32_t zero = result[spirv_id_bound];
  result[spirv_id_bound] += parts;
  bool has_numbers = false;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    Spirv operands(words.begin() + 1, words.end());
    if (is_matrix_capability(op, words)) operands = {standard_capability};
    if (is_matrix_extension(op, words)) operands = standard_extension();
    if (op == spv::OpTypeCooperativeMatrixNV) {
      for (std::uint32_t number = 0; !has_numbers && number < parts; ++number)
        append(result, spv::OpConstant, {types.at(words[3]), zero + number, number});
      has_numbers = true;
      operands.push_back(zero + part_of_type.at(words[1]));
      op = standard_type;
    } else if (op == spv::OpCooperativeMatrixLoadNV || op == spv::OpCooperativeMatrixStoreNV) {
      const bool loads = op == spv::OpCooperativeMatrixLoadNV;
      const std::size_t stride = loads ? 3 : 2;
      operands[stride + 1] = std::exchange(operands[stride], zero + by_rows);
      op = loads ? standard_load : standard_store;
    } else if (op == spv::OpCooperativeMatrixMulAddNV) {
      op = standard_product;
    }
    append(result, op, operands);
  });
  return result;
}

Spirv with_stand_in_matrices(const Spirv& spirv) {
  Spirv result(spirv.begin(), spirv.begin() + spirv_header_words);
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op == spv::OpTypeCooperativeMatrixNV) {
      append(result, spv::OpTypeVector, {words[1], words[2], 2});
    } else {
      append(result, words);
    }
  });
  return result;
}

}  // namespace vkdrift
