// Warpline writes UTF-8. A console would need its code page changed for that, and the program shares it.
#include "launcher.h"

#include <string.h>

enum { BLOCK = 8192, MAX_RELAYS = 2 };

static struct relay {
    HANDLE pipe, console, thread;
} relays[MAX_RELAYS];
static int relay_count;

int console_columns(HANDLE output) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(output, &screen) ? screen.srWindow.Right - screen.srWindow.Left + 1 : 0;
}

static void show(HANDLE console, const wchar_t *text, int length) {
    static SRWLOCK showing = SRWLOCK_INIT;
    DWORD mode = 0;
    AcquireSRWLockExclusive(&showing);
    GetConsoleMode(console, &mode);
    SetConsoleMode(console, mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    WriteConsoleW(console, text, (DWORD)length, &(DWORD){0}, NULL);
    SetConsoleMode(console, mode);
    ReleaseSRWLockExclusive(&showing);
}

// Leaves out a character whose last bytes have not come yet.
static DWORD whole_characters(const unsigned char *bytes, DWORD length) {
    for (DWORD back = 1; back <= 3 && back <= length && bytes[length - back] >= 0x80; back++) {
        unsigned char first = bytes[length - back];
        if (first >= 0xc0) {
            return back < 2U + (first >= 0xe0) + (first >= 0xf0) ? length - back : length;
        }
    }
    return length;
}

static DWORD WINAPI run_relay(void *argument) {
    const struct relay *relay = argument;
    unsigned char bytes[BLOCK];
    wchar_t text[BLOCK];
    for (DWORD kept = 0, got = 0; ReadFile(relay->pipe, bytes + kept, BLOCK - kept, &got, NULL);) {
        DWORD whole = whole_characters(bytes, kept + got);
        show(relay->console, text, MultiByteToWideChar(CP_UTF8, 0, (char *)bytes, (int)whole, text, BLOCK));
        kept += got - whole;
        memmove(bytes, bytes + whole, kept);
    }
    return 0;
}

HANDLE inheritable(HANDLE handle) {
    HANDLE self = GetCurrentProcess();
    HANDLE copy = NULL;
    // The value that stands for "none" also stands for this process.
    return handle != self && DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS) ? copy : NULL;
}

HANDLE output_for_java(HANDLE output) {
    struct relay *relay = &relays[relay_count];
    HANDLE given = NULL;
    if (!console_columns(output) || !CreatePipe(&relay->pipe, &given, NULL, BLOCK)) {
        return inheritable(output);
    }
    SetHandleInformation(given, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    relay->console = output;
    relay->thread = CreateThread(NULL, 0, run_relay, relay, 0, NULL);
    relay_count++;
    return given;
}

void await_relayed_output(void) {
    // Not for ever: a browser that Java started may have inherited the pipe.
    for (int i = 0; i < relay_count; i++) {
        WaitForSingleObject(relays[i].thread, 2000);
    }
}

void fail(const wchar_t *what, DWORD error, const wchar_t *fix) {
    wchar_t words[512] = L"";
    if (error) {
        FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, error, 0, words,
                       ARRAYSIZE(words), NULL);
        words[wcscspn(words, L".\r\n")] = 0;
    }
    tell(JOIN(L"warpline: ", what, error ? L": " : L"", words, L".\n  ", fix, L"\n"));
    ExitProcess(1);
}

void tell(const wchar_t *message) {
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    int length = (int)wcslen(message);
    if (console_columns(errors)) {
        show(errors, message, length);
    } else {
        char bytes[BLOCK];
        WriteFile(errors, bytes, WideCharToMultiByte(CP_UTF8, 0, message, length, bytes, BLOCK, NULL, NULL),
                  &(DWORD){0}, NULL);
    }
}
