// Launches kernels on the stand-in for CUPTI, never flushes, and ends in the way that its argument names.
#include "../../../api/c/warpline.h"
#include "inject.h"
#include "test/cupti_double.h"

#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { KERNELS = 3000, STATUS = 300 };

__attribute__((noinline)) static void launch_all(const char *name) {
    for (int i = 0; i < KERNELS; i++) {
        double_launch(name, false); // the launch
    }
}

static DWORD WINAPI launch_and_exit(void *unused) {
    (void)unused;
    launch_all("last");
    ExitProcess(STATUS);
}

// The test gives the word once the trace holds every kernel.
static void await_word(void) {
    puts("launched");
    fflush(stdout);
    while (GetFileAttributesW(L"go") == INVALID_FILE_ATTRIBUTES) {
        Sleep(20);
    }
}

static const wchar_t *own_path(void) {
    static wchar_t path[4096];
    GetModuleFileNameW(NULL, path, ARRAYSIZE(path));
    return path;
}

int main(int count, char **arguments) {
    const char *how = count > 1 ? arguments[1] : "";
    // One recording then holds both violent ends.
    intptr_t child =
        strcmp(how, "crash") == 0 ? _wspawnl(_P_NOWAIT, own_path(), L"endings", L"TerminateProcess", NULL) : 0;
    if (strcmp(how, "return") == 0) {
        int status = warpline_configure((const char *[]){"env.WORDS=%PATH% \"é\" & \\", NULL});
        printf("configured: %d %d\n", status, wcscmp(_wgetenv(L"WORDS"), L"%PATH% \"é\" & \\") == 0);
    }
    warpline_range_push("début");
    inject();
    launch_all("first");
    warpline_range_pop();
    if (strcmp(how, "other-thread") == 0) {
        WaitForSingleObject(CreateThread(NULL, 0, launch_and_exit, NULL, 0, NULL), INFINITE);
    }
    launch_all("last");
    if (strcmp(how, "ExitProcess") == 0) {
        ExitProcess(STATUS);
    } else if (strcmp(how, "ExitThread") == 0) {
        ExitThread(STATUS);
    } else if (strcmp(how, "abort") == 0) {
        abort();
    } else if (strcmp(how, "TerminateProcess") == 0 || strcmp(how, "crash") == 0) {
        await_word();
        double_launch("hung", true);
        SetErrorMode(SEM_NOGPFAULTERRORBOX);
        if (child) {
            _cwait(NULL, child, _WAIT_CHILD);
            RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
        }
        TerminateProcess(GetCurrentProcess(), STATUS);
    }
    return STATUS;
}
