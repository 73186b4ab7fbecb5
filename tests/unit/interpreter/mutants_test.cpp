#include <fmt/format.h>

#include "cmd/inspect/defects.hpp"
#include "kernels/shader/instructions.hpp"
#include "tests/support/inspecting.hpp"

namespace vkdrift::test {

namespace {

using Mutants = std::map<std::string, Spirv>;

/// Each has one barrier less, and is named by its line.
void remove_barriers(const Spirv& spirv, Mutants& mutants) {
  std::map<std::uint32_t, std::string_view> files;
  std::string line;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op == spv::OpString) files[words[1]] = string_at(words, 2);
    if (op == spv::OpLine) line = fmt::format("{}:{}", files[words[1]], words[2]);
    if (op != spv::OpControlBarrier) return;
    Spirv& mutant = mutants[line] = spirv;
    const auto first = mutant.begin() + (words.data() - spirv.data());
    mutant.erase(first, first + std::ssize(words));
  });
}

/// Each has the innermost axis of one shared array shorter by one.
void shorten_arrays(const Spirv& spirv, const std::string& source, Mutants& mutants) {
  std::map<std::uint32_t, Instruction> types;
  std::map<std::uint32_t, std::string_view> names;
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op == spv::OpName) names[words[1]] = string_at(words, 2);
    if (op == spv::OpTypeArray || op == spv::OpTypePointer) types[words[1]] = words;
    if (op != spv::OpVariable || words[3] != spv::StorageClassWorkgroup) return;
    Instruction array = types.at(types.at(words[1])[3]);
    const bool is_nested = types.contains(array[2]);
    if (is_nested) array = types.at(array[2]);
    Spirv& mutant = mutants[fmt::format("{} {}{}", source, names[words[2]], is_nested ? "[]" : "")];
    mutant.assign(spirv.data(), array.data());
    const std::uint32_t one = mutant[spirv_id_bound];
    mutant[spirv_id_bound] += 2;
    const std::uint32_t integer = types_of(spirv).at(array[3]);
    append(mutant, spv::OpConstant, {integer, one, 1});
    append(mutant, spv::OpSpecConstantOp, {integer, one + 1, spv::OpISub, array[3], one});
    append(mutant, spv::OpTypeArray, {array[1], array[2], one + 1});
    mutant.insert(mutant.end(), array.data() + array.size(), spirv.data() + spirv.size());
  });
}

bool has_fault(Interpreter& interpreter, const Plan& plan, const NamedTensors& inputs,
               std::size_t subgroup_size) {
  const auto run = interpreter.interpret(plan, inputs, {.subgroup_size = subgroup_size});
  run->run();
  return std::ranges::any_of(
      findings_of(*run), [](const LineFinding& one) { return one.severity == Severity::fault; });
}

/// Notes for each mutant whether it has been found yet.
void try_mutants(const Trial& trial, Interpreter& interpreter,
                 std::map<std::string, bool>& is_found) {
  static ShaderCache shaders;
  const Plan plan = plan_of(trial, interpreter.limits());
  const StoredInputs inputs(trial, pool());
  const std::size_t size =
      trial.variant->name == "cooperative" ? interpreter.limits().matrices.subgroup_size : 4;
  CHECK_MESSAGE(!has_fault(interpreter, plan, inputs.tensors, size), trial.id);
  for (std::size_t pass = 0; pass < plan.passes.size(); ++pass) {
    const auto* dispatch = std::get_if<Dispatch>(&plan.passes[pass].work);
    if (dispatch == nullptr) continue;
    Mutants mutants;
    remove_barriers(shaders.with_lines(dispatch->shader), mutants);
    shorten_arrays(shaders.with_lines(dispatch->shader), dispatch->shader.source, mutants);
    for (const auto& [name, spirv] : mutants) {
      Plan changed = plan;
      std::get<Dispatch>(changed.passes[pass].work).shader.own = std::make_shared<Spirv>(spirv);
      is_found[name] = is_found[name] || has_fault(interpreter, changed, inputs.tensors, size);
    }
  }
}

std::size_t count_in_sources(std::string_view text) {
  std::size_t count = 0;
  for (const auto& [name, source] : shader_sources()) {
    for (std::size_t at = source.find(text); at != std::string::npos;
         at = source.find(text, at + 1))
      ++count;
  }
  return count;
}

