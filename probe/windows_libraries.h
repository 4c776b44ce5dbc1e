// What is needed of dlfcn.h, on Windows.
#pragma once

#include <stdio.h>
#include <windows.h>

#define CUDA_DRIVER "nvcuda.dll"
#define OPENCL_LOADER "OpenCL.dll"

static inline void *dlsym(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

static inline void *open_quietly(const char *name) { return LoadLibraryA(name); }

static inline void *open_and_tell(const char *name) {
    enum { UNITS = 4096 };
    wchar_t wide[UNITS];
    char path[3 * UNITS];
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    HMODULE library = LoadLibraryExA(name, NULL, strchr(name, '\\') ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
    if (!library) {
        printf("error=%s: error %lu\n", name, GetLastError());
    } else if (GetModuleFileNameW(library, wide, UNITS) &&
               WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, NULL, NULL)) {
        printf("path=%s\n", path);
    }
    return library;
}
