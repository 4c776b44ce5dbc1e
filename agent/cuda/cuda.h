// How the files of the CUDA source call each other.
#pragma once

#include "cuda/cupti.h"

// Returns CUPTI's status.
int cuda_activity_start(void);
// Asks for page migrations. It has to wait until a context exists.
void cuda_activity_add_unified_memory(void);

void cuda_calls_enable(void *subscriber);
void cuda_on_call(int domain, uint32_t id, const struct api_call *call);
void cuda_on_graph_node(bool cloned, const struct graph_event *event);
void cuda_forget_streams(void);
