#include "kernels/interpreter/interpretation.hpp"

#include <fmt/core.h>

#include "kernels/interpreter/binding.hpp"
#include "kernels/interpreter/limits.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/shader/validation.hpp"

namespace vkdrift::interpreter {
namespace {

std::uint16_t stamp_of(std::size_t pass) { return pass % UINT16_MAX + 1; }

Program decode_naming_gaps(const Spirv& spirv, const Setting& setting, Sites& sites) {
  try {
    return decode(spirv, setting, sites);
  } catch (const UnknownInstruction& unknown) {
    const std::string extension = beyond_validator(spirv);
    throw Uninterpretable(extension.empty()
                              ? "the instruction " + opcode_name(unknown.opcode)
                              : fmt::format("{}, perhaps of {}", unknown.what(), extension));
  }
}

}  // namespace

Interpretation::Interpretation(const Plan& plan, const NamedTensors& inputs,
                               const std::shared_ptr<Memory>& memory, ShaderCache& shaders,
                               ThreadPool& pool, const Options& options)
    : Execution(plan, inputs, memory), memory_(memory), pool_(pool), options_(options) {
  std::vector<Program*> decoded;
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    const Pass& pass = plan.passes[index];
    if (std::holds_alternative<HostCall>(pass.work))
      throw std::logic_error("a Vulkan plan holds a CPU pass");
    const auto* dispatch = std::get_if<Dispatch>(&pass.work);
    if (dispatch == nullptr) continue;
    const ShaderId& shader = dispatch->shader;
    Setting setting =
        setting_of(plan, pass, shaders.get(shader).interface, *memory, argument_blocks_);
    setting.subgroup_size =
        shader.subgroup_size != 0 ? shader.subgroup_size : options.subgroup_size;
    setting.perturbed = options.perturbed;
    if (setting.subgroup_size > largest_subgroup)
      throw Uninterpretable(fmt::format("subgroups of more than {} lanes", largest_subgroup));
    Program& program = programs_[index] =
        decode_naming_gaps(shaders.with_lines(shader), setting, sites_);
    program.requires_subgroup_size = shader.subgroup_size != 0;
    has_own_ = has_own_ || program.is_own;
    decoded.push_back(&program);
  }
  // A copy takes the twins along, granule for granule.
  for (const Pass& pass : plan.passes) {
    if (!std::holds_alternative<Copy>(pass.work)) continue;
    reconcile_aliases(decoded);
    Buffer& from = buffer_of(pass.bindings.front());
    Buffer& to = buffer_of(pass.bindings.back());
    from.granule = to.granule = std::min(from.granule, to.granule);
  }
  reconcile_aliases(decoded);
  if (!options.sample.budget && !options.sample.only) check_size();
}

void Interpretation::check_size() const {
  std::map<const Buffer*, std::size_t> granules;
  for (const Program* program : programs()) {
    for (const Region& region : program->regions) {
      if (region.buffer != nullptr && region.is_written)
        granules[region.buffer] = region.size / region.granule;
    }
  }
  std::size_t total = 0;
  for (const auto& entry : granules) total += entry.second;
  if (total > most_shadowed)
    throw Uninterpretable(
        fmt::format("it may write {} elements, and the limit is {}", total, most_shadowed));
}

std::vector<const Program*> Interpretation::programs() const {
  return transformed(programs_, [](const auto& entry) { return &entry.second; });
}

void Interpretation::run_beside(Execution* device) {
  const std::size_t passes = plan().passes.size();
  std::size_t device_passes = 0;
  device_after_ = [&](std::size_t pass) {
    if (device != nullptr && device_passes == 0) device->reset({});
    for (; device != nullptr && device_passes <= pass; ++device_passes)
      device->run_pass(device_passes);
    return device;
  };
  for (std::size_t index = 0; index < passes && (index == 0 || coverage_.obstacle.empty()); ++index)
    run_pass(index);
  if (device_passes > 0) device_after_(passes - 1);
  device_after_ = {};
  if (coverage_.obstacle.empty()) note_undefined_outputs();
}

void Interpretation::run_pass(std::size_t index) {
  if (index == 0) {
    seen_ = {};
    coverage_ = {};
    is_whole_ = true;
    for (const Program* program : programs())
      coverage_.total += counts(*program) ? program->workgroup_count() : 0;
  }
  const Pass& pass = plan().passes.at(index);
  if (programs_.contains(index)) return run_program(index, programs_[index]);
  Buffer& target = buffer_of(pass.bindings.back());
  if (std::holds_alternative<Copy>(pass.work)) return target.copy(buffer_of(pass.bindings.front()));
  target.forget();
  std::ranges::fill(target.bytes, std::byte{});
}

void Interpretation::run_program(std::size_t index, const Program& program) {
  Sample sample = options_.sample;
  if (sample.budget) *sample.budget /= programs_.size() * (counts(program) ? 1 : 2);
  const Coverage done = run_dispatch(program, stamp_of(index), sample, pool_, seen_);
  coverage_.workgroups += counts(program) ? done.workgroups : 0;
  coverage_.obstacle = done.obstacle;
  if (done.is_whole()) return;
  is_whole_ = false;
  const bool is_needed = index + 1 < plan().passes.size() && done.obstacle.empty() && device_after_;
  Execution* device = is_needed ? device_after_(index) : nullptr;
  // Atomics have made only a part of each sum.
  const auto kept = program.has_buffer_atomics ? std::nullopt : std::optional(stamp_of(index));
  const std::vector<Binding>& bindings = plan().passes[index].bindings;
  for (std::size_t slot = 0; slot < bindings.size(); ++slot) {
    if (!program.regions[slot].is_written) continue;
    const Tensor held =
        device != nullptr ? device->read_memory(bindings[slot].view) : Tensor({DType::u8, {0}});
    buffer_of(bindings[slot]).adopt(held.bytes(), kept);
  }
}

void Interpretation::adopt_bindings(std::size_t pass, Execution& device) {
  for (const Binding binding : plan().passes[pass].bindings)
    buffer_of(binding).adopt(device.read_memory(binding.view).bytes(), std::nullopt);
}

void Interpretation::note_undefined_outputs() {
  for (ViewId id = 0; id < plan().views.size(); ++id) {
    const Elements all = elements(id);
    for (std::size_t i = 0; plan().views[id].role == Role::output && i < all.size(); ++i) {
      if (!all.is_stored(i)) continue;
      const Element element = all[i];
      const Marks marks = element.marks;
      if (marks.unknown == 0 || marks.cause == Cause::reported || !element.store) continue;
      // A pass of ours that unpacks the output is not where to look.
      const bool has_own_store =
          !sites_[element.store->site].is_own && seen_.undefined_stores.contains(marks.origin);
      Site reached = has_own_store ? seen_.undefined_stores[marks.origin] : element.store->site;
      if (seen_.undefined_choices.contains(marks.origin))
        reached = seen_.undefined_choices[marks.origin];
      if (has_own_ && !sites_[marks.origin].is_own) continue;
      if (Defect* defect =
              seen_.defects.add(Defect::Kind::undefined_output, reached, marks.origin)) {
        defect->object = plan().views[id].name;
        defect->index = static_cast<std::int64_t>(i);
        defect->cause = marks.cause;
      }
    }
  }
}

double Interpretation::time(Phase /*phase*/, std::size_t /*repeats*/) {
  throw std::logic_error("the interpreter takes no times");
}

}  // namespace vkdrift::interpreter
