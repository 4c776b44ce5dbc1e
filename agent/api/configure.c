#include "../../api/c/warpline.h"
#include "api/api.h"

bool api_configure(const char *home, const char *const *settings, char message[MAX_MESSAGE]) {
    if (warpline_configure_quietly(home, settings, message, MAX_MESSAGE) != 0) {
        return false;
    }
    fputs(message, stderr);
    return true;
}
