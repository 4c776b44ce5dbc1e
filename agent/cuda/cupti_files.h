// What CUPTI's file is called, and where it lies, on each system.
#pragma once

// Seen from the folder of a CUDA library. The list ends with NULL.
extern const char *const CUPTI_PLACES[];

// The newest one there that is for CUDA `newest` or older. An empty folder means the system's own search.
void *cupti_open_in(const char *folder, int newest);
