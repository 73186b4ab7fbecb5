#include "tests/support/twins.hpp"

namespace vkdrift::test {
namespace {

constexpr std::string_view in_texels = R"("bindings": [
    {"tensor": "x", "pack": {"axis": -1, "lanes": 4}}, {"tensor": "output", "pack": {"axis": -1, "lanes": 4}}])";

TEST_CASE_FIXTURE(Twins, "every kind of image holds a tensor, and a write outside it shows") {
  struct Kind {
    const char* name;
    Shape shape;
    const char* place;
    const char* level = ", 0";
  };
  for (const Kind& kind :
       {Kind{"1D", {23}, "int(i)"}, Kind{"Buffer", {23}, "int(i)", ""},
        Kind{"2D", {2, 11}, "ivec2(i % 3, i / 3)"}, Kind{"1DArray", {2, 11}, "ivec2(i % 3, i / 3)"},
        Kind{"3D", {3, 2, 3}, "ivec3(0, i % 2, i / 2)"},
        Kind{"2DArray", {3, 2, 3}, "ivec3(0, i % 2, i / 2)"}}) {
    INFO(std::string(kind.name));
    copy_of(kind.shape);
    write_shader(fmt::format(R"(layout(binding = 0) uniform sampler{0} x;
                                layout(binding = 1, rgba32f) uniform writeonly image{0} y;)",
                             kind.name),
                 fmt::format("if (i < 6 + FAULT) imageStore(y, {0}, texelFetch(x, {0}{1}));",
                             kind.place, kind.level));
    check_twins(in_texels, "writes outside the image 'output'");
  }
}

TEST_CASE_FIXTURE(Twins, "a read outside an image spoils what is made of it") {
  copy_of({8});
  write_shader(R"(layout(binding = 0, rgba32f) uniform readonly image1D x;
                  layout(binding = 1, rgba32f) uniform writeonly image1D y;)",
               "if (i < 2) imageStore(y, int(i), imageLoad(x, int(i)) + (FAULT == 1 ? "
               "min(imageLoad(x, -1), 0.0) : vec4(0)));");
  check_twins(in_texels, "it reads outside");
  write_shader(R"(layout(binding = 0) uniform sampler1D x;
                  layout(binding = 1, rgba32f) uniform writeonly image1D y;)",
               "if (i < 2) imageStore(y, int(i), texelFetchOffset(x, int(i) - 3, 0, 3) + FAULT * "
               "texelFetchOffset(x, 0, 0, 2 * FAULT));");
  check_twins(in_texels, "it reads outside");
}

TEST_CASE_FIXTURE(Twins, "an image has the format that its shader declares") {
  struct Declared {
    const char* format;
    const char* prefix;
    const char* dtype;
    std::size_t channels;
  };
  for (const Declared& image :
       {Declared{"r32f", "", "f32", 1}, Declared{"rgba16f", "", "f16", 4},
        Declared{"rg32i", "i", "i32", 2}, Declared{"rgba8i", "i", "i8", 4}}) {
    INFO(std::string(image.format));
    copy_of({3, image.channels}, image.dtype);
    members += fmt::format(R"(, "output": {{"dtype": "{}"}})", image.dtype);
    write_shader(fmt::format(R"(layout(binding = 0) uniform {0}sampler1D x;
                                layout(binding = 1, {1}) uniform writeonly {0}image1D y;)",
                             image.prefix, image.format),
                 "if (i < 3 - FAULT) imageStore(y, int(i), texelFetch(x, int(i), 0));");
    check_twins("", "never written");
  }
}

TEST_CASE_FIXTURE(Twins, "an image whose format is not the tensor's is refused") {
  copy_of({2, 4});
  write_shader(R"(layout(binding = 0) buffer X { float x[]; };
                  layout(binding = 1, r32f) uniform writeonly image2D y;)",
               "imageStore(y, ivec2(0), vec4(x[0]));");
  CHECK_CONTAINS(refusal(R"("bindings": ["x", {"tensor": "output", "layout": "packed"}])"),
                 "need a 2D image of rgba32f");
  CHECK_CONTAINS(refusal(R"("bindings": ["x", {"tensor": "output", "dtype": "f16"}])"),
                 "holds r32f, but 'output' is stored as f16");
  CHECK_CONTAINS(
      refusal(R"("bindings": ["x", {"tensor": "output", "pack": {"axis": 1, "lanes": 4}}])"),
      "has texels of 1 channels");
}

TEST_CASE_FIXTURE(Twins, "a separate sampler needs no entry") {
  copy_of({2, 4});
  write_shader(
      R"(layout(binding = 0) uniform sampler nearest;
                  layout(binding = 1) uniform texture1D x;
                  layout(binding = 2) buffer Y { vec4 y[]; };)",
      "if (i < 2) y[i] = textureLod(sampler1D(x, nearest), (i + 0.5) / (2 + 2 * FAULT), 0);");
  check_twins("", "4 of 8 elements wrong");
}

TEST_CASE_FIXTURE(Twins, "an image may start from an input, and be changed in place") {
  members =
      R"("op": "sqrt", "inputs": {"x": {"dtype": "f32", "shape": [8], "ramp": {"start": 2}}})";
  write_shader("layout(binding = 0, rgba32f) uniform image1D y;",
               "if (i < 2 - FAULT) imageStore(y, int(i), sqrt(imageLoad(y, int(i))));");
  check_twins(R"("bindings": [{"tensor": "output", "pack": {"axis": 0, "lanes": 4}, "init": "x"}])",
              "4 of 8 elements wrong");
}

}  // namespace
}  // namespace vkdrift::test
