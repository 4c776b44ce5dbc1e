// Clocks, waits, threads and the environment.
#include "platform/windows_system.h"

#include <string.h>
#include <winternl.h>

uint64_t os_now(void) {
    LARGE_INTEGER rate;
    LARGE_INTEGER now;
    QueryPerformanceFrequency(&rate);
    QueryPerformanceCounter(&now);
    return (uint64_t)(now.QuadPart / rate.QuadPart * SECOND + now.QuadPart % rate.QuadPart * SECOND / rate.QuadPart);
}

uint32_t os_process_id(void) { return GetCurrentProcessId(); }

uint32_t os_parent_id(void) {
    PROCESS_BASIC_INFORMATION process = {0};
    NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &process, sizeof process, NULL);
    return (uint32_t)process.InheritedFromUniqueProcessId;
}

uint32_t os_thread_id(void) { return agent_thread_id(GetCurrentThreadId()); }

static int to_utf8(const wchar_t *wide, char *text, size_t size) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, NULL, NULL);
}

bool to_system_path(const char *path, wchar_t wide[PATH_UNITS]) {
    int length = MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, PATH_UNITS);
    for (int i = 0; i < length; i++) {
        wide[i] = wide[i] == L'/' ? L'\\' : wide[i];
    }
    return length > 0;
}

char *from_system_path(const wchar_t *wide, char *path, size_t size) {
    if (!to_utf8(wcsncmp(wide, L"\\\\?\\", 4) == 0 && wide[4] && wide[5] == L':' ? wide + 4 : wide, path, size)) {
        path[0] = 0;
    }
    for (char *slash = path; (slash = strchr(slash, '\\'));) {
        *slash = '/';
    }
    return path;
}

// CommandLineToArgvW would load the shell's libraries into the program.
size_t os_command_line(char *buffer, size_t size) {
    KEEP_LAST_ERROR;
    if (!to_utf8(GetCommandLineW(), buffer, size)) {
        return 0;
    }
    char *to = buffer;
    for (const char *from = buffer + strspn(buffer, " \t"); *from;) {
        bool quoted = false;
        while (*from && (quoted || (*from != ' ' && *from != '\t'))) {
            size_t slashes = strspn(from, "\\");
            if (from[slashes] != '"') {
                size_t plain = slashes ? slashes : 1;
                memmove(to, from, plain);
                to += plain;
                from += plain;
                continue;
            }
            memset(to, '\\', slashes / 2);
            to += slashes / 2;
            from += slashes + 1;
            if (slashes % 2 || (quoted && *from == '"')) {
                from += slashes % 2 == 0;
                *to++ = '"';
            } else {
                quoted = !quoted;
            }
        }
        from += strspn(from, " \t");
        *to++ = 0;
    }
    return (size_t)(to - buffer);
}

const char *os_working_folder(char *buffer, size_t size) {
    KEEP_LAST_ERROR;
    wchar_t folder[PATH_UNITS];
    DWORD length = GetCurrentDirectoryW(PATH_UNITS, folder);
    return length && length < PATH_UNITS ? from_system_path(folder, buffer, size) : NULL;
}

// The C library has only a copy from when it was loaded, in the local code page. Values are few, and never freed.
const char *os_variable(const char *name) {
    KEEP_LAST_ERROR;
    wchar_t wide_name[256];
    DWORD units = MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, ARRAYSIZE(wide_name))
                      ? GetEnvironmentVariableW(wide_name, NULL, 0)
                      : 0;
    wchar_t *wide = units ? HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, units * (sizeof *wide + 3)) : NULL;
    if (!wide) {
        return NULL;
    }
    GetEnvironmentVariableW(wide_name, wide, units);
    to_utf8(wide, (char *)(wide + units), 3 * units);
    return (char *)(wide + units);
}

static DWORD milliseconds_until(uint64_t deadline) {
    uint64_t now = os_now();
    uint64_t left = deadline > now ? (deadline - now + MILLISECOND - 1) / MILLISECOND : 0;
    return left < INFINITE ? (DWORD)left : INFINITE;
}

BOOLEAN NTAPI RtlDllShutdownInProgress(void);

bool os_wait(os_signal *signal, uint32_t seen, uint64_t deadline) {
    KEEP_LAST_ERROR;
    while (*signal == seen) {
        // ExitProcess has ended every other thread, so a wait would be for ever.
        if (os_now() >= deadline || RtlDllShutdownInProgress()) {
            return false;
        }
        WaitOnAddress((void *)signal, &seen, sizeof seen, milliseconds_until(deadline));
    }
    return true;
}

void os_wake_unchanged(os_signal *signal) { WakeByAddressAll((void *)signal); }

static OS_THREAD_LOCAL bool is_agent_thread;

// The ids of the agent's threads, with room for some that are slow to end. 0 is a free place.
static _Atomic DWORD agent_threads[8];

static void replace_agent_thread(DWORD before, DWORD after) {
    for (size_t i = 0; i < ARRAYSIZE(agent_threads); i++) {
        if (atomic_compare_exchange_strong(&agent_threads[i], &(DWORD){before}, after)) {
            return;
        }
    }
}

bool is_agents(DWORD thread) {
    bool found = false;
    for (size_t i = 0; i < ARRAYSIZE(agent_threads); i++) {
        found |= thread && agent_threads[i] == thread;
    }
    return found;
}

static DWORD WINAPI run_thread(void *run) {
    is_agent_thread = true;
    replace_agent_thread(0, GetCurrentThreadId());
    ((void (*)(void))run)();
    replace_agent_thread(GetCurrentThreadId(), 0);
    return 0;
}

os_thread os_start_thread(const char *name, void (*run)(void)) {
    KEEP_LAST_ERROR;
    (void)name;
    return (os_thread)CreateThread(NULL, 1 << 20, run_thread, (void *)run, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
}

bool os_join_thread(os_thread thread, uint64_t deadline) {
    KEEP_LAST_ERROR;
    bool is_own = GetThreadId((HANDLE)thread) == GetCurrentThreadId();
    bool ended = !is_own && WaitForSingleObject((HANDLE)thread, milliseconds_until(deadline)) == WAIT_OBJECT_0;
    CloseHandle((HANDLE)thread);
    return ended;
}

bool os_is_agent_thread(void) { return is_agent_thread; }

bool os_threads_would_harm(void) { return false; }

// Programs don't count on the numbers of their handles.
void os_use_private_descriptors(void) {}

static DWORD exit_key;
static void (*_Atomic exit_callback)(void *);

static void WINAPI on_thread_exit(void *argument) { atomic_load (&exit_callback)(argument); }

static BOOL WINAPI create_exit_key(INIT_ONCE *once, void *argument, void **result) {
    (void)once, (void)argument, (void)result;
    exit_key = FlsAlloc(on_thread_exit);
    return TRUE;
}

// Such a callback runs while the thread's own variables still exist, unlike DllMain.
void os_at_thread_exit(void (*callback)(void *), void *argument) {
    KEEP_LAST_ERROR;
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    exit_callback = callback;
    InitOnceExecuteOnce(&once, create_exit_key, NULL, NULL);
    FlsSetValue(exit_key, argument);
}
