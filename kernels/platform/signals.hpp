#pragma once

namespace vkdrift {

/// For a command that writes files: a pager that quits must not take them with it.
void survive_closed_pipes();

/// Makes passing `ulimit -f` an error, after which a draft can be removed.
void survive_file_size_limit();

/// From now on Ctrl-C, SIGTERM and SIGHUP are only noted, so that finished rows can be saved.
void defer_interrupts();

bool was_interrupted();

/// Ends the process by the noted signal, as shells and CI runners expect. Returns if there is none.
void obey_interrupt();

/// Unwinds from a wait. No std::exception, so that nothing takes it for a failure.
struct Interrupted {};

/// Since some fixed moment.
double wall_seconds();

}  // namespace vkdrift
