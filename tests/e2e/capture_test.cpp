#include "tests/support/capturing.hpp"

namespace vkdrift::test {
namespace {

std::string names_where(const std::vector<Row>& rows, Status status) {
  std::string names;
  for (const Row& row : rows)
    names += row.status == status ? row.case_name + ":" + row.variant + " " : "";
  return names;
}

TEST_CASE_FIXTURE(Capturing,
                  "every way to dispatch is captured, and replays to the program's bytes") {
  const std::string validated =
      environment("VKDRIFT_TEST_VALIDATION", "") == "no"
          ? ""
          : "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation "
            "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT ";
  const Finished plain = shell("capture-client mechanisms");
  const Finished taken =
      shell(validated + "vkdrift capture --output taken -- capture-client mechanisms");
  // The validation layer would write to standard output.
  CHECK(taken.out == plain.out);
  CHECK(taken.exit_code == 0);
  CHECK_CONTAINS(taken.err, "captured 58 dispatches as 17 cases");
  CHECK(!contains(read_file(path() / "taken/capture.json"), path().string()));

  std::map<std::string, std::size_t> counts;
  for (const Row& row :
       rows_of("mv taken 'moved on' && vkdrift run 'moved on' --no-timing --validation-layers")) {
    INFO(row.id, " ", row.reason);
    CHECK(row.status == Status::pass);
    CHECK(required(row.captured).same_bytes == true);
    CHECK(!row.cannot_judge);
    counts[row.case_name] = required(row.captured).count;
  }
  CHECK(counts == std::map<std::string, std::size_t>{{"template", 1},
                                                     {"pushed-template", 1},
                                                     {"pushed", 1},
                                                     {"dynamic", 1},
                                                     {"dynamic-2", 1},
                                                     {"copied", 1},
                                                     {"indirect", 2},
                                                     {"indirect-2", 1},
                                                     {"secondary", 3},
                                                     {"thread-0", 20},
                                                     {"thread-1", 20},
                                                     {"timeline", 1},
                                                     {"to-image", 1},
                                                     {"from-image", 1},
                                                     {"from-texels", 1},
                                                     {"addresses", 1},
                                                     {"overlap", 1}});
  edit("moved on",
       "assert [c['outputs']['out1']['dtype'] for c in cases if c['name'] == 'copied'] == ['f16']");
  CHECK(
      shell("vkdrift repro 'moved on' --filter '*/overlap/*' --output bundle && make -C bundle run "
            "CXXFLAGS=-O0 && vkdrift run bundle/config.json --no-timing")
          .exit_code == 0);
}

TEST_CASE_FIXTURE(
    Capturing, "a faulty driver's dispatch is named, on a device without the fault and on none") {
  write(
      "layers/faulty.json",
      fmt::format(
          R"({{"file_format_version": "1.0.0", "layer": {{"name": "VK_LAYER_TEST_faulty", "type": "GLOBAL",
            "library_path": "{}/libfaulty-driver.so", "api_version": "1.3.0", "implementation_version": "1", "description": ""}}}})",
          std::filesystem::read_symlink("/proc/self/exe").parent_path().string()));
  REQUIRE(shell("VK_LAYER_PATH=layers VK_INSTANCE_LAYERS=VK_LAYER_TEST_faulty vkdrift capture "
                "--output taken -- capture-client chain")
              .exit_code == 0);
  for (const char* command :
       {"vkdrift run taken --no-timing", "VK_DRIVER_FILES=none vkdrift inspect taken"}) {
    CHECK(names_where(rows_of(command, 1), Status::fail) == "step-3:captured ");
    CHECK_CONTAINS(last.out, "the program's own result is wrong in 256 of 256 elements of 'out1'");
    CHECK_CONTAINS(last.out, "The first to go wrong: step-3, dispatch 3, on ");
  }
  CHECK_CONTAINS(shell("vkdrift report rows.json").out, "The first to go wrong: step-3");
}

