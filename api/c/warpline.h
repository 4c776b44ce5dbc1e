/* Warpline for C and C++. There is nothing to link but Linux's libdl, and it all works with nothing recording. */
#ifndef WARPLINE_H
#define WARPLINE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

/* The longest command line, and the longest value of a variable. */
enum { WARPLINE_INTERNAL_UNITS = 32768 };

/* From UTF-8, or else from the local code page. The caller frees it. */
static inline wchar_t *warpline_internal_wide(const char *text) {
    UINT page = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0) ? CP_UTF8 : CP_ACP;
    wchar_t *wide = (wchar_t *)calloc(strlen(text) + 1, sizeof *wide);
    if (wide) {
        MultiByteToWideChar(page, 0, text, -1, wide, (int)strlen(text) + 1);
    }
    return wide;
}

/* NULL if it is not set. The caller frees it. */
static inline wchar_t *warpline_internal_variable(const wchar_t *name) {
    DWORD units = GetEnvironmentVariableW(name, NULL, 0);
    wchar_t *value = units ? (wchar_t *)calloc(units, sizeof *value) : NULL;
    if (value) {
        GetEnvironmentVariableW(name, value, units);
    }
    return value;
}

static inline void *warpline_internal_symbol(HMODULE library, const char *name) {
    FARPROC function = library ? GetProcAddress(library, name) : NULL;
    void *found = NULL;
    memcpy(&found, &function, sizeof found);
    return found;
}

/* Nothing is preloaded here, so this may be what loads the agent. */
static inline void *warpline_internal_in_agent(const char *name) {
    DWORD error = GetLastError();
    wchar_t *agent = warpline_internal_variable(L"WARPLINE_AGENT_DLL");
    void *found = agent ? warpline_internal_symbol(LoadLibraryW(agent), name) : NULL;
    free(agent);
    SetLastError(error);
    return found;
}

static inline void *warpline_internal_in_cuda(const char *name) {
    return warpline_internal_symbol(GetModuleHandleW(L"nvcuda.dll"), name);
}

/* Each C library in the process has a copy of the environment. */
static inline void warpline_internal_set(const char *entry) {
    const wchar_t *libraries[] = {L"ucrtbase.dll", L"msvcrt.dll"};
    wchar_t *wide = warpline_internal_wide(entry);
    for (size_t i = 0; wide && i < sizeof libraries / sizeof *libraries; i++) {
        void *found = warpline_internal_symbol(GetModuleHandleW(libraries[i]), "_wputenv");
        int (*put)(const wchar_t *) = NULL;
        memcpy(&put, &found, sizeof put);
        if (put) {
            put(wide);
        }
    }
    if (wide) {
        _wputenv(wide);
    }
    free(wide);
}

/* Adds a quoted word, with `end` inside its quotes. Returns 0 if there is no room for it. */
static inline int warpline_internal_add(wchar_t *command, const wchar_t *word, const wchar_t *end) {
    wchar_t *to = command + wcslen(command);
    if (!word || (size_t)(to - command) + 2 * wcslen(word) + wcslen(end) + 4 > WARPLINE_INTERNAL_UNITS) {
        return 0;
    }
    *to++ = L'"';
    for (; *word; word++) {
        /* Backslashes are special only in front of a quote, the closing one too. */
        wchar_t after = word[wcsspn(word, L"\\")];
        if (*word == L'"' || (*word == L'\\' && (after == L'"' || (!after && !*end)))) {
            *to++ = L'\\';
        }
        *to++ = *word;
    }
    while (*end) {
        *to++ = *end++;
    }
    memcpy(to, L"\" ", sizeof L"\" ");
    return 1;
}

static inline int warpline_internal_add_all(wchar_t *command, const char *const *words) {
    int fits = 1;
    for (; fits && words && *words; words++) {
        wchar_t *word = warpline_internal_wide(*words);
        fits = warpline_internal_add(command, word, L"");
        free(word);
    }
    return fits;
}

