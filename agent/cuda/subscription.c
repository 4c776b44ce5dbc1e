#include "cuda/subscription.h"

#include "recording/recording.h"

#include <stdatomic.h>

enum { DOMAINS = 8, BY_AGENT = 1, BY_GUEST = 2, AGENT_RESTS = 4, STAYS_ON = 8 };
// The holder calls CUPTI, and whoever waits may be inside it.
enum { PATIENCE = 20 * MILLISECOND };

static void *handle;
// CUPTI asks that callbacks be switched one at a time.
static os_lock switching;
static _Atomic uint8_t wanted[DOMAINS][MAX_CALLBACK_ID];
static _Atomic uint32_t last_correlation;
static void (*agent_callback)(int domain, uint32_t id, const void *data);
static cupti_callback *_Atomic guest_callback;
static void *_Atomic guest_user;

static bool is_listed(int domain, uint32_t id) { return domain > 0 && domain < DOMAINS && id < MAX_CALLBACK_ID; }

static bool agent_listens(unsigned by) { return (by & (BY_AGENT | AGENT_RESTS)) == BY_AGENT; }

static void dispatch(void *user, int domain, uint32_t id, const void *data) {
    (void)user;
    unsigned by = is_listed(domain, id) ? atomic_load_explicit(&wanted[domain][id], memory_order_relaxed) : BY_GUEST;
    if (agent_listens(by)) {
        agent_callback(domain, id, data);
    }
    cupti_callback *guest = by & BY_GUEST ? guest_callback : NULL;
    if (guest) {
        guest(guest_user, domain, id, data);
    }
    // After the guest's turn: records that it asks for there include those of this call.
    const struct api_call *call = data;
    if (domain <= DOMAIN_RUNTIME && !call->is_exit) {
        atomic_store_explicit(&last_correlation, call->correlation, memory_order_relaxed);
    }
}

uint32_t subscription_last_correlation(void) { return last_correlation; }

int subscription_open(void (*callback)(int domain, uint32_t id, const void *data)) {
    agent_callback = callback;
    return cupti.Subscribe(&handle, dispatch, NULL);
}

// Makes CUPTI's state what the agent and the guest now want between them.
static int update(int domain, uint32_t id) {
    bool locked = os_lock_take_by(&switching, os_now() + PATIENCE);
    unsigned by = wanted[domain][id];
    int status = cupti.EnableCallback(agent_listens(by) || by & (BY_GUEST | STAYS_ON), handle, domain, id);
    if (locked) {
        os_lock_release(&switching);
    }
    return status;
}

static void set_flag(int domain, uint32_t id, uint8_t flag, bool on) {
    if (on) {
        wanted[domain][id] |= flag;
    } else {
        wanted[domain][id] &= (uint8_t)~flag;
    }
    // CUPTI 13.0 keeps the handler of a runtime callback that goes off during a call. When it comes on again, the list
    // of handlers moves under the threads that are reading it, and they crash. So the agent's never go off.
    unsigned by = wanted[domain][id];
    if (domain == DOMAIN_RUNTIME && by & BY_AGENT && (agent_listens(by) || by & BY_GUEST)) {
        wanted[domain][id] |= STAYS_ON;
    }
}

void subscription_add(int domain, uint32_t id, bool on) {
    set_flag(domain, id, AGENT_RESTS, !on);
    set_flag(domain, id, BY_AGENT, true);
    update(domain, id);
}

void subscription_switch(int domain, uint32_t id, bool on) {
    set_flag(domain, id, AGENT_RESTS, !on);
    update(domain, id);
}

void subscription_close(void) { cupti.Unsubscribe(handle); }

int guest_subscribe(void **subscriber, cupti_callback *callback, void *user) {
    cupti_callback *none = NULL;
    if (!subscriber) {
        return CUPTI_INVALID_PARAMETER;
    }
    if (!atomic_compare_exchange_strong(&guest_callback, &none, callback)) {
        return CUPTI_ANOTHER_SUBSCRIBER;
    }
    guest_user = user;
    // The real one, so that CUPTI knows it in the calls that go straight there.
    *subscriber = handle;
    return 0;
}

int guest_unsubscribe(void *subscriber) {
    guest_enable_all_domains(0, subscriber);
    guest_callback = NULL;
    return 0;
}

int guest_enable_callback(uint32_t enable, void *subscriber, int domain, uint32_t id) {
    (void)subscriber;
    if (!is_listed(domain, id)) {
        return cupti.EnableCallback(enable, handle, domain, id);
    }
    set_flag(domain, id, BY_GUEST, enable);
    // The agent's are on already, except between windows.
    return wanted[domain][id] & BY_AGENT && !options.windows ? 0 : update(domain, id);
}

int guest_enable_domain(uint32_t enable, void *subscriber, int domain) {
    bool is_shared = false;
    for (uint32_t id = 0; is_listed(domain, id); id++) {
        is_shared |= (wanted[domain][id] & BY_AGENT) != 0;
    }
    // Turning off a whole domain would make the agent miss other threads' calls until it was on again.
    bool one_by_one = is_shared && !enable;
    for (uint32_t id = 0; is_listed(domain, id); id++) {
        if (one_by_one && wanted[domain][id] & BY_GUEST) {
            guest_enable_callback(0, subscriber, domain, id);
        }
        set_flag(domain, id, BY_GUEST, enable);
    }
    bool locked = os_lock_take_by(&switching, os_now() + PATIENCE);
    int status = one_by_one ? 0 : cupti.EnableDomain(enable, handle, domain);
    if (locked) {
        os_lock_release(&switching);
    }
    return status;
}

int guest_enable_all_domains(uint32_t enable, void *subscriber) {
    // Which of the last ones exist depends on CUPTI's version.
    for (int domain = 1; domain < DOMAINS; domain++) {
        guest_enable_domain(enable, subscriber, domain);
    }
    return 0;
}