TEST_CASE_FIXTURE(
    Capturing,
    "the repeat that first overflows is kept and named, and so is a race between bindings") {
  REQUIRE(shell("vkdrift capture --output taken -- capture-client overflow race").exit_code == 0);
  const std::vector<Row> rows = rows_of("vkdrift inspect taken", 1);
  CHECK(names_where(rows, Status::fail) == "race:captured ");
  CHECK_CONTAINS(rows.back().reason, "race at taken/shaders/");
  CHECK_CONTAINS(last.out, "finite numbers: grow-2, dispatch 4, made an infinity in element 0");
  for (const Row& row : rows)
    CHECK(required(row.captured).non_finite.empty() == (row.case_name != "grow-2"));
}

TEST_CASE_FIXTURE(Capturing, "an edited shader is held to the captured one") {
  REQUIRE(shell(R"(vkdrift capture --output taken --filter step-2 -- capture-client chain
      change() { sed "s/value \* gain \* scale + bias/$2/" $PROJECT/tests/clients/step.comp >taken/$1.comp; }
      change fused 'fma(value, scale, bias)'; change wrong 'value * scale * 1.0001 + bias'
      change narrow 'unpackHalf2x16(packHalf2x16(vec2(value * scale))).x + bias')")
              .exit_code == 0);
  // Constants go by position too, as they must for a module without names.
  edit("taken", R"(first = cases[0]['variants'][0]
cases[0]['variants'][:0] = [{**first, 'name': name, 'shader': name + '.comp', 'push_constants': {'0': 0.7}} for name in ('fused', 'wrong', 'narrow')])");
  const std::vector<Row> rows = rows_of("vkdrift run taken --time-budget 0.01", 1);
  CHECK(names_where(rows, Status::fail) == "step-2:wrong step-2:narrow ");
  CHECK_CONTAINS(rows[1].reason, "the formula is wrong");
  CHECK(rows[0].time);
  CHECK_CONTAINS(last.out, "Where the GPU time goes");
  CHECK_CONTAINS(shell("vkdrift explain taken --variant wrong").out, "wrong.comp");
  CHECK(
      shell(
          "vkdrift tune taken --budget 1 --output tuned.json && vkdrift run tuned.json --no-timing")
          .exit_code == 0);
}

TEST_CASE_FIXTURE(Capturing, "--against fails a commit that changes what a dispatch computes") {
  const auto capture_with = [&](const char* folder, const char* formula) {
    REQUIRE(
        shell(
            fmt::format(
                R"(sed "s/value \* gain \* scale + bias/{1}/" $PROJECT/tests/clients/step.comp >{0}.comp &&
        glslangValidator -V --target-env vulkan1.2 {0}.comp -o PLAIN.spv && vkdrift capture --output {0} --limit 1 -- capture-client chain)",
                folder, formula))
            .exit_code == 0);
  };
  capture_with("old", "value * scale + bias");
  capture_with("same", "bias + scale * value");
  capture_with("other", "value * scale - bias");
  CHECK(rows_of("vkdrift run same --against old --no-timing").size() == 1);
  CHECK_CONTAINS(last.err, "not captured: later ones (4 dispatches): --limit was reached");
  CHECK_CONTAINS(rows_of("vkdrift run other --against old --no-timing", 1).at(0).reason,
                 "the old capture's shader gives another 'out1'");
}

