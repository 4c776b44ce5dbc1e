/* Warpline for C and C++. There is nothing to link but libdl, and it all works with nothing recording. */
#ifndef WARPLINE_H
#define WARPLINE_H

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__STRICT_ANSI__) && !defined(__cplusplus) && !defined(_POSIX_C_SOURCE)
FILE *popen(const char *, const char *);
int pclose(FILE *);
int setenv(const char *, const char *, int);
#endif

typedef void warpline_internal_function(const char *);

static inline void warpline_internal_nothing(const char *unused) { (void)unused; }

/* Calls the agent's function of this name, which is looked for once. */
static inline void warpline_internal_call(warpline_internal_function **cache, const char *name, const char *text) {
    warpline_internal_function *function = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (!function) {
        void *found = getenv("WARPLINE_AGENT_CAPTURE") ? dlsym(dlopen(NULL, RTLD_LAZY), name) : NULL;
        memcpy(&function, &found, sizeof function);
        function = found ? function : warpline_internal_nothing;
        __atomic_store_n(cache, function, __ATOMIC_RELAXED);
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
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *found = driver ? dlsym(driver, "cuDeviceGetCount") : NULL;
    int (*count_devices)(int *) = NULL;
    int count = 0;
    memcpy(&count_devices, &found, sizeof count_devices);
    return found && count_devices(&count) == 0;
}

static inline void warpline_internal_add(char *command, size_t size, const char *word, const char *after) {
    size_t used = strlen(command);
    used += (size_t)snprintf(command + used, size - used, "'");
    for (; *word && used + 8 < size; word++) {
        used += (size_t)snprintf(command + used, size - used, *word == '\'' ? "'\\'%c" : "%c", *word);
    }
    snprintf(command + used, size - used, "'%s", after);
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
        char *equals = letter ? NULL : strchr(entry, '=');
        if (equals) {
            *equals = 0;
            setenv(entry, equals + 1, 1);
        }
    }
    free(entry);
    pclose(answer);
    return entry && letter == 0 ? 0 : -1;
}

/* As warpline_configure, with the installation's folder (or NULL), and with what it has to say left in `message`. */
static inline int warpline_configure_quietly(const char *home, const char *const *settings, char *message,
                                             size_t size) {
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
                 (long)getpid(), warpline_internal_cuda_started() ? "--cuda-started" : "");
        for (size_t i = 0; settings && settings[i]; i++) {
            warpline_internal_add(command, room, settings[i], " ");
        }
        answer = popen(command, "r"); /* NOLINT(cert-env33-c): every word is quoted */
    }
    free(command);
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