/* Not through _popen: cmd would read the settings by rules of its own, and might open a window. */
static inline FILE *warpline_internal_output_of(wchar_t *command) {
    HANDLE from = NULL;
    STARTUPINFOW start;
    PROCESS_INFORMATION made;
    memset(&start, 0, sizeof start);
    if (!CreatePipe(&from, &start.hStdOutput, NULL, 0)) {
        return NULL;
    }
    SetHandleInformation(start.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    start.cb = sizeof start;
    start.dwFlags = STARTF_USESTDHANDLES;
    start.hStdError = start.hStdOutput;
    if (CreateProcessW(NULL, command, NULL, NULL, TRUE, CREATE_NO_WINDOW, NULL, NULL, &start, &made)) {
        CloseHandle(made.hThread);
        CloseHandle(made.hProcess);
    }
    CloseHandle(start.hStdOutput);
    return _fdopen(_open_osfhandle((intptr_t)from, _O_RDONLY), "rb");
}

static inline FILE *warpline_internal_ask(const char *home, int cuda_started, const char *const *settings) {
    char pid[16];
    snprintf(pid, sizeof pid, "%lu", GetCurrentProcessId());
    const char *words[] = {
        "in-code", "configure", pid, cuda_started ? "--cuda-started" : "--", cuda_started ? "--" : NULL, NULL};
    wchar_t *folder = home ? warpline_internal_wide(home) : warpline_internal_variable(L"WARPLINE_AGENT_HOME");
    folder = folder ? folder : warpline_internal_variable(L"WARPLINE_HOME");
    wchar_t *command = (wchar_t *)calloc(WARPLINE_INTERNAL_UNITS, sizeof *command);
    int fits =
        command &&
        warpline_internal_add(command, folder ? folder : L"", folder ? L"\\bin\\warpline.exe" : L"warpline.exe") &&
        warpline_internal_add_all(command, words) && warpline_internal_add_all(command, settings);
    FILE *answer = fits ? warpline_internal_output_of(command) : NULL;
    free(folder);
    free(command);
    return answer;
}

static inline void warpline_internal_close(FILE *answer) { fclose(answer); }

#else
#include <dlfcn.h>
#include <unistd.h>

#if defined(__STRICT_ANSI__) && !defined(__cplusplus) && !defined(_POSIX_C_SOURCE)
FILE *popen(const char *, const char *);
int pclose(FILE *);
int setenv(const char *, const char *, int);
#endif

static inline void *warpline_internal_in_agent(const char *name) {
    return getenv("WARPLINE_AGENT_CAPTURE") ? dlsym(dlopen(NULL, RTLD_LAZY), name) : NULL;
}

static inline void *warpline_internal_in_cuda(const char *name) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver ? dlsym(driver, name) : NULL;
}

static inline void warpline_internal_set(char *entry) {
    char *equals = strchr(entry, '=');
    if (equals) {
        *equals = 0;
        setenv(entry, equals + 1, 1);
    }
}

static inline void warpline_internal_add(char *command, size_t size, const char *word, const char *after) {
    size_t used = strlen(command);
    used += (size_t)snprintf(command + used, size - used, "'");
    for (; *word && used + 8 < size; word++) {
        used += (size_t)snprintf(command + used, size - used, *word == '\'' ? "'\\'%c" : "%c", *word);
    }
    snprintf(command + used, size - used, "'%s", after);
}

static inline FILE *warpline_internal_ask(const char *home, int cuda_started, const char *const *settings) {
    home = home ? home : getenv("WARPLINE_AGENT_HOME");
    home = home ? home : getenv("WARPLINE_HOME");
    size_t room = 256 + (home ? 4 * strlen(home) : 0);
    for (size_t i = 0; settings && settings[i]; i++) {
        room += 4 * strlen(settings[i]) + 4;
    }
    char *command = (char *)calloc(room, 1);
    FILE *answer = NULL;
    if (command) {
        warpline_internal_add(command, room, home ? home : "warpline", home ? "/bin/warpline" : "");
        snprintf(command + strlen(command), room - strlen(command), " 2>&1 in-code configure %ld %s -- ",
                 (long)getpid(), cuda_started ? "--cuda-started" : "");
        for (size_t i = 0; settings && settings[i]; i++) {
            warpline_internal_add(command, room, settings[i], " ");
        }
        answer = popen(command, "r"); /* NOLINT(cert-env33-c): every word is quoted */
    }
    free(command);
    return answer;
}

static inline void warpline_internal_close(FILE *answer) { pclose(answer); }
#endif

typedef void warpline_internal_function(const char *);

