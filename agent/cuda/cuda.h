// How the files of the CUDA source call each other.
#pragma once

#include "cuda/cupti.h"

void cuda_subscribe(void);
void cuda_describe_device(int device);

// For a recording that begins and ends while CUDA runs on.
void cuda_attach(void);
// Takes no more calls. False if CUDA is not being recorded.
bool cuda_mute(void);
void cuda_await_work(void);
// Leaves CUPTI idle, and free for another profiler.
void cuda_detach(void);
void cuda_activity_stop(void);

// Returns CUPTI's status.
int cuda_activity_start(void);
// Asks for page migrations. It has to wait until a context exists.
void cuda_activity_add_unified_memory(void);

void cuda_calls_enable(void *subscriber);
void cuda_on_call(int domain, uint32_t id, const struct api_call *call);
void cuda_on_graph_node(bool cloned, const struct graph_event *event);
void cuda_forget_streams(void);
