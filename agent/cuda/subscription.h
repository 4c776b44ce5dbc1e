// CUPTI takes one subscriber. This is it, and it serves both the agent and a profiler inside the program, the guest.
#pragma once

#include "cuda/cupti.h"

// Returns CUPTI's status.
int subscription_open(void (*callback)(int domain, uint32_t id, const void *data));
void subscription_add(int domain, uint32_t id, bool on);
// Whether the agent hears of a callback that was added. CUPTI may still make it.
void subscription_switch(int domain, uint32_t id, bool on);
void subscription_close(void);
// The correlation id of the latest call that has begun.
uint32_t subscription_last_correlation(void);

// These do for the guest what CUPTI's functions of like names do.
int guest_subscribe(void **subscriber, cupti_callback *callback, void *user);
int guest_unsubscribe(void *subscriber);
int guest_enable_callback(uint32_t enable, void *subscriber, int domain, uint32_t id);
int guest_enable_domain(uint32_t enable, void *subscriber, int domain);
int guest_enable_all_domains(uint32_t enable, void *subscriber);
