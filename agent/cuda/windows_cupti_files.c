#include "cuda/cupti_files.h"
#include "platform/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Beside it (conda, PyTorch, CUDA 13 wheels), in its own wheel, or in a toolkit's extras.
const char *const CUPTI_PLACES[] = {".", "../../cuda_cupti/bin", "../extras/CUPTI/lib64", "../../extras/CUPTI/lib64",
                                    NULL};

struct choice {
    int newest;
    char name[64];
    long release;
};

// The names run from cupti64_102.dll for CUDA 10.2, by cupti64_2020.1.0.dll for 11.0, 2022.4 for 12.0 and 2025.3
// for 13.
static void consider(const char *name, void *context) {
    static const char PREFIX[] = "cupti64_";
    struct choice *choice = context;
    size_t length = strlen(name);
    if (_strnicmp(name, PREFIX, strlen(PREFIX)) != 0 || _stricmp(name + length - 4, ".dll") != 0) {
        return;
    }
    char *rest = NULL;
    long first = strtol(name + strlen(PREFIX), &rest, 10);
    long release = 10 * first + (*rest ? strtol(rest + 1, NULL, 10) : 0);
    long major = first < 2020 ? first / 10 : 11 + (release >= 20224) + (release >= 20253);
    if (major <= choice->newest && release > choice->release && length < sizeof choice->name) {
        choice->release = release;
        memcpy(choice->name, name, length + 1);
    }
}

// The name can't be guessed, so the system can't be asked. The recorder lists the folders of PATH with the others.
void *cupti_open_in(const char *folder, int newest) {
    struct choice choice = {.newest = newest};
    char path[PATH_BYTES + sizeof choice.name];
    if (*folder) {
        os_list_folder(folder, consider, &choice);
    }
    snprintf(path, sizeof path, "%s/%s", folder, choice.name);
    return choice.release ? os_open_library(path) : NULL;
}
