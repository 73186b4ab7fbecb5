#include "cmd/diagnose/bundle.hpp"

#include <fmt/core.h>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include "cmd/config/tuned_config.hpp"
#include "cmd/engine/original.hpp"
#include "cmd/inspect/exact.hpp"
#include "cmd/outcome.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/interpreter/backend.hpp"
#include "kernels/tensor/npy.hpp"

namespace vkdrift {

Bundle make_bundle(const Trial& trial, Backend& backend, ThreadPool& pool,
                   const std::string& row_config) {
  const Plan plan = std::get<Plan>(plan_for(trial, backend.limits()));
  const auto inputs = std::make_shared<StoredInputs>(trial, pool, plan.conversions);
  Interpreter interpreter(pool);
  std::unique_ptr<interpreter::Interpretation> run;
  std::optional<Original> original;
  Workload::MakeReference exact;
  if (trial.source->is_exact) {
    run = interpreter.interpret(plan, inputs->tensors,
                                {.subgroup_size = backend.limits().subgroup_size});
    run->run();
    if (!run->is_whole())
      throw std::runtime_error("there is no exact reference: " + run->coverage().obstacle);
    if (trial.source->captured) original.emplace(trial, inputs->tensors, interpreter);
    exact = std::bind_front(reference_for_edit, std::cref(original ? original->run() : *run),
                            std::cref(*run));
  }
  const Workload workload(inputs, pool, &backend, exact);
  Bundle bundle = replay_files(plan, workload);
  for (const auto& [path, text] : replayer_files())
    bundle[std::filesystem::path(path).filename()] = text;
  auto config = nlohmann::ordered_json::parse(row_config);
  std::size_t number = 0;
  for (const auto& [name, values] : workload.inputs()) {
    const std::string file = fmt::format("input-{}.npy", number++);
    bundle[file] = npy_bytes(values);
    auto& tensor = config["cases"][0]["inputs"][name];
    if (!tensor.contains("file")) continue;
    tensor = {{"file", file}};
    const DType dtype = trial.source->problem.inputs.at(name).dtype;
    if (dtype != result_of_moving(dtype)) tensor["dtype"] = name_of(dtype);
  }
  for (const auto& [name, result] : trial.source->captured.value_or(Captured()).outputs) {
    const std::string file = fmt::format("result-{}.bin", number++);
    const Tensor values = result.make(0, pool);
    bundle[file] = {reinterpret_cast<const char*>(values.bytes().data()), values.bytes().size()};
    config["cases"][0]["captured"]["outputs"][name]["file"] = file;
  }
  bundle["config.json"] = format_config(config);
  return bundle;
}

std::string bundle_readme(const Explanation& explanation, const DeviceRecord& device) {
  return fmt::format(R"(# A kernel to replay

Seen on {}; {}; Vulkan {}.

```
{}```

`make run` needs a C++17 compiler, Vulkan's header and its loader. It prints `got` and `want`, and
fails while they differ. `make run DEVICE=1` picks another device. It checks the output's values, and
not what a shader writes outside its buffers, nor a race that this device hides.

| file | contents |
|---|---|
| `plan.txt` | The buffers and the passes, in order. `replay.cpp` explains its lines. |
| `pass-N.spv` | What runs, with any emulation built in. Replace it to try a fix. |
| `pass-N.comp` | The same for reading, translated back by SPIRV-Cross. |
| `input-N.npy` | The inputs, as stored. A format that NumPy lacks is in f32. |
| `buffer-N.bin` | What a buffer or an image starts with. |
| `expected.bin` | For each element in memory two little-endian f64: the right value and the allowed error, which is -1 in a gap. |
| `result-N.bin` | For a captured case, what the program got. |
| `config.json` | The row, for `vkdrift run`. |

For Android, with the NDK's compiler on the path:

```sh
make CXX=aarch64-linux-android29-clang++ LDFLAGS=-static-libstdc++
adb push . /data/local/tmp/bundle
adb shell 'cd /data/local/tmp/bundle && chmod +x replay && ./replay'
```
)",
                     plain_text(device.name), plain_text(device.driver), device.api,
                     render_explanation(explanation, {}));
}

}  // namespace vkdrift
