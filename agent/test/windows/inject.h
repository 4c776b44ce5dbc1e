#pragma once

#include <windows.h>

// As the CUDA driver does when it starts.
static inline void inject(void) {
    wchar_t path[4096] = L"";
    GetEnvironmentVariableW(L"CUDA_INJECTION64_PATH", path, ARRAYSIZE(path));
    int (*initialize)(void) = (void *)GetProcAddress(LoadLibraryW(path), "InitializeInjection");
    initialize();
}
