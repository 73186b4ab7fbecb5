#include "cmd/commands/probe.hpp"

#include <fmt/format.h>
#include <iostream>
#include "cmd/commands/report_files.hpp"
#include "cmd/diagnose/harness.hpp"
#include "cmd/diagnose/probe.hpp"
#include "cmd/report/profile.hpp"
#include "cmd/text/plain_text.hpp"
#include "cmd/text/shell_word.hpp"
#include "kernels/platform/atomic_file.hpp"

namespace vkdrift {

ExitCode probe_command(const ProbeOptions& options) {
  const Palette palette = Palette::for_standard_output();
  const auto& files = options.profiles;
  if (!files.empty()) {
    if (!options.json_file.empty())
      throw UsageError("--json writes a new probe, and not a stored profile; remove one of them");
    const Profile first = load_profile(files[0]);
    std::cout << (files.size() == 1
                      ? render_profile(first, palette)
                      : render_profile_differences(first, load_profile(files[1]), palette));
    return ExitCode::ok;
  }
  check_output_file("--json", options.json_file, {options.selection.profile_file});
  const Trial trial{.backend = BackendKind::vulkan, .emulation = emulation_of(options.selection, {})};
  const Profile profile = Harness({trial}, options.device, options.timeout_seconds).probe(trial);
  if (!options.json_file.empty()) write_atomically(options.json_file, {profile_to_json(profile)});
  std::cout << render_profile(profile, palette);
  if (options.selection.profile)
    std::cout << "\nThe profile's device beside this imitation of it:\n"
              << render_profile_differences(load_profile(options.selection.profile_file), profile,
                                            palette);
  return ExitCode::ok;
}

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

}  // namespace vkdrift
