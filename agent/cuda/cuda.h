// How the files of the CUDA source call each other.
#pragma once

#include "cuda/cupti.h"

void cuda_subscribe(void);
// Whether the agent holds CUPTI. It takes it now, if it has not tried yet and there is a driver.
bool cuda_take_cupti(void);
void cuda_describe_device(int device);

// For a recording that begins and ends while CUDA runs on.
void cuda_attach(void);
// Takes no more calls. False if CUDA is not being recorded.
bool cuda_mute(void);
void cuda_await_work(void);
// Leaves CUPTI idle, and free for another profiler.
void cuda_detach(void);
void cuda_activity_stop(void);
// Work that is already launched still gets its record. Returns CUPTI's status.
int cuda_activity_switch(bool on);

// Returns CUPTI's status.
int cuda_activity_start(void);
// Asks for page migrations. It has to wait until a context exists.
void cuda_activity_add_unified_memory(void);
void cuda_activity_after_launch(void);
// Fetches the times of what a wait has covered, as often as that is cheap.
void cuda_activity_after_wait(void);
int cuda_activity_flush(uint32_t forced);
bool cuda_activity_is_recorded(int kind);
// Returns the total so far.
size_t cuda_activity_count_dropped(void *context, uint32_t stream);

// The text id of a name that CUPTI points to, or 0 if it points to none. `function` is the kernel's handle, if known.
uint64_t cuda_kernel_name(const char *name, uint64_t function);
void cuda_forget_names(void);

void cuda_calls_enable(void);
// Of the callbacks that come too often to stay on between windows.
void cuda_calls_switch(bool on);
void cuda_on_call(int domain, uint32_t id, const struct api_call *call);
void cuda_on_graph_node(bool cloned, const struct graph_event *event);
void cuda_forget_streams(void);

// For the clock of steps, before any call. `kernel_text` is 0 unless it launches a kernel whose symbol can be read.
void cuda_mark_launch(uint64_t role, uint64_t kernel_text, const char *symbol);
