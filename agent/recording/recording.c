#include "recording/recording.h"

#include "capture/intern.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_VALUE = 1024 };

struct agent_options options;
os_lock no_fork;
atomic_bool in_traced_window;

static char variables[4096];
static atomic_bool profiler_on;
static atomic_bool window_open;

static uint64_t option(const char *text, const char *name) {
    char key[64];
    snprintf(key, sizeof key, " %s=", name);
    const char *found = strstr(text, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

bool recording_read_options(void) {
    const char *text = os_variable("WARPLINE_AGENT_OPTIONS");
    const char *names = os_variable("WARPLINE_AGENT_VARIABLES");
    if (!text) {
        return false;
    }
    snprintf(variables, sizeof variables, "%s", names ? names : "");
#define READ(name) options.name = option(text, #name)
    READ(capture_limit);
    READ(start_time);
    READ(stop_time);
    READ(wait_for_profiler_start);
    READ(sample_period);
    READ(stacks);
    READ(native_stacks);
    READ(all_calls);
    READ(serial_kernels);
    READ(unified_memory);
    READ(layers);
    READ(tensors);
    READ(operators);
    READ(exact_shapes);
    READ(watch_steps);
    READ(watch_launches);
    READ(windows);
    READ(standby);
    READ(only_child_of);
    profiler_on = !options.wait_for_profiler_start;
    return true;
}

void agent_setting(const char *name, const char *value) {
    char text[MAX_VALUE];
    snprintf(text, sizeof text, "%s=%s", name, value);
    WRITE_WITH_TEXT(setting, text);
}

void agent_write_variables(void) {
    char name[128];
    int used = 0;
    for (const char *at = variables; sscanf(at, "%127s%n", name, &used) == 1; at += used) {
        const char *value = os_variable(name);
        if (value) {
            agent_setting(name, value);
        }
    }
}

void agent_notice(const char *code, const char *detail, uint64_t number) {
    WRITE_WITH_TEXT(notice, detail, .code_text = intern_text(code), .number = number);
}

bool agent_recording(void) {
    bool open = profiler_on && capture && !capture->abandoned && (!options.standby || in_traced_window);
    if (open && (options.start_time || options.stop_time)) {
        uint64_t now = os_now();
        open = now >= options.start_time && (!options.stop_time || now < options.stop_time);
    }
    if (open != window_open && atomic_exchange(&window_open, open) != open) {
        WRITE(window, .open = open);
    }
    return open;
}

bool agent_tracing(void) { return agent_recording() && (!options.windows || in_traced_window); }

void agent_profiler_switch(bool on) {
    if (options.wait_for_profiler_start) {
        profiler_on = on;
        agent_recording();
    }
}

void recording_switch_off(void) { profiler_on = false; }

void recording_forget_window(void) { window_open = false; }
