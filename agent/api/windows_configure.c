#include "api/api.h"

#include <stdio.h>

bool api_configure(const char *home, const char *const *settings, char message[MAX_MESSAGE]) {
    (void)home, (void)settings;
    snprintf(message, MAX_MESSAGE, "%s",
             "warpline: configure does not work on Windows.\n"
             "  Put the settings in warpline.toml, and start the program with `warpline run`.\n");
    return false;
}
