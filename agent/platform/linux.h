// Shared by the Linux files of the platform layer.
#pragma once

#include "platform/platform.h"

#include <errno.h>

static inline void restore_errno(const int *saved) { errno = *saved; }
// Puts errno back when the function returns.
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) int saved_errno = errno

// Fields of /proc/PID/stat, numbered as proc(5) numbers them.
enum { STAT_STATE = 3, STAT_THREADS = 20, STAT_BLOCKED_SIGNALS = 32 };
const char *linux_stat_field(const char *stat, int field);
