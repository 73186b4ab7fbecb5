# Runs on every build, and touches its output only when the commit has changed.
execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --abbrev=12 --exclude *
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT generated/version.cpp CONTENT [[
#include "cmd/version.hpp"
const char* vkdrift::tool_version() { return "@VERSION@"; }
const char* vkdrift::tool_commit() { return "@commit@"; }
]])
