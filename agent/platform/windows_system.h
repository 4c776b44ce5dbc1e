// Shared by the Windows files of the platform layer.
#pragma once

#include "platform/platform.h"

#include <windows.h>

static inline void restore_last_error(const DWORD *saved) { SetLastError(*saved); }
// Puts the thread's last error back when the function returns.
#define KEEP_LAST_ERROR __attribute__((cleanup(restore_last_error), unused)) DWORD saved_error = GetLastError()

// The agent's text is UTF-8 and its paths have forward slashes; the system's are UTF-16, with backslashes.
enum { PATH_UNITS = 4096 };
bool to_system_path(const char *path, wchar_t wide[PATH_UNITS]);
// Empty where it does not fit.
char *from_system_path(const wchar_t *wide, char *path, size_t size);

void *ntdll_function(const char *name);
// Until a visit returns true. Returns that library, which may be unloaded at any moment.
HMODULE find_library(bool (*visit)(HMODULE library, void *context), void *context);
// A reference to the library that holds an address, for FreeLibrary to give back.
HMODULE hold_library_at(const void *address);
const IMAGE_DATA_DIRECTORY *image_directory(const void *library, int entry);

// In the order of their starts. The handle lasts for the visit.
void visit_threads(void (*visit)(HANDLE thread, void *context), void *context);
// Whether the thread of this system id is running the agent's own work.
bool is_agents(DWORD thread);
// The rest of Warpline knows the main thread by its process's id, as on Linux. No other thread can have that id.
uint32_t agent_thread_id(DWORD system_id);
