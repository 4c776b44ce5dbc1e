// The agent's life in one process: its start and end, its threads, and the GPU APIs that it collects from.
#pragma once

#include "recording/recording.h"

// Safe to call again. False where this process is not to be recorded, or can't be.
bool agent_start(void);
// For a recording that begins and ends while the process runs on.
bool agent_start_again(void);
void agent_stop(void);

// A GPU API that the program has begun to use.
struct backend {
    // Fetches results from the vendor's library. It runs every 50 ms on the agent's thread, and with `last` at the end.
    void (*collect)(bool last);
    // Optional, for windows: has the vendor's library trace, or stop. False if it can't start just now.
    bool (*trace)(bool on);
    struct backend *_Atomic next;
};
// Safe to call again.
void agent_add_backend(struct backend *backend);
void agent_collect_soon(void);
// Once exit has begun nothing is collected unasked, since the vendor's library may be gone. A wait that has just
// returned shows that it is not.
void agent_wait_returned(void);

// Called by lifecycle/.
void agent_ending(int how, uint32_t status);
void agent_exec_failed(void);
void agent_before_fork(void);
void agent_after_fork_in_parent(void);
void agent_after_fork_in_child(void);
void agent_stop_collecting(void);
bool agent_records_this_process(void);
// Ends the agent's threads. If that returns true, the same thread must resume them, and they inherit all that it has.
bool agent_pause_threads(void);
void agent_resume_threads(bool start);
// While paused, once any system call of the agent's could be fatal. It makes none, and ends the recording of this
// process and its forks.
void agent_confined(void);
// Fetches results now, and only ever on the agent's thread and under a deadline: the caller may hold any lock.
void agent_drain(void);
int agent_thread_count(void);
// Grows each time the threads are stopped.
uint32_t agent_thread_generation(void);

// Implemented in lifecycle/, for each system.
// Has agent_ending run ahead of every exit handler registered so far.
void agent_watch_exit(void);
// Whether every thread but the agent's `own_threads` has ended without ending the process.
bool agent_is_alone(int own_threads);
// The last act of the agent's last thread. If the program's are gone too, the process ends as they would have ended it.
void agent_leave_as_last_thread(os_thread self);
