#include "launcher.h"

#include <errno.h>
#include <stdatomic.h>

enum { MAX_PATH_LENGTH = 32768 };

static const wchar_t *const ENDINGS[] = {L".com", L".exe", L".bat", L".cmd"};

static HANDLE java;
static _Atomic(HANDLE) program;

// The clock of Java's System.nanoTime.
static int64_t now(void) {
    LARGE_INTEGER rate;
    LARGE_INTEGER count;
    QueryPerformanceFrequency(&rate);
    QueryPerformanceCounter(&count);
    return (int64_t)((double)count.QuadPart / (double)rate.QuadPart * 1e9);
}

static bool is_file(const wchar_t *path) { return !(GetFileAttributesW(path) & FILE_ATTRIBUTE_DIRECTORY); }

static wchar_t *with_ending(wchar_t *path) {
    const wchar_t *dot = wcsrchr(path, L'.');
    if (dot && !wcspbrk(dot, L"\\/") && is_file(path)) {
        return path;
    }
    for (size_t i = 0; i < ARRAYSIZE(ENDINGS); i++) {
        wchar_t *file = JOIN(path, ENDINGS[i]);
        if (is_file(file)) {
            return file;
        }
    }
    return NULL;
}

// As cmd does. CreateProcess would look in Warpline's own folder first, and for .exe alone.
static wchar_t *find_program(wchar_t *name) {
    bool has_folder = wcspbrk(name, L"\\/:") != NULL;
    wchar_t *found = has_folder || NeedCurrentDirectoryForExePathW(name) ? with_ending(name) : NULL;
    wchar_t *path = has_folder ? NULL : variable(L"PATH");
    wchar_t *rest = NULL;
    for (wchar_t *folder = path ? wcstok_s(path, L";\"", &rest) : NULL; folder && !found;) {
        found = with_ending(JOIN(folder, L"\\", name));
        folder = wcstok_s(NULL, L";\"", &rest);
    }
    return found;
}

// Each change is NAME=VALUE to set, or NAME to remove. Returns errno where there is one for the cause.
static DWORD start_program(wchar_t **command, wchar_t **changes, PROCESS_INFORMATION *made) {
    for (; *changes; changes++) {
        wchar_t *equals = wcschr(*changes, L'=');
        if (equals) {
            *equals = 0;
        }
        SetEnvironmentVariableW(*changes, equals ? equals + 1 : NULL);
    }
    wchar_t *file = find_program(command[0]);
    if (!file) {
        return ENOENT;
    }
    // Ours holds the window's settings and the C library's further descriptors.
    STARTUPINFOW start;
    GetStartupInfoW(&start);
    if (CreateProcessW(file, command_line_of(command), NULL, NULL, TRUE, 0, NULL, NULL, &start, made)) {
        return 0;
    }
    return GetLastError() == ERROR_ACCESS_DENIED ? EACCES : GetLastError();
}

// A pipe that the program closes must really close.
static void let_go_of(DWORD which) {
    HANDLE handle = GetStdHandle(which);
    if (GetFileType(handle) == FILE_TYPE_PIPE && handle != GetStdHandle(STD_ERROR_HANDLE)) {
        CloseHandle(handle);
    }
}

static wchar_t **environment(void) {
    wchar_t *entries = GetEnvironmentStringsW();
    size_t count = 0;
    for (const wchar_t *entry = entries; *entry; entry += wcslen(entry) + 1) {
        count++;
    }
    wchar_t **list = allocate(count, sizeof *list);
    for (size_t i = 0; i < count; i++, entries += wcslen(entries) + 1) {
        list[i] = entries;
    }
    return list;
}

// A thread of its own, since a Java that can't start never connects.
static DWORD WINAPI greet_java(void *arguments) {
    if (await_connection(GetProcessId(java))) {
        send_texts(arguments);
        send_texts(environment());
        return TRUE;
    }
    TerminateProcess(java, 1);
    return FALSE;
}

static void serve(void) {
    wchar_t **command = receive_texts();
    wchar_t **changes = command ? receive_texts() : NULL;
    if (!changes || !command[0]) {
        return;
    }
    PROCESS_INFORMATION made = {0};
    let_java_outlive_us();
    int64_t start = now();
    DWORD error = start_program(command, changes, &made);
    program = error ? NULL : made.hProcess;
    send_number(error ? -(int64_t)error : made.dwProcessId);
    send_number(start);
    if (program) {
        let_go_of(STD_INPUT_HANDLE);
        let_go_of(STD_OUTPUT_HANDLE);
        DWORD status = 0;
        WaitForSingleObject(program, INFINITE);
        GetExitCodeProcess(program, &status);
        DWORD java_status = 0;
        if (GetExitCodeProcess(java, &java_status) && java_status != STILL_ACTIVE && java_status != 0) {
            tell(L"warpline: the recorder ended early. The program was not affected.\n"
                 L"  The next command that opens the trace will finish it.\n");
        }
        send_number(status);
        send_number(now());
    }
}

// The console tells the program itself. Ctrl-C that has just ended it is not meant for the summary too.
static BOOL WINAPI on_console_event(DWORD event) {
    static _Atomic int count;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) {
        return FALSE;
    }
    if (!program || (WaitForSingleObject(program, 0) == WAIT_OBJECT_0 && ++count > 1)) {
        TerminateProcess(java, CONTROL_C_EXIT);
    }
    return TRUE;
}

static bool is_named_nvprof(void) {
    static wchar_t path[MAX_PATH_LENGTH];
    GetModuleFileNameW(NULL, path, MAX_PATH_LENGTH);
    return _wcsicmp(wcsrchr(path, L'\\') + 1, L"nvprof.exe") == 0;
}

int wmain(void) {
    wchar_t **given = own_arguments();
    wchar_t **arguments = allocate(count_of(given) + 1, sizeof *arguments);
    bool is_nvprof = is_named_nvprof();
    // The libraries in api/ talk to Java through its standard input.
    bool reads_input = given[0] && wcscmp(given[0], L"in-code") == 0;
    arguments[0] = is_nvprof ? L"nvprof" : NULL;
    for (size_t i = 0; given[i]; i++) {
        arguments[i + is_nvprof] = given[i];
        reads_input |= wcscmp(given[i], L"-") == 0;
    }
    java = start_java(reads_input);
    SetConsoleCtrlHandler(on_console_event, TRUE);
    HANDLE greeter = CreateThread(NULL, 0, greet_java, arguments, 0, NULL);
    DWORD greeted = FALSE;
    if (WaitForMultipleObjects(2, (HANDLE[]){greeter, java}, FALSE, INFINITE) == WAIT_OBJECT_0 &&
        GetExitCodeThread(greeter, &greeted) && greeted) {
        serve();
    }
    WaitForSingleObject(java, INFINITE);
    await_relayed_output();
    // Once the program has run, the status is its own. But nvprof and model have theirs, which Java works out.
    bool is_programs = program && wcscmp(arguments[0], L"nvprof") != 0 && wcscmp(arguments[0], L"model") != 0;
    DWORD status = 1;
    GetExitCodeProcess(is_programs ? program : java, &status);
    return (int)status;
}
