#include "cmd/diagnose/bundle.hpp"

#include <fmt/core.h>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include "cmd/config/tuned_config.hpp"
#include "cmd/engine/workload.hpp"
#include "cmd/outcome.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"
#include "kernels/shader/arguments.hpp"
#include "kernels/shader/cache.hpp"
#include "kernels/shader/matrices.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/translation.hpp"
#include "kernels/tensor/npy.hpp"

namespace vkdrift {

namespace {

template <typename Items>
std::string bytes_of(const Items& items) {
  const auto bytes = std::as_bytes(std::span(items));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Writes plan.txt, whose lines replay.cpp explains, and the files that it names.
class PlanWriter {
 public:
  PlanWriter(const Plan& plan, Bundle& bundle)
      : plan_(plan), bundle_(bundle), next_buffer_(plan.allocations.size()) {}

  /// Returns the NumPy file of a view that is given.
  std::string add_buffer(ViewId id, const NamedTensors& inputs) {
    const View& view = plan_.views[id];
    if (plan_.allocation_of(id).image)
      throw UsageError(
          "the replayer has no images; choose a row that keeps its tensors in buffers");
    if (view.allocation != id || (view.is_given() && !view.layout.is_dense()))
      throw UsageError("the replayer has no strided or overlapping tensors; choose another row");
    std::string npy = fmt::format("input-{}.npy", id);
    std::string loaded = "-";
    if (view.is_given()) {
      const Tensor values = given_for(view, inputs);
      bundle_[loaded = npy] = npy_bytes(values);
      if (format_of(values.dtype()).numpy.empty())
        bundle_[loaded = fmt::format("input-{}.bin", id)] = bytes_of(values.bytes());
    }
    add_line(fmt::format("buffer {} {} {}", plan_.allocation_of(id).size,
                         contents_word(view.type.dtype, Poison::nan), loaded),
             view.name);
    return npy;
  }

  void add_check(ViewId id, const std::string& file) {
    const TensorType& type = plan_.views[id].type;
    add_line(fmt::format("check {} {} {} {}", id, size_of(type.dtype),
                         -std::ilogb(spacing_of(type.dtype).epsilon), file),
             format_type(type));
  }

  void add_pass(const Pass& pass, const std::string& name) {
    const auto* dispatch = std::get_if<Dispatch>(&pass.work);
    if (dispatch == nullptr)
      return add_line(fmt::format("zero {}", pass.bindings.front().view), pass.label);
    const CompiledShader& shader = shaders_.get(dispatch->shader);
    if (has_cooperative_matrices(shader.spirv))
      throw UsageError("the replayer has no cooperative matrices; choose another variant");
    const ShaderInterface& interface = shader.interface;
    for (std::size_t slot = 0; slot < pass.bindings.size(); ++slot) {
      const Resource& resource = interface.resources[slot];
      const View& view = plan_.views[pass.bindings[slot].view];
      add_line(
          fmt::format(
              "storage {} {} {} {}", resource.set, resource.number, pass.bindings[slot].view,
              std::max(round_up(view.memory_type().byte_size(), resource.stride), resource.stride)),
          view.name);
    }
    const PackedArguments arguments = pack_arguments(dispatch->arguments, interface);
    for (std::size_t i = 0; i < arguments.uniform_blocks.size(); ++i) {
      const ArgumentBlock& block = interface.uniform_blocks[i];
      const std::string file = fmt::format("{}-uniform-{}.bin", name, i);
      bundle_[file] = bytes_of(arguments.uniform_blocks[i]);
      add_line(fmt::format("buffer {} 0 {}", bundle_[file].size(), file), block.name);
      add_line(fmt::format("uniform {} {} {} {}", block.set, block.number, next_buffer_++,
                           round_up(bundle_[file].size(), 16)),
               block.name);
    }
    const Spirv spirv = with_defaults(shader.spirv, interface.spec_constants);
    bundle_[name + ".spv"] = bytes_of(spirv);
    bundle_[name + "-push.bin"] = bytes_of(arguments.push_constants);
    const std::string glsl = translate(spirv, Target::glsl).source;
    bundle_[name + (glsl.empty() ? ".spvasm" : ".comp")] = glsl.empty() ? disassemble(spirv) : glsl;
    const auto [x, y, z] = dispatch->workgroups;
    add_line(fmt::format("dispatch {0}.spv {1} {0}-push.bin {2} {3} {4}", name,
                         interface.entry_point, x, y, z),
             pass.label);
  }

  void add_line(const std::string& line, const std::string& comment) {
    bundle_["plan.txt"] += line + "  # " + plain_text(comment) + '\n';
  }

 private:
  const Plan& plan_;
  Bundle& bundle_;
  ShaderCache shaders_;
  AllocationId next_buffer_;
};

}  // namespace

Bundle make_bundle(const Trial& trial, Backend& backend, ThreadPool& pool,
                   const std::string& row_config) {
  const Plan plan = std::get<Plan>(plan_for(trial, backend.limits()));
  const Workload workload(std::make_shared<StoredInputs>(trial, pool), pool, &backend);
  Bundle bundle;
  for (const auto& [path, text] : replayer_files())
    bundle[std::filesystem::path(path).filename()] = text;
  auto config = nlohmann::ordered_json::parse(row_config);

  PlanWriter writer(plan, bundle);
  for (ViewId id = 0; id < plan.views.size(); ++id) {
    const std::string file = writer.add_buffer(id, workload.inputs());
    if (plan.views[id].role != Role::input) continue;
    auto& tensor = config["cases"][0]["inputs"][plan.views[id].name];
    if (!tensor.contains("file")) continue;
    tensor = {{"file", file}};
    const DType dtype = trial.source->problem.inputs.at(plan.views[id].name).dtype;
    if (dtype != result_of_moving(dtype)) tensor["dtype"] = name_of(dtype);
  }
  for (std::size_t i = 0; i < plan.passes.size(); ++i)
    writer.add_pass(plan.passes[i], fmt::format("pass-{}", i + 1));
  for (std::size_t i = 0; i < workload.outputs().size(); ++i) {
    const ViewId id = plan.output(workload.outputs()[i].name);
    const std::string file = i == 0 ? "expected.bin" : fmt::format("expected-{}.bin", i + 1);
    writer.add_check(id, file);
    bundle[file] = bytes_of(accepted_ranges(workload.standard(i), plan.views[id].type));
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
not what a shader writes outside its buffers.

| file | contents |
|---|---|
| `plan.txt` | The buffers and the passes, in order. `replay.cpp` explains its lines. |
| `pass-N.spv` | What runs, with any emulation built in. Replace it to try a fix. |
| `pass-N.comp` | The same for reading, translated back by SPIRV-Cross. |
| `input-N.npy` | The inputs and constants, as stored. A format that NumPy lacks is in `input-N.bin`. |
| `expected.bin` | For each element two little-endian f64: the right value and the allowed error. |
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