TEST_CASE(
    "a built-in shader without one of its barriers, or with a shared array too short, is found" *
    doctest::test_suite("sweeps")) {
  const auto floats = [](const Shape& shape) {
    return tensor_json("f32", shape, R"("random": {})");
  };
  const auto product = [&](const Shape& a, const Shape& b, std::string_view rest) {
    return fmt::format(R"("op": "matmul", "inputs": {{"a": {}, "b": {}}}, {})", floats(a),
                       floats(b), rest);
  };
  const auto attention = [&](std::size_t queries, std::string_view variant) {
    return fmt::format(
        R"("op": "attention", "precision": ["f16-storage"], "variants": [{2}],
           "inputs": {{"q": {0}, "k": {1}, "v": {1}}}, "attrs": {{"causal": "bottom-right"}})",
        floats({1, 1, queries, 16}), floats({1, 1, 100, 16}), variant);
  };
  const std::string_view on_matrices =
      R"({"name": "cooperative", "params": {"subgroups": 2, "matrices_m": 2, "matrices_n": 2, "workgroups": 2}})";
  const std::vector<std::string> cases{
      attention(2, R"({"name": "split-keys", "params": {"workgroup_size": 16, "workgroups": 2}})"),
      attention(2, on_matrices),
      attention(64, on_matrices),
      product({1, 200}, {2, 200},
              R"("attrs": {"transpose_b": true}, "variants": ["matrix-vector"])"),
      product({8, 40}, {40, 8}, R"("variants": ["tiled", "prefetch"])"),
      product({1, 200}, {200, 2}, R"("variants": ["reduce", "vector-matrix"])"),
      product(
          {31, 40}, {40, 31},
          R"("precision": ["f16-storage"], "variants": [{"name": "cooperative", "params": {"tile_m": 32, "tile_n": 32, "tile_k": 16, "matrices_m": 1, "matrices_n": 2}}])"),
      R"("op": "sum", "variants": ["tree", "subgroup"], "attrs": {"axis": [1]}, "inputs": {"x": )" +
          floats({1, 2000}) + "}",
      R"("op": "sum", "variants": ["subgroup"], "attrs": {"axis": [0]}, "inputs": {"x": )" +
          floats({2048, 64}) + "}",
      R"("op": "layer_norm", "inputs": {"x": )" + floats({1, 300}) + "}",
      R"("op": "softmax", "inputs": {"x": )" + floats({1, 300}) + "}",
      fmt::format(
          R"("op": "scatter_nd", "variants": ["private"], "attrs": {{"shape": [1024]}}, "inputs": {{"indices": {}, "updates": {}}})",
          tensor_json("i32", {600, 1}, R"("random": {"low": 0, "high": 4})"), floats({600}))};
  Interpreter interpreter(pool());
  std::map<std::string, bool> is_found;
  for (const std::string& members : cases) {
    const std::vector<Case> loaded = load_config(config_of(members));
    for (const Trial& trial : expand_trials(loaded, {.backends = {"vulkan"}}))
      try_mutants(trial, interpreter, is_found);
  }
  const std::string_view attention_source = shader_sources().at("attention/cooperative.comp");
  const auto awaiting = attention_source.substr(0, attention_source.find("void await_matrices"));
  const std::set<std::string> harmless{
      // These end in the padding of a row.
      "matmul/cooperative.comp tiles", "matmul/prefetch.comp a_tile",
      "attention/cooperative.comp k_tile", "attention/cooperative.comp v_tile",
      "attention/cooperative.comp scratch",
      // These have room for subgroups of one lane.
      "normalise/layer_norm.comp partials[]", "normalise/softmax.comp partials[]",
      "matmul/matrix_vector.comp partials[]",
      // The interpreter gives an element to the same invocation in matrices of every kind.
      fmt::format("attention/cooperative.comp:{}", std::ranges::count(awaiting, '\n') + 1)};
  INFO(fmt::format(
      "{}", fmt::join(transformed(is_found, [](const auto& entry) { return entry.first; }), ", ")));
  const auto barriers =
      std::ranges::count_if(is_found, [](const auto& entry) { return contains(entry.first, ":"); });
  CHECK(barriers == count_in_sources("arrier();"));
  CHECK(is_found.size() - barriers >= count_in_sources("\nshared "));

  for (const auto& entry : is_found)
    CHECK_MESSAGE(entry.second == !harmless.contains(entry.first), entry.first);
}

}  // namespace

}  // namespace vkdrift::test
