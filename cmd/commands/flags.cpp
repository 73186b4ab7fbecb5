#include "cmd/commands/flags.hpp"

#include <fmt/format.h>
#include <iostream>
#include "cmd/diagnose/probe.hpp"
#include "cmd/text/plain_text.hpp"
#include "cmd/text/whole_text.hpp"
#include "kernels/ops/catalog.hpp"

namespace vkdrift {
namespace {

constexpr const char* choosing_rows = "Choosing rows";

/// Has a selection imitate a profile, and says on standard error how far that goes.
void select_profile(const std::string& file, Selection& selection) {
  const Profile profile = load_profile(file);
  const Imitation imitation = imitation_of(profile);
  selection.profile_file = file;
  selection.profile = imitation.emulation;
  std::cerr << plain_text(fmt::format("vkdrift: imitating {} with {}.", profile.device.name,
                                      fmt::join(imitation.emulation.behaviours.names(), ", ")))
            << '\n'
            << plain_text(fmt::format(
                   "vkdrift: these cannot be imitated: {}. Nor is a behaviour of this device "
                   "undone. `vkdrift probe --profile {}` shows what still differs.",
                   fmt::join(imitation.out_of_reach, ", "), shell_word(file)))
            << '\n';
}

Shard shard_in(const std::string& text) {
  const std::size_t slash = text.find('/');
  Shard shard{.index = whole_text_as<std::size_t>(text.substr(0, slash)).value_or(0),
              .count = whole_text_as<std::size_t>(text.substr(slash + 1)).value_or(0)};
  if (slash == std::string::npos || shard.index < 1 || shard.index > shard.count ||
      shard.count > most_shards)
    throw BadValue(text, fmt::format("I/N, with I from 1 to N and N up to {}", most_shards));
  return shard;
}

Flag list_flag(std::string name, Words& values, std::string help, Names choices) {
  return Flag{std::move(name), text_values(values, "LIST"), std::move(help), std::move(choices)}
      .with_commas();
}

}  // namespace

Flag op_flag(std::string& op) {
  return Flag{"op", text_value(op), "An op from `vkdrift list`", names_of(catalog())}.required();
}

Flag config_flag(RunOptions& options, std::string help) {
  return Flag{"config", text_values(options.configs, "FILE", 1), std::move(help)}.required();
}

Flag filter_flag(Words& filters) {
  return Flag{"--filter", text_values(filters, "GLOB"), "Only rows whose whole id matches"}
      .in_rerun(2);
}

Flag device_flag(std::string& device) {
  return Flag{"--device", text_value(device, "INDEX|NAME"),
              "The Vulkan device (default: the best GPU)"}
      .in_rerun(4);
}

Flag validation_flag(RunOptions& options) {
  return Flag{"--validation-layers", switch_value(options.validation_layers),
              "Make a message from the Khronos validation layer an error"}
      .in_rerun(6);
}

Flag inspection_flag(RunOptions& options) {
  const auto set = [&](const std::string& text) {
    const auto* found = std::ranges::find(inspection_names, text);
    if (found == inspection_names.end()) throw BadValue(text, "off, sample or all");
    options.inspection = static_cast<Inspection>(found - inspection_names.begin());
  };
  const auto get = [&] {
    return Words{std::string(inspection_names[static_cast<std::size_t>(options.inspection)])};
  };
  return Flag{"--inspect",
              {"HOW", set, get},
              "Interpret your shaders' workgroups: off, sample (default) or all",
              {inspection_names.begin(), inspection_names.end()}}
      .in_rerun(6);
}

Flag shard_flag(RunOptions& options) {
  const Value shard{"I/N", [&](const std::string& text) { options.shard = shard_in(text); }};
  return {"--shard", shard, "Only part I of N equal parts", {}, choosing_rows};
}

Flags emulation_flags(Selection& selection) {
  const Names names = names_of(all_behaviours);
  Value profile = text_value(selection.profile_file, "FILE");
  profile.set = [&](const std::string& file) { select_profile(file, selection); };
  return in_group(
      choosing_rows,
      {list_flag("--emulate", selection.emulate,
                 fmt::format("Imitate: {}, or none", fmt::join(names, ", ")), names)
           .in_rerun(4),
       Flag{"--profile", profile, "Imitate the device that `probe --json` described"}.in_rerun(4)});
}

Flags row_flags(RunOptions& options) {
  Selection& chosen = options.selection;
  const Flags choosing{
      list_flag("--backend", chosen.backends, "vulkan or cpu, in place of each case's list",
                names_of(all_backends))
          .in_rerun(3),
      list_flag("--precision", chosen.precisions, "f32, f16-storage or f16, likewise",
                names_of(all_precisions))
          .in_rerun(3),
      list_flag("--variant", chosen.variants, "Variant names, likewise", all_variant_names())
          .in_rerun(3),
      Flag{"--standard", text_value(chosen.standard, "NAME"), "careful or vulkan, likewise",
           names_of(all_standards)}
          .in_rerun(4),
      filter_flag(chosen.filters),
      Flag{"--seed", whole_value(chosen.seed), "Added to each random tensor's own seed"}.in_rerun(
          4)};
  const Flags running{device_flag(options.device),
                      Flag{"--repeat", whole_value(options.repeat, 1, 1000000),
                           "Check each row this often, for races"}
                          .in_rerun(6),
                      Flag{"--timeout", seconds_value(options.timeout_seconds),
                           "The limit for one row (default: 600)"}
                          .in_rerun(6)};
  return emulation_flags(chosen) + in_group(choosing_rows, choosing) + in_group("Running", running);
}

Flags gate_flags(GateRules& rules) {
  const auto set_alpha = [&](const std::string& text) {
    rules.alpha = whole_text_as<double>(text).value_or(0);
    if (!(rules.alpha > 0 && rules.alpha < 0.5)) throw BadValue(text, "above 0 and below 0.5");
  };
  return {
      {"--time-threshold", percent_value([&](double share) { rules.time_threshold = share; }),
       "The least slowdown that counts (default: 2 on a GPU, 10 on a processor)"},
      {"--drift-threshold", percent_value([&](double share) { rules.drift_threshold = share; }),
       "The least growth of drift that counts (default: 10)"},
      {"--alpha", {"P", set_alpha}, "The chance of a false alarm, over all rows (default: 0.01)"},
      {"--allow-missing", switch_value(rules.allow_missing),
       "Do not fail for missing or newly skipped rows"}};
}

}  // namespace vkdrift