#ifdef _MSC_VER
#define WARPLINE_INTERNAL_LOAD(place) (*(warpline_internal_function *volatile *)(place))
#define WARPLINE_INTERNAL_STORE(place, value) (WARPLINE_INTERNAL_LOAD(place) = (value))
#else
#define WARPLINE_INTERNAL_LOAD(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define WARPLINE_INTERNAL_STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELAXED)
#endif

static inline void warpline_internal_nothing(const char *unused) { (void)unused; }

/* Calls the agent's function of this name, which is looked for once. */
static inline void warpline_internal_call(warpline_internal_function **cache, const char *name, const char *text) {
    warpline_internal_function *function = WARPLINE_INTERNAL_LOAD(cache);
    if (!function) {
        void *found = warpline_internal_in_agent(name);
        memcpy(&function, &found, sizeof function);
        function = found ? function : warpline_internal_nothing;
        WARPLINE_INTERNAL_STORE(cache, function);
    }
    function(text);
}

/* Begins a named range on this thread. */
static inline void warpline_range_push(const char *name) {
    static warpline_internal_function *cache;
    warpline_internal_call(&cache, "warpline_api_push", name);
}

static inline void warpline_range_pop(void) {
    static warpline_internal_function *cache;
    warpline_internal_call(&cache, "warpline_api_pop", NULL);
}

/* With --profile-from-start off, only what lies between these two is recorded. */
static inline void warpline_start(void) {
    static warpline_internal_function *cache;
    warpline_internal_call(&cache, "warpline_api_start", NULL);
}

static inline void warpline_stop(void) {
    static warpline_internal_function *cache;
    warpline_internal_call(&cache, "warpline_api_stop", NULL);
}

static inline int warpline_internal_cuda_started(void) {
    void *found = warpline_internal_in_cuda("cuDeviceGetCount");
    int (*count_devices)(int *) = NULL;
    int count = 0;
    memcpy(&count_devices, &found, sizeof count_devices);
    return found && count_devices(&count) == 0;
}

/* Warpline answers with what the user should be told, a NUL, and then NAME=VALUE entries that end in NUL. */
static inline int warpline_internal_apply(FILE *answer, char *message, size_t size) {
    enum { LONGEST_ENTRY = 1 << 18 };
    char *entry = (char *)calloc(LONGEST_ENTRY, 1);
    size_t used = 0;
    int letter = 0;
    while ((letter = getc(answer)) > 0) {
        if (used + 1 < size) {
            message[used++] = (char)letter;
        }
    }
    message[used] = 0;
    for (used = 0; entry && (letter = getc(answer)) != EOF && (letter || used);) {
        entry[used] = (char)letter;
        used = letter ? used + (used + 2 < LONGEST_ENTRY) : 0;
        if (!letter) {
            warpline_internal_set(entry);
        }
    }
    free(entry);
    warpline_internal_close(answer);
    return entry && letter == 0 ? 0 : -1;
}

/* As warpline_configure, with the installation's folder (or NULL), and with what it has to say left in `message`. */
static inline int warpline_configure_quietly(const char *home, const char *const *settings, char *message,
                                             size_t size) {
    FILE *answer = warpline_internal_ask(home, warpline_internal_cuda_started(), settings);
    message[0] = 0;
    int status = answer ? warpline_internal_apply(answer, message, size) : -1;
    if (status != 0 && !strstr(message, "\n  ")) {
        snprintf(message, size, "%s",
                 "warpline: the warpline command could not be run.\n"
                 "  Put it on PATH, or set WARPLINE_HOME to the folder that holds bin/warpline.\n");
    }
    return status;
}

/* Applies the settings files, then these settings, such as "launch-blocking=true" or "env.NAME=value". The list ends
 * with NULL, and may be NULL. Call it before CUDA or OpenCL starts. Returns 0, or prints why not and returns -1. */
static inline int warpline_configure(const char *const *settings) {
    char message[4096];
    int status = warpline_configure_quietly(NULL, settings, message, sizeof message);
    fputs(message, stderr);
    return status;
}

#ifdef __cplusplus
namespace warpline {
/* A range that lasts as long as its scope. */
struct range {
    explicit range(const char *name) { warpline_range_push(name); }
    ~range() { warpline_range_pop(); }
    range(const range &) = delete;
    range &operator=(const range &) = delete;
};
} // namespace warpline
#endif

#endif
