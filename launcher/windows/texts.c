#include "launcher.h"

#include <shellapi.h>
#include <stdlib.h>

void *allocate(size_t count, size_t size) {
    void *memory = HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, (count + 1) * size);
    if (!memory) {
        ExitProcess(ERROR_NOT_ENOUGH_MEMORY);
    }
    return memory;
}

wchar_t *join(const wchar_t *const *parts) {
    size_t length = 0;
    for (const wchar_t *const *part = parts; *part; part++) {
        length += wcslen(*part);
    }
    wchar_t *text = allocate(length, sizeof *text);
    for (; *parts; parts++) {
        wcscat(text, *parts);
    }
    return text;
}

wchar_t *decimal(uint64_t number) { return _ui64tow(number, allocate(20, sizeof(wchar_t)), 10); }

wchar_t *variable(const wchar_t *name) {
    DWORD size = GetEnvironmentVariableW(name, NULL, 0);
    wchar_t *value = size ? allocate(size, sizeof *value) : NULL;
    GetEnvironmentVariableW(name, value, size);
    return value;
}

size_t count_of(wchar_t *const *list) {
    size_t count = 0;
    while (list[count]) {
        count++;
    }
    return count;
}

wchar_t *quoted(const wchar_t *word) {
    wchar_t *text = allocate(2 * wcslen(word) + 2, sizeof *text);
    wchar_t *to = text;
    *to++ = L'"';
    for (; *word; word++) {
        // Backslashes are special only in front of a quote, the closing one too.
        wchar_t after = word[wcsspn(word, L"\\")];
        if (*word == L'"' || (*word == L'\\' && (after == L'"' || !after))) {
            *to++ = L'\\';
        }
        *to++ = *word;
    }
    *to = L'"';
    return text;
}

static wchar_t **split(const wchar_t *arguments) {
    int count = 0;
    wchar_t **words = CommandLineToArgvW(JOIN(L"name ", arguments), &count);
    wchar_t **list = allocate((size_t)count, sizeof *list);
    for (int i = 1; i < count; i++) {
        list[i - 1] = words[i];
    }
    return list;
}

static wchar_t *after_word(wchar_t *at) {
    for (bool inside = false, escaped = false; *at && (inside || !wcschr(L" \t", *at)); at++) {
        inside ^= *at == L'"' && !escaped;
        escaped = *at == L'\\' && !escaped;
    }
    return at + wcsspn(at, L" \t");
}

wchar_t **own_arguments(void) { return split(after_word(GetCommandLineW())); }

static bool are_equal(wchar_t *const *one, wchar_t *const *other) {
    for (; *one && *other && wcscmp(*one, *other) == 0; one++) {
        other++;
    }
    return !*one && !*other;
}

// Each program splits its own command line, and some, such as cmd, by rules of their own.
wchar_t *command_line_of(wchar_t *const *words) {
    wchar_t *typed = after_word(GetCommandLineW());
    for (size_t own = count_of(own_arguments()); own > count_of(words); own--) {
        typed = after_word(typed);
    }
    if (are_equal(split(typed), words)) {
        return JOIN(typed);
    }
    wchar_t *line = L"";
    for (; *words; words++) {
        line = JOIN(line, *line ? L" " : L"", quoted(*words));
    }
    return line;
}
