// Libraries and their symbols.
#include "platform/code.h"
#include "platform/windows_system.h"

#include <psapi.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LIBRARIES = 2048, UNLOADED = 2 };

// The agent asks for libraries by the start of their Linux names.
static const char *const NAMES[][2] = {
    {"libcuda.so", "nvcuda.dll"}, {"libcudart", "cudart64_"},    {"libcupti", "cupti64_"}, {"libnvrtc", "nvrtc64_"},
    {"libjvm.so", "jvm.dll"},     {"libnvJitLink", "nvJitLink"}, {"libpython3", "python3"}};

_Atomic uint64_t os_libraries_closed;
static _Atomic uint64_t libraries_opened = 1;

void *os_open_library(const char *path) {
    KEEP_LAST_ERROR;
    wchar_t wide[PATH_UNITS];
    DWORD mode = 0;
    // No dialog for a file that does not load. What a library needs is looked for beside it first.
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    HMODULE library = to_system_path(path, wide)
                          ? LoadLibraryExW(wide, NULL, wcschr(wide, L'\\') ? LOAD_WITH_ALTERED_SEARCH_PATH : 0)
                          : NULL;
    SetThreadErrorMode(mode, NULL);
    return library;
}

void *os_symbol(void *library, const char *name) {
    KEEP_LAST_ERROR;
    return library ? (void *)GetProcAddress(library, name) : NULL;
}

void *ntdll_function(const char *name) { return os_symbol(GetModuleHandleW(L"ntdll.dll"), name); }

HMODULE hold_library_at(const void *address) {
    HMODULE library = NULL;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &library) ? library : NULL;
}

HMODULE find_library(bool (*visit)(HMODULE library, void *context), void *context) {
    KEEP_LAST_ERROR;
    HMODULE libraries[MAX_LIBRARIES];
    DWORD bytes = 0;
    // It fails if a library comes or goes meanwhile.
    for (int tries = 3; tries > 0 && !EnumProcessModules(GetCurrentProcess(), libraries, sizeof libraries, &bytes);) {
        bytes = 0;
        tries--;
    }
    for (size_t i = 0; i < bytes / sizeof *libraries && i < MAX_LIBRARIES; i++) {
        if (visit(libraries[i], context)) {
            return libraries[i];
        }
    }
    return NULL;
}

static bool exports(HMODULE library, void *name) { return os_symbol(library, name) != NULL; }

// Windows has no global symbols, so this is the first library that has one of that name.
void *os_global_symbol(const char *name) { return os_symbol(find_library(exports, (void *)name), name); }

static char *path_of(HMODULE library, char *path, size_t size) {
    wchar_t wide[PATH_UNITS] = L"";
    GetModuleFileNameW(library, wide, PATH_UNITS);
    return from_system_path(wide, path, size);
}

static bool name_starts_with(HMODULE library, void *prefix) {
    char path[PATH_UNITS];
    const char *slash = strrchr(path_of(library, path, sizeof path), '/');
    // python3.dll only forwards a part of python3NN.dll.
    return slash && _strnicmp(slash + 1, prefix, strlen(prefix)) == 0 && _stricmp(slash + 1, "python3.dll") != 0;
}

static HMODULE find_by_name(const char *prefix) {
    for (size_t i = 0; i < ARRAYSIZE(NAMES); i++) {
        if (strcmp(prefix, NAMES[i][0]) == 0) {
            return find_library(name_starts_with, (void *)NAMES[i][1]);
        }
    }
    return NULL;
}

bool os_find_loaded(const char *prefix, char *path, size_t size) {
    KEEP_LAST_ERROR;
    HMODULE library = find_by_name(prefix);
    if (library && path) {
        path_of(library, path, size);
    }
    return library != NULL;
}

void *os_open_loaded(const char *prefix) {
    KEEP_LAST_ERROR;
    HMODULE library = find_by_name(prefix);
    return library ? hold_library_at(library) : NULL;
}

void os_keep_loaded(const void *code) {
    KEEP_LAST_ERROR;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, code, &(HMODULE){0});
}

static void CALLBACK count_change(ULONG reason, const void *library, void *unused) {
    (void)library, (void)unused;
    ++*(reason == UNLOADED ? &os_libraries_closed : &libraries_opened);
}

uint64_t os_libraries_loaded(void) {
    static atomic_flag watching = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&watching)) {
        LONG(NTAPI * watch)(ULONG, void *, void *, void **) = ntdll_function("LdrRegisterDllNotification");
        watch(0, (void *)count_change, NULL, &(void *){0});
    }
    return libraries_opened;
}

// A table of exports gives no sizes.
size_t os_symbol_size(const void *symbol) {
    (void)symbol;
    return 0;
}

const IMAGE_DATA_DIRECTORY *image_directory(const void *library, int entry) {
    const char *headers = (const char *)library + ((const IMAGE_DOS_HEADER *)library)->e_lfanew;
    return &((const IMAGE_NT_HEADERS64 *)headers)->OptionalHeader.DataDirectory[entry];
}

bool os_visit_code(uintptr_t address, os_code_visitor *visit, void *context) {
    KEEP_LAST_ERROR;
    HMODULE library = address ? hold_library_at((const void *)address) : NULL;
    if (library) {
        char path[PATH_UNITS];
        visit(&(struct os_code){path_of(library, path, sizeof path), (uintptr_t)library, (const uint8_t *)library},
              context);
        FreeLibrary(library);
    }
    return library != NULL;
}
