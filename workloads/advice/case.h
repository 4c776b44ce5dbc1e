// What the workloads share. Each takes the words `slow` and `fixed`, runs that version of its loop for each, and prints
// the seconds that the loop took. A comment "advice: KIND" marks the line that Warpline should name.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Stands for the host's own work.
static inline void compute_for(double seconds) {
    for (double end = now() + seconds; now() < end;) continue;
}

static inline int run_versions(int count, char **words, void (*slow)(void), void (*fixed)(void)) {
    for (int i = 1; i < count; i++) {
        double start = now();
        (strcmp(words[i], "fixed") == 0 ? fixed : slow)();
        printf("%s %.6f\n", words[i], now() - start);
    }
    return 0;
}
