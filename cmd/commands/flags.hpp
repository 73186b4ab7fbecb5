#pragma once

#include "cmd/commands/run.hpp"

// The flags that several commands have.

namespace vkdrift {

Flag op_flag(std::string& op);
/// For a command that takes just one.
Flag config_flag(RunOptions& options, std::string help);
Flag filter_flag(Words& filters);
Flag device_flag(std::string& device);
Flag inspection_flag(RunOptions& options);
Flag validation_flag(RunOptions& options);
Flag shard_flag(RunOptions& options);
Flags emulation_flags(Selection& selection);
/// Those of every command that runs rows.
Flags row_flags(RunOptions& options);
Flags gate_flags(GateRules& rules);

}  // namespace vkdrift
