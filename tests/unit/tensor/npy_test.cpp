#include "kernels/tensor/npy.hpp"

#include <cmath>

#include "tests/support/cases.hpp"
#include "tests/support/files.hpp"
#include "tests/support/test.hpp"

namespace vkdrift::test {
namespace {

constexpr const char* written_by_numpy = "tests/fixtures/matrix-f32.npy";

std::string replaced(std::string text, std::string_view old_part, std::string_view new_part) {
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

TEST_CASE("a file from NumPy is read, and written again byte for byte") {
  const Tensor tensor = read_npy(written_by_numpy);
  CHECK(tensor.type() == TensorType{DType::f32, {2, 3}});
  CHECK(values_of(tensor) == std::vector<double>{1, 2.5, -3, 4, HUGE_VAL, 6});
  CHECK(npy_bytes(tensor) == read_file(written_by_numpy));
}

TEST_CASE("every dtype and shape makes the round trip") {
  TempFolder folder;
  for (const DType dtype : {DType::f32, DType::f16, DType::i32, DType::boolean}) {
    for (const Shape& shape : {Shape{}, Shape{3}, Shape{2, 0}, Shape(8, 2)}) {
      const Tensor tensor = Tensor::filled({dtype, shape}, 1);
      const Tensor back = read_npy(folder.write("x.npy", npy_bytes(tensor)));
      CHECK(back.type() == tensor.type());
      CHECK(values_of(back) == values_of(tensor));
    }
  }
}

TEST_CASE("a file that cannot be read as it is meant is refused, with the cause") {
  TempFolder folder;
  const std::string good = read_file(written_by_numpy);
  const auto refusal = [&](const std::string& bytes) {
    return message_of<NpyError>([&] { read_npy(folder.write("x.npy", bytes)); });
  };
  CHECK_CONTAINS(refusal("not an array at all"), "not a NumPy");
  CHECK_CONTAINS(refusal(good.substr(0, 40)), "ends inside");
  CHECK_CONTAINS(refusal(good.substr(0, good.size() - 1)), "is truncated, and holds 23 bytes");
  CHECK_CONTAINS(refusal(replaced(good, "<f4", "<c8")), "'<c8' is not supported");
  CHECK_CONTAINS(refusal(replaced(good, "False", "Maybe")), "order is damaged");
  CHECK_CONTAINS(refusal(replaced(good, "'<f4'", "'|O' ")), "pickled");
  CHECK_CONTAINS(refusal("\x80\x04 a pickle"), "a pickle");
  CHECK_CONTAINS(refusal("PK\x03\x04 a zip"), "savez");
  CHECK_CONTAINS(refusal(replaced(good, "(2, 3)", "(2,-3)")), "shape is damaged");
  CHECK_CONTAINS(refusal(replaced(good, "shape", "shope")), "lacks 'shape'");
  CHECK_CONTAINS(message_of<NpyError>([&] { read_npy(folder.path() / "none.npy"); }),
                 "No such file");
}

}  // namespace
}  // namespace vkdrift::test
