#include "cmd/commands/commands.hpp"
#include "cmd/commands/run.hpp"

namespace vkdrift {

Command inspect_command(const Invocation& invocation) {
  const auto options = std::make_shared<RunOptions>(
      RunOptions{.invocation = invocation, .no_timing = true, .interprets = true});
  Flags flags = run_flags(*options);
  std::erase_if(flags, [](const Flag& flag) {
    return flag.group == "Timing" ||
           is_one_of<std::string>(flag.name,
                                  {"--validation-layers", "--inspect", "--against", "--retries",
                                   "--time-threshold", "--alpha", "--benchmark-json"});
  });
  for (Flag& flag : flags) {
    if (is_one_of<std::string>(flag.name, {"--device", "--repeat", "--no-timing", "--verbose"}))
      flag.help = "As for `run`; it changes nothing here";
  }
  flags[0].help = "Configs or folders of them";
  flags[0].is_required = true;
  return {"inspect", "Find races and lost precision by line, without a device", flags,
          [options] { return run_rows(*options); }};
}

}  // namespace vkdrift
