// The launcher for Windows: it starts the user's program with its exact command line, handles and console, and runs
// Java beside it. It speaks to Java as the launcher for Linux does.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <wchar.h>
#include <windows.h>

// On standard error.
void tell(const wchar_t *message);
// An `error` other than 0 is told in the system's words.
__attribute__((noreturn)) void fail(const wchar_t *what, DWORD error, const wchar_t *fix);

// Texts. Lists end with NULL. Nothing is freed: all of it is needed about as long as the launcher runs.
void *allocate(size_t count, size_t size);
wchar_t *join(const wchar_t *const *parts);
#define JOIN(...) join((const wchar_t *const[]){__VA_ARGS__, NULL})
wchar_t *decimal(uint64_t number);
// NULL if it is not set.
wchar_t *variable(const wchar_t *name);
size_t count_of(wchar_t *const *list);
// As one word of a command line.
wchar_t *quoted(const wchar_t *word);
// The launcher's own, without its name.
wchar_t **own_arguments(void);
// Where the words end the launcher's own command line, they are given as they were typed there.
wchar_t *command_line_of(wchar_t *const *words);

// A copy for a child, or NULL.
HANDLE inheritable(HANDLE handle);
// 0 where it is not a console.
int console_columns(HANDLE output);
// What Java gets for one of our outputs: the same, or for a console a pipe whose UTF-8 is shown there.
HANDLE output_for_java(HANDLE output);
void await_relayed_output(void);

// Java has a hidden console of its own, out of reach of Ctrl-C. It dies with the launcher until it is let go.
HANDLE start_java(bool reads_input);
void let_java_outlive_us(void);

// Two named pipes. Launcher.java describes the messages. `open_channel` returns what the names start with.
wchar_t *open_channel(void);
bool await_connection(DWORD java_id);
void send_number(int64_t number);
void send_texts(wchar_t *const *texts);
// NULL if Java has gone.
wchar_t **receive_texts(void);
