// Ties PyTorch's backward launches to forward ones, by the sequence number of their autograd node.
#pragma once

#include <stdint.h>

void autograd_discover(void);
// In the forward pass, the number that the thread's next node will get. In the backward pass, the running node's
// number with AUTOGRAD_BACKWARD added. 0 without PyTorch.
uint64_t autograd_position(void);

// Returns PyTorch's library, or NULL.
void *autograd_bind(void);
// A node's number with its thread's above it, since each thread counts its own. 0 where there is none.
uint64_t autograd_next_node(void);
uint64_t autograd_running_node(void);
