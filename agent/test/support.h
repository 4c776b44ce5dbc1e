// What the agent's tests share. Each runs inside a process that the agent records.
#pragma once

#include "agent.h"

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
void expect(bool holds, const char *text, const char *file, int line);

// Reads this process's capture from its file, as the recorder would. `visit` may be NULL. Returns the count.
size_t each_record(uint16_t kind, void (*visit)(const void *record));
// Fails the test if they have not come within a minute.
void await_records(uint16_t kind, size_t count);
// Runs `work` on `count` threads at once, each given its number.
void on_threads(int count, void (*work)(int number));
