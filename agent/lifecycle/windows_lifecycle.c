// Tells the agent when it has been loaded, and when the process ends.
//
// ExitProcess ends all other threads before it tells any library, and by then the vendor's can no longer hand over its
// records. Every orderly end passes through RtlExitUserProcess first, so the agent stands in for that function in the
// import tables of the libraries that call it.
#include "agent.h"
#include "platform/windows_system.h"

static void(NTAPI *exit_process)(LONG status);
static _Atomic(HANDLE) last_ended_thread;

static void NTAPI on_exit_process(LONG status) {
    agent_ending(ENDING_EXIT, (uint32_t)status);
    // The sampler must not be ended while it holds this thread still.
    agent_stop_collecting();
    exit_process(status);
}

static bool redirect_exit(HMODULE library, void *unused) {
    (void)unused;
    if (!hold_library_at(library)) {
        return false;
    }
    const IMAGE_DATA_DIRECTORY *imports = image_directory(library, IMAGE_DIRECTORY_ENTRY_IMPORT);
    const IMAGE_IMPORT_DESCRIPTOR *source = (void *)((char *)library + imports->VirtualAddress);
    for (; imports->Size && source->Name; source++) {
        for (void **slot = (void **)((char *)library + source->FirstThunk); *slot; slot++) {
            if (*slot == (void *)exit_process) {
                os_patch(slot, &(void *){(void *)on_exit_process}, sizeof *slot);
            }
        }
    }
    FreeLibrary(library);
    return false;
}

void agent_watch_exit(void) {
    exit_process = ntdll_function("RtlExitUserProcess");
    find_library(redirect_exit, NULL);
}

static void note_thread_end(void) {
    HANDLE process = GetCurrentProcess();
    HANDLE thread = NULL;
    if (DuplicateHandle(process, GetCurrentThread(), process, &thread, THREAD_QUERY_LIMITED_INFORMATION, FALSE, 0)) {
        HANDLE before = atomic_exchange(&last_ended_thread, thread);
        if (before) {
            CloseHandle(before);
        }
    }
}

// Those of the program, and then the agent's.
static void count_thread(HANDLE thread, void *counts) { ((int *)counts)[is_agents(GetThreadId(thread))]++; }

// A process ends with its last thread, and with that thread's status. So where only ours are left, this ends it.
bool agent_is_alone(int own_threads) {
    // That number is out of date if warpline.record() is stopping the sampler just now.
    (void)own_threads;
    int counts[2] = {0};
    DWORD status = 0;
    if (last_ended_thread) {
        visit_threads(count_thread, counts);
    }
    if (counts[0] == 0 && counts[1] > 0 && GetExitCodeThread(last_ended_thread, &status)) {
        ExitProcess(status);
    }
    return false;
}

void agent_leave_as_last_thread(os_thread self) { CloseHandle((HANDLE)self); }

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *unused) {
    KEEP_LAST_ERROR;
    (void)unused;
    if (reason == DLL_PROCESS_ATTACH) {
        // Its threads and its stand-in for the exit outlive any FreeLibrary.
        os_keep_loaded(self);
        if (agent_start()) {
            agent_watch_exit();
        }
    } else if (reason == DLL_THREAD_DETACH) {
        note_thread_end();
    }
    return TRUE;
}
