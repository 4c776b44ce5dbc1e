// What agent.c asks of the collector. The rest of its functions are in agent.h.
#pragma once

#include <stdbool.h>

// Starts the sampler too.
void collector_start(void);
// Fetches the last results: on the collector's thread where there is one, or else on this one.
void collector_drain(void);
// False if one of them can't start just now.
bool collector_trace_backends(bool on);
bool collector_has_backends(void);
// After fork.
void collector_forget(void);
