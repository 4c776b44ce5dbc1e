// Java's stacks, through the JVMTI of a HotSpot JVM found in the process. No agent option is needed, so the JVM
// prints no "Picked up JAVA_TOOL_OPTIONS".
#pragma once

#include "stacks/stacks.h"

void jvm_discover(void);
void jvm_add_own_frames(struct stack_walker *walker);

// For the sampler, whose thread joins the JVM as a daemon once a thread's name shows that it has started.
void jvm_note_thread_name(const char *name);
void jvm_forget_threads(void);
// Returns whether the thread is in Thread.sleep, which to the system looks like a wait for a lock.
bool jvm_add_frames_of(struct stack_walker *walker, uint32_t thread);
void jvm_leave(void);
void jvm_forget(void);
