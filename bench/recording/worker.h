// A worker's side of turns.py.
#pragma once

#include <stdio.h>
#include <string.h>
#include <time.h>

// These workers may always use every core.
static const char ANYWHERE[] = "anywhere ";

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void serve(void (*work)(const char *name)) {
    FILE *requests = fopen("requests", "r");
    FILE *replies = fopen("replies", "w");
    char name[64];
    while (fgets(name, sizeof name, requests) && strcmp(name, "end\n") != 0) {
        double start = seconds_now();
        if (strcmp(name, "ready\n") != 0) {
            work(strncmp(name, ANYWHERE, strlen(ANYWHERE)) == 0 ? name + strlen(ANYWHERE) : name);
        }
        fprintf(replies, "%.9f\n", seconds_now() - start);
        fflush(replies);
    }
}
