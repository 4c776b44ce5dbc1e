#include "calls.h"

#include "agent.h"
#include "capture/intern.h"
#include "operators/operators.h"
#include "stacks/autograd.h"
#include "stacks/stacks.h"

uint64_t call_locate(struct call *call) {
    uint64_t autograd = autograd_position();
    call->stack = stack_of_this_call(autograd);
    uint64_t kind = call->role & ROLE_MASK;
    if (kind >= ROLE_KERNEL && kind <= ROLE_MEMSET) {
        call->operator_id =
            operator_of(&(struct launch){call->role, call->stack, autograd, call->kernel_text, call->size});
    } else {
        operators_expect_first();
    }
    return autograd;
}

void call_begin(struct call *call) {
    struct thread_slot *slot = this_thread();
    if (!slot) {
        return;
    }
    uint64_t autograd = call_locate(call);
    // Written before the call is made, so that it is there even if the call never returns.
    WRITE_WITH_TAIL(call_begin, &call->operator_id, call->operator_id ? sizeof call->operator_id : 0,
                    .name_text = intern_text(call->name), .role = call->role, .correlation = call->correlation,
                    .stack = call->stack, .autograd = autograd, .kernel_text = call->kernel_text,
                    .stream = call->stream, .event = call->event);
    atomic_store_explicit(&slot->call_waits, (call->role & ROLE_WAITS) != 0, memory_order_relaxed);
    atomic_store_explicit(&slot->call_stack, call->stack, memory_order_release);
}

void call_waits_untraced(bool waits) {
    struct thread_slot *slot = options.windows ? this_thread() : NULL;
    if (slot) {
        atomic_store_explicit(&slot->call_waits, waits, memory_order_relaxed);
    }
}

void call_end(const struct call *call, int64_t status, uint64_t flags, uint64_t event, const void *waited_for,
              size_t wait_count) {
    struct thread_slot *slot = this_thread();
    if (!slot) {
        return;
    }
    atomic_store_explicit(&slot->call_stack, 0, memory_order_relaxed);
    atomic_store_explicit(&slot->call_waits, false, memory_order_relaxed);
    WRITE_WITH_TAIL(call_end, waited_for, wait_count * sizeof(void *), .status = (uint64_t)status, .flags = flags,
                    .event = event);
    if (call->role & ROLE_WAITS) {
        agent_wait_returned();
    }
}
