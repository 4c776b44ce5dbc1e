#include "cuda/cupti.h"

#include "agent.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_PATH = 4096, NEWEST_TRIED = 14, OLDEST_TRIED = 7 };

struct cupti cupti;

// Where CUPTI lies, seen from the folder of a CUDA library: beside it (conda, toolkits since 11, CUDA 13 wheels),
// in its own wheel, or in a toolkit's extras.
static const char *const PLACES[] = {".", "../../cuda_cupti/lib", "../extras/CUPTI/lib64",
                                     "../../../extras/CUPTI/lib64"};

// The major version that the driver supports. A newer CUPTI would not start.
static int driver_major(void) {
    int (*get_version)(int *) = os_symbol(os_open_loaded("libcuda.so"), "cuDriverGetVersion");
    int version = 0;
    return get_version && get_version(&version) == 0 ? version / 1000 : NEWEST_TRIED;
}

// An empty folder means the system's own search.
static void *open_in(const char *folder, int newest) {
    static const char *const MINORS[] = {"", ".8", ".7", ".6", ".5", ".4", ".3", ".2", ".1", ".0"};
    for (int major = newest; major >= OLDEST_TRIED; major--) {
        // Since CUDA 12 the name holds the major version alone.
        for (size_t minor = 0; minor < (major >= 12 ? 1 : sizeof MINORS / sizeof *MINORS); minor++) {
            char path[MAX_PATH + 128];
            snprintf(path, sizeof path, "%s%slibcupti.so.%d%s", folder, *folder ? "/" : "", major, MINORS[minor]);
            void *library = os_open_library(path);
            if (library) {
                return library;
            }
        }
    }
    return NULL;
}

static void *open_beside(const char *prefix, int newest) {
    char path[MAX_PATH];
    char *slash = os_find_loaded(prefix, path, sizeof path) ? strrchr(path, '/') : NULL;
    void *library = NULL;
    for (size_t i = 0; slash && !library && i < sizeof PLACES / sizeof *PLACES; i++) {
        snprintf(slash + 1, (size_t)(path + sizeof path - slash - 1), "%s", PLACES[i]);
        library = open_in(path, newest);
    }
    return library;
}

static void *open_in_any(const char *folders, int newest) {
    void *library = NULL;
    while (folders && *folders && !library) {
        char folder[MAX_PATH];
        size_t length = strcspn(folders, ":");
        snprintf(folder, sizeof folder, "%.*s", (int)length, folders);
        library = open_in(folder, newest);
        folders += length + (folders[length] == ':');
    }
    return library;
}

// The program's own copy comes first: two CUPTIs in one process would fight.
static void *find_library(void) {
    const char *chosen = getenv("WARPLINE_AGENT_CUPTI");
    if (chosen) {
        return os_open_library(chosen);
    }
    int newest = driver_major();
    void *library = os_open_loaded("libcupti");
    library = library ? library : open_beside("libcudart", newest);
    library = library ? library : open_in_any(getenv("WARPLINE_AGENT_CUPTI_FOLDERS"), newest);
    return library ? library : open_in("", newest);
}

bool cupti_load(void) {
    void *library = find_library();
    const char *chosen = getenv("WARPLINE_AGENT_CUPTI");
    if (!library) {
        agent_notice("cupti_missing", chosen ? chosen : "", (uint64_t)driver_major());
        return false;
    }
    char path[MAX_PATH] = "";
    if (chosen) {
        snprintf(path, sizeof path, "%s", chosen);
    } else {
        os_find_loaded("libcupti", path, sizeof path);
    }
    bool complete = true;
#define BIND(name) complete &= (cupti.name = os_symbol(library, "cupti" #name)) != NULL
    BIND(GetVersion);
    BIND(GetTimestamp);
    BIND(Subscribe);
    BIND(EnableCallback);
    BIND(GetCallbackName);
    BIND(GetDeviceId);
    BIND(GetStreamIdEx);
    BIND(ActivityRegisterCallbacks);
    BIND(ActivityEnable);
    BIND(ActivityFlushAll);
    BIND(ActivityGetNextRecord);
    BIND(ActivityGetNumDroppedRecords);
    BIND(ActivityConfigureUnifiedMemoryCounter);
    cupti.Unsubscribe = os_symbol(library, "cuptiUnsubscribe");
    cupti.ActivityDisable = os_symbol(library, "cuptiActivityDisable");
    cupti.GetGraphNodeId = os_symbol(library, "cuptiGetGraphNodeId");
    if (cupti.GetVersion) {
        cupti.GetVersion(&cupti.version);
    }
    if (!complete || cupti.version < CUPTI_OF_CUDA_10) {
        agent_notice(cupti.GetVersion ? "cupti_too_old" : "cupti_missing", path, cupti.version);
        return false;
    }
    agent_notice("cupti_loaded", path, cupti.version);
    return true;
}
