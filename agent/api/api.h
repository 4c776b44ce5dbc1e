// What the libraries in api/ call. The first four have one type, which keeps the C header short.
#pragma once

#include "platform/platform.h"

OS_EXPORT void warpline_api_push(const char *name);
OS_EXPORT void warpline_api_pop(const char *unused);
OS_EXPORT void warpline_api_start(const char *unused);
OS_EXPORT void warpline_api_stop(const char *unused);

enum { MAX_SETTINGS = 256, MAX_MESSAGE = 4096 };

// For languages that can't set a variable themselves. The list ends with NULL. False leaves the reason in `message`.
bool api_configure(const char *home, const char *const *settings, char message[MAX_MESSAGE]);