TEST_CASE_FIXTURE(
    Capturing, "a mask's infinities are judged, and a changed input is not blamed on the device") {
  REQUIRE(
      shell(
          R"(sed 's/value \* gain \* scale + bias/i % 2 == 0 ? value : uintBitsToFloat(0xff800000u)/' $PROJECT/tests/clients/step.comp >mask.comp &&
      glslangValidator -V --target-env vulkan1.2 mask.comp -o PLAIN.spv && vkdrift capture --output taken --limit 1 -- capture-client chain)")
          .exit_code == 0);
  CHECK(required(rows_of("vkdrift inspect taken").at(0).captured).non_finite == "");
  const auto spoil = [&](const char* tensor) {
    edit("taken", fmt::format("with open('taken/' + cases[0]{}['file'], 'r+b') as data: "
                              "data.seek(4); data.write(bytes(4))",
                              tensor));
  };
  spoil("['captured']['outputs']['out1']");
  CHECK_CONTAINS(rows_of("vkdrift inspect taken", 1).at(0).reason, "wrong in 1 of 256");
  spoil("['inputs']['in0']");
  rows_of("vkdrift inspect taken");
  CHECK_CONTAINS(last.out, "0 right, 1 not judged");
}

TEST_CASE_FIXTURE(Capturing, "repeats take no disk") {
  CHECK_CONTAINS(shell("vkdrift capture --output taken -- capture-client repeats").err,
                 "captured 100000 dispatches as 2 cases");
  CHECK(std::stoi(shell("cat taken/*.json taken/data/* | wc -c").out) < 10'000);
}

TEST_CASE_FIXTURE(Capturing, "what ran before a crash or a full disk is usable") {
  const Finished killed = shell("vkdrift capture --output killed -- capture-client chain die");
  CHECK(killed.exit_code == 137);
  CHECK(rows_of("vkdrift inspect killed").size() == 5);

  // The limit is on a file's size, which the journal's reserve reaches after a few dispatches.
  const Finished full = shell(
      "export MESA_SHADER_CACHE_DISABLE=true; vkdrift capture --output full -- prlimit "
      "--fsize=12000 capture-client chain");
  CHECK(full.out == shell("capture-client chain").out);
  CHECK_CONTAINS(full.err, "is the disk full?");
  const std::size_t kept = rows_of("vkdrift inspect full").size();
  CHECK((kept > 0 && kept < 5));
}

TEST_CASE_FIXTURE(Capturing, "the layer can be enabled by hand, for several processes") {
  CHECK(
      shell(
          R"sh(export VK_ADD_LAYER_PATH=$(dirname "$(command -v vkdrift)")/share/vulkan/explicit_layer.d
      export VK_INSTANCE_LAYERS=VK_LAYER_VKDRIFT_capture VKDRIFT_CAPTURE_OUTPUT=taken
      capture-client chain && capture-client chain)sh")
          .exit_code == 0);
  CHECK_CONTAINS(shell("flock --shared taken vkdrift inspect taken").err,
                 "is still being captured");
  const std::vector<Row> rows =
      rows_of("sed -i 4s/shader/broken/ taken/records/000001.v1 && vkdrift inspect taken");
  CHECK_CONTAINS(last.err, "their records are damaged");
  CHECK(rows.size() == 5);
  CHECK(required(rows.at(0).captured).count == 2);
}

TEST_CASE_FIXTURE(Capturing,
                  "a program keeps its streams, arguments and exit code, and a folder its files") {
  const Finished done = shell(
      R"(echo in | vkdrift capture --output taken -- sh -c 'cat; echo "$@"; exit 7' sh --help --output '' 'a,b' '[c]' -- ++)");
  CHECK(done.exit_code == 7);
  CHECK(done.out == "in\n--help --output  a,b [c] -- ++\n");
  CHECK_CONTAINS(done.err, "sh never used Vulkan");
  CHECK_CONTAINS(shell("vkdrift capture --output taken -- capture-client idle").err,
                 "used Vulkan, but");
  CHECK_CONTAINS(shell("vkdrift capture --output taken -- ./absent").err, "cannot run ./absent");
  write("taken/mine", "kept");
  const Finished refused = shell("vkdrift capture --output taken -- echo ran");
  CHECK((refused.exit_code == 2 && refused.out.empty()));
  CHECK_CONTAINS(refused.err, "is not an empty folder");
}

}  // namespace
}  // namespace vkdrift::test
