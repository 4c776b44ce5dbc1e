// Launches kernels on the stand-in for CUPTI, never flushes, and ends in the way that its argument names.
#include "test/cupti_double.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { KERNELS = 3000, STATUS = 300 };

// As the CUDA driver does when it starts.
static void inject(void) {
    wchar_t path[4096] = L"";
    GetEnvironmentVariableW(L"CUDA_INJECTION64_PATH", path, ARRAYSIZE(path));
    int (*initialize)(void) = (void *)GetProcAddress(LoadLibraryW(path), "InitializeInjection");
    initialize();
}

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

int main(int count, char **arguments) {
    const char *how = count > 1 ? arguments[1] : "";
    inject();
    launch_all("first");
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
        if (how[0] == 'c') {
            RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
        }
        TerminateProcess(GetCurrentProcess(), STATUS);
    }
    return STATUS;
}
