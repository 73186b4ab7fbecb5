#include <iostream>
#include "cmd/commands/commands.hpp"
#include "cmd/commands/flags.hpp"
#include "cmd/diagnose/harness.hpp"
#include "cmd/report/terminal.hpp"
#include "kernels/platform/files.hpp"

namespace vkdrift {
namespace {

struct ProbeOptions {
  std::vector<std::string> profiles;  ///< one to show, or two to compare, in place of probing
  std::string device;
  Selection selection;  ///< for its emulation
  double timeout_seconds = default_timeout_seconds;
  std::string json_file;
};

ExitCode probe_or_show(const ProbeOptions& options) {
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
  const Trial trial{.backend = BackendKind::vulkan,
                    .emulation = emulation_of(options.selection, {})};
  const Profile profile = Harness({trial}, options.device, options.timeout_seconds).probe(trial);
  if (!options.json_file.empty()) write_atomically(options.json_file, {profile_to_json(profile)});
  std::cout << render_profile(profile, palette);
  if (options.selection.profile)
    std::cout << "\nThe profile's device beside this imitation of it:\n"
              << render_profile_differences(load_profile(options.selection.profile_file), profile,
                                            palette);
  return ExitCode::ok;
}

}  // namespace

Command probe_command() {
  const auto options = std::make_shared<ProbeOptions>();
  const Flags flags = Flags{{"profiles,--compare", text_values(options->profiles, "FILE", 2),
                             "In place of that, show one profile or compare two"},
                            device_flag(options->device),
                            {"--timeout", seconds_value(options->timeout_seconds),
                             "The limit for probing (default: 600)"}} +
                      emulation_flags(options->selection) +
                      Flags{{"--json", path_value(options->json_file), "Write the profile"}};
  return {"probe", "Measure how a device really does arithmetic", flags,
          [options] { return probe_or_show(*options); }};
}

}  // namespace vkdrift
