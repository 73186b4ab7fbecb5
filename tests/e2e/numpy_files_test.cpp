// Files that NumPy itself writes.

#include <fmt/core.h>

#include "kernels/tensor/npy.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

struct WithNumPy : Workspace {
  void python(const std::string& lines) {
    write("make.py", "import numpy as np\n" + lines);
    const Finished made = shell("/usr/bin/python3 make.py");
    REQUIRE_MESSAGE(made.exit_code == 0, made.err);
  }

  Finished run(std::string_view members) {
    write("c.json", config_of(members));
    return shell("vkdrift run c.json --backend cpu --no-timing --json r.json");
  }
};

TEST_CASE_FIXTURE(WithNumPy,
                  "every version, byte order, memory order and width gives the same tensor") {
  python(R"(
x = np.arange(24).reshape(2, 3, 4)
for version in 1, 2, 3:
  for ends in '<>':
    for order in 'CF':
      for kind in 'f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8'.split():
        with open(f'{kind}-{version}{ends}{order}.npy', 'wb') as file:
          np.lib.format.write_array(file, x.astype(ends + kind, order=order), (version, 0))
)");
  std::vector<double> wanted(24);
  std::iota(wanted.begin(), wanted.end(), 0);
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(path())) {
    if (entry.path().extension() != ".npy") continue;
    const std::string name = entry.path().filename();
    INFO(name);
    const Tensor tensor = read_npy(entry.path());
    CHECK(tensor.shape() == Shape{2, 3, 4});
    CHECK(is_float(tensor.dtype()) == name.starts_with('f'));
    CHECK(values_of(tensor) == wanted);
    CHECK(summarise_npy(entry.path()).rounded == 0);
    ++files;
  }
  CHECK(files == 132);
}

TEST_CASE_FIXTURE(WithNumPy,
                  "float64 that changes gets a note, and is not held to its own expected") {
  python(R"(
np.save('exact', [0.5, np.nan, np.inf]); np.save('huge', [1e300, 0.1, 1.0])
np.save('a', [1 + 1e-9]); np.save('b', [1.0]); np.save('y', np.float32([1e-9]))
)");
  CHECK(run(R"("op": "exp", "inputs": {"x": {"file": "exact.npy", "dtype": "float64"}})").err ==
        "");
  CHECK_CONTAINS(run(R"("op": "tanh", "inputs": {"x": {"file": "huge.npy"}})").err,
                 "note: c.json:1: cases[0].inputs.x.file: huge.npy holds float64, and 2 of its 3 "
                 "values change in f32, 1 to infinity");
  const Finished cancelled =
      run(R"("op": "sub", "inputs": {"a": {"file": "a.npy"}, "b": {"file": "b.npy"}},
      "expected": {"file": "y.npy"})");
  CHECK(cancelled.exit_code == 0);
  CHECK_CONTAINS(read_file(path() / "r.json"), R"("expected_used":false)");
}

TEST_CASE_FIXTURE(WithNumPy, "a signalling NaN in a file is a NaN like any other") {
  python("np.save('x', np.uint32([0x7f840000] * 37).view(np.float32))");
  const std::string file = R"({"file": "x.npy"})";
  const auto gives_ones = [&](const std::string& a, const std::string& b) {
    return run(fmt::format(R"("op": "pow", "inputs": {{"a": {}, "b": {}}}, "expected": {})", a, b,
                           tensor_json("f32", {37}, R"("fill": 1)")))
               .exit_code == 0;
  };
  CHECK(gives_ones(file, tensor_json("f32", {}, R"("fill": 0)")));
  CHECK(gives_ones(tensor_json("f32", {}, R"("fill": 1)"), file));
}

TEST_CASE_FIXTURE(WithNumPy, "int64 indices and uint8 masks are taken, but no integer is cut") {
  python(R"(
np.save('fits', np.int64([-2**31, 2**31 - 1])); np.save('wide', np.int64([1, 2**31]))
np.save('unsigned', np.uint64([2**64 - 1])); np.save('mask', np.uint8([0, 1])); np.save('bytes', np.uint8([0, 255]))
np.save('objects', np.array([{}, 1], dtype=object))
)");
  const auto of = [&](std::string_view op, std::string_view tensor) {
    return run(fmt::format(R"("op": "{}", "inputs": {{"x": {{{}}}}})", op, tensor));
  };
  CHECK(values_of(read_npy(path() / "fits.npy")) == std::vector<double>{INT32_MIN, INT32_MAX});
  CHECK(values_of(read_npy(path() / "bytes.npy")) == std::vector<double>{0, 255});
  CHECK(of("max", R"("file": "fits.npy", "dtype": "i64")").exit_code == 0);
  CHECK_CONTAINS(of("any", R"("file": "mask.npy", "dtype": "bool")").out, "any(bool [2])");
  for (const auto& [tensor, cause] :
       {std::pair(R"("file": "wide.npy")", "holds 2147483648, which does not fit i32"),
        {R"("file": "unsigned.npy")", "holds 18446744073709551615"},
        {R"("file": "bytes.npy", "dtype": "bool")", "holds uint8, which gives i32 [2]"},
        {R"("file": "objects.npy")", "pickled"}}) {
    const Finished refused = of("max", tensor);
    CHECK(refused.exit_code == 2);
    CHECK_CONTAINS(refused.err, cause);
  }
}

}  // namespace
}  // namespace vkdrift::test
