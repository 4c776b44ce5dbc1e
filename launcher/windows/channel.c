#include "launcher.h"

static HANDLE to_java;
static HANDLE from_java;

static HANDLE create_pipe(const wchar_t *name, DWORD direction) {
    HANDLE pipe = CreateNamedPipeW(name, direction | FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_REJECT_REMOTE_CLIENTS, 1,
                                   1 << 16, 1 << 16, 0, NULL);
    if (pipe == INVALID_HANDLE_VALUE) {
        fail(L"can't make a pipe", GetLastError(), L"Try again.");
    }
    return pipe;
}

wchar_t *open_channel(void) {
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    wchar_t *name = JOIN(L"\\\\.\\pipe\\warpline-", decimal(GetCurrentProcessId()), L"-", decimal(now.QuadPart));
    to_java = create_pipe(JOIN(name, L"-down"), PIPE_ACCESS_OUTBOUND);
    from_java = create_pipe(JOIN(name, L"-up"), PIPE_ACCESS_INBOUND);
    return name;
}

// Any process can see a pipe's name, and the user's environment is sent through this one.
static bool is_connected_to(HANDLE pipe, DWORD java_id) {
    ULONG client = 0;
    return (ConnectNamedPipe(pipe, NULL) || GetLastError() == ERROR_PIPE_CONNECTED) &&
           GetNamedPipeClientProcessId(pipe, &client) && client == java_id;
}

bool await_connection(DWORD java_id) {
    return is_connected_to(to_java, java_id) && is_connected_to(from_java, java_id);
}

static void send_bytes(const void *bytes, size_t length) {
    if (length > 0) {
        WriteFile(to_java, bytes, (DWORD)length, &(DWORD){0}, NULL);
    }
}

void send_number(int64_t number) { send_bytes(&number, sizeof number); }

void send_texts(wchar_t *const *texts) {
    send_number((int64_t)count_of(texts));
    for (; *texts; texts++) {
        int room = 3 * (int)wcslen(*texts) + 1;
        char *bytes = allocate((size_t)room, 1);
        int length = WideCharToMultiByte(CP_UTF8, 0, *texts, -1, bytes, room, NULL, NULL) - 1;
        send_number(length);
        send_bytes(bytes, (size_t)length);
    }
}

static bool receive_bytes(void *bytes, size_t length) {
    for (DWORD got = 0; length > 0 && ReadFile(from_java, bytes, (DWORD)length, &got, NULL); length -= got) {
        bytes = (char *)bytes + got;
    }
    return length == 0;
}

static wchar_t *receive_text(void) {
    size_t length = 0;
    char *bytes = receive_bytes(&length, sizeof length) ? allocate(length, 1) : NULL;
    if (!bytes || !receive_bytes(bytes, length)) {
        fail(L"its recorder ended before the program started", 0, L"Try again.");
    }
    wchar_t *text = allocate(length, sizeof *text);
    MultiByteToWideChar(CP_UTF8, 0, bytes, (int)length, text, (int)length);
    return text;
}

wchar_t **receive_texts(void) {
    size_t count = 0;
    wchar_t **texts = receive_bytes(&count, sizeof count) ? allocate(count, sizeof *texts) : NULL;
    for (size_t i = 0; texts && i < count; i++) {
        texts[i] = receive_text();
    }
    return texts;
}
