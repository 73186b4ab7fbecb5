#include <fmt/format.h>
#include <numeric>
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

std::string pad(std::string_view op, const std::string& tensor, std::string_view paddings,
                std::string_view mode) {
  return fmt::format(
      R"("op": "{}", "inputs": {{"{}": {}}}, "attrs": {{"paddings": {}, "mode": "{}"}})", op,
      op == "mirror_pad" ? "x" : "dy", tensor, paddings, mode);
}

constexpr const char* every_setting = R"(, "variants": [
    {"name": "unpacked", "params": {"index": ["branch", "mask"], "elements": [1, 8]}},
    {"name": "packed", "params": {"index": ["branch", "mask"], "storage": ["buffer", "image"]}},
    {"name": "vec4", "params": {"index": ["branch", "mask"], "elements": [1, 3]}}])";

TEST_CASE("reflect leaves the edge out, and symmetric repeats it") {
  const std::string x = tensor_json("f32", {3}, R"("data": [1, 2, 3])");
  check_all_give(pad("mirror_pad", x, "[[2, 1]]", "reflect") + every_setting, {3, 2, 1, 2, 3, 2},
                 every_precision);
  check_all_give(pad("mirror_pad", x, "[[3, 1]]", "symmetric") + every_setting,
                 {3, 2, 1, 1, 2, 3, 3});
  const std::string dy = tensor_json("f32", {6}, R"("data": [1, 2, 4, 8, 16, 32])");
  check_all_give(pad("mirror_pad_grad", dy, "[[2, 1]]", "reflect") + every_setting, {4, 42, 17},
                 every_precision);
}

TEST_CASE("a scalar and an empty tensor are padded too") {
  for (const char* op : {"mirror_pad", "mirror_pad_grad"}) {
    check_all_give(pad(op, tensor_json("i32", {}, R"("fill": 7)"), "[]", "reflect"), {7});
    check_all_give(
        pad(op, tensor_json("f32", {0, 3}, R"("data": [])"), "[[0, 0], [1, 1]]", "symmetric"), {});
  }
}

TEST_CASE("a padding that the mirror cannot fill is refused") {
  const std::string x = tensor_json("f32", {3}, R"("fill": 1)");
  for (const std::string& members :
       {pad("mirror_pad", x, "[[3, 0]]", "reflect"), pad("mirror_pad", x, "[[0, 4]]", "symmetric"),
        pad("mirror_pad", x, "[[-1, 0]]", "reflect"),
        pad("mirror_pad", x, "[[1, 1], [1, 1]]", "reflect"),
        pad("mirror_pad_grad", x, "[[1, 1]]", "reflect")}) {
    CHECK_CONTAINS(message_of<UsageError>([&] { load_config(config_of(members)); }),
                   "attrs.paddings");
  }
}

std::vector<double> small_integers(const Shape& shape, std::size_t step) {
  std::vector<double> values(element_count(shape));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<double>(i * i * step % 19) - 9;
  return values;
}

/// <op(input), other> for every row. With small integers it is exact.
std::vector<double> inner_products(const std::string& members, const std::vector<double>& other) {
  std::vector<double> products;
  for (const Evaluation& one : evaluate_case(members + every_setting)) {
    const std::vector<double> output = values_of(one.outputs.at(0));
    REQUIRE(output.size() == other.size());
    products.push_back(std::inner_product(output.begin(), output.end(), other.begin(), 0.0));
  }
  return products;
}

TEST_CASE("mirror_pad_grad is the adjoint of mirror_pad") {
  struct Example {
    Shape x;
    Shape padded;
    const char* paddings;
  };
  const auto as_json = [](const Shape& shape, const std::vector<double>& values) {
    return tensor_json("f32", shape, fmt::format(R"("data": [{}])", fmt::join(values, ",")));
  };
  for (const Example& example :
       {Example{{37}, {78}, "[[36, 5]]"},
        Example{{3, 5, 11}, {6, 13, 14}, "[[2, 1], [4, 4], [0, 3]]"},
        Example{Shape(8, 2),
                {3, 2, 4, 3, 2, 3, 4, 4},
                "[[1,0], [0,0], [1,1], [0,1], [0,0], [1,0], [1,1], [1,1]]"}}) {
    const std::vector<double> x = small_integers(example.x, 7);
    const std::vector<double> dy = small_integers(example.padded, 5);
    for (const char* mode : {"reflect", "symmetric"}) {
      const auto forward =
          inner_products(pad("mirror_pad", as_json(example.x, x), example.paddings, mode), dy);
      const auto backward = inner_products(
          pad("mirror_pad_grad", as_json(example.padded, dy), example.paddings, mode), x);
      CHECK(forward == std::vector(forward.size(), backward.front()));
      CHECK(backward == forward);
    }
  }
}

TEST_CASE("pads run past 65535 workgroups") {
  const std::string tensor = tensor_json("f32", {521, 523}, R"("random": {"dist": "normal"})");
  for (const char* op : {"mirror_pad", "mirror_pad_grad"}) {
    check_all_pass(pad(op, tensor, "[[1, 2], [3, 0]]", "reflect") +
                   R"(, "backends": ["vulkan"], "variants": [
        {"name": "unpacked", "params": {"workgroup_size": 1}}, {"name": "packed", "params": {"workgroup_size": 1}},
        {"name": "vec4", "params": {"workgroup_size": 1}}])");
  }
}

}  // namespace
}  // namespace vkdrift::test
