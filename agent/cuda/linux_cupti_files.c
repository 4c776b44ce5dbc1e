#include "cuda/cupti_files.h"
#include "platform/platform.h"

#include <stdio.h>

enum { OLDEST_TRIED = 7 };

// Beside it (conda, toolkits since 11, CUDA 13 wheels), in its own wheel, or in a toolkit's extras.
const char *const CUPTI_PLACES[] = {".", "../../cuda_cupti/lib", "../extras/CUPTI/lib64", "../../../extras/CUPTI/lib64",
                                    NULL};

void *cupti_open_in(const char *folder, int newest) {
    static const char *const MINORS[] = {"", ".8", ".7", ".6", ".5", ".4", ".3", ".2", ".1", ".0"};
    for (int major = newest; major >= OLDEST_TRIED; major--) {
        // Since CUDA 12 the name holds the major version alone.
        for (size_t minor = 0; minor < (major >= 12 ? 1 : sizeof MINORS / sizeof *MINORS); minor++) {
            char path[PATH_BYTES + 128];
            snprintf(path, sizeof path, "%s%slibcupti.so.%d%s", folder, *folder ? "/" : "", major, MINORS[minor]);
            void *library = os_open_library(path);
            if (library) {
                return library;
            }
        }
    }
    return NULL;
}
