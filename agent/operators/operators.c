// Watching every operator would add a fifth to a launch-bound step. So inputs are learnt for each signature, which is
// a site with one grid, and the observer is on only where there is a reason.
#include "operators/operators.h"

#include "capture/intern.h"
#include "operators/budgets.h"
#include "operators/nodes.h"
#include "operators/observer.h"
#include "operators/sites.h"
#include "recording/recording.h"

enum { LOOKS_TO_LEARN = 2, MAX_MISSES = 3, WATCHED_VISITS = 16, HISTORY = 64, ENTRIES = 1 << 16, WAYS = 4 };

// One cache line, which is all that a launch at a settled site touches. Operators have their flags.
struct known_site {
    _Alignas(64) uint64_t key;
    uint64_t last;
    uint64_t name_only;
    uint64_t next_stack;
    uint32_t last_size;
    uint32_t visited; // the number of that launch
    uint16_t next;    // the site that followed it
    // The observer has to be on before an operator starts, so it is the launch before it that switches.
    uint16_t switches_for;
    uint8_t switch_on[REASONS]; // visits left
    uint8_t lead_in;            // launches since its operator started
    uint8_t misses;
    uint8_t heat; // visits until its last surprise is forgotten
    bool is_sure; // of the last operator, for the last size
    bool varies;
};

// The operator of a signature, or the one that took another's place at a site that varies.
struct fact {
    uint64_t key;
    uint64_t operator_id;
    uint32_t since;
    uint8_t looks;
    bool varies;
};

static struct learnt {
    struct known_site sites[ENTRIES];
    struct fact facts[ENTRIES];
    uint16_t history[HISTORY];
    uint32_t launches;
    struct budgets budgets;
} *learnt;

static os_lock lock;
static atomic_bool has_launched;

// Entries start with their key. A full set forgets one.
static void *find(void *table, size_t entry_bytes, uint64_t key) {
    char *set = (char *)table + (key >> 8) % (ENTRIES / WAYS) * WAYS * entry_bytes;
    uint64_t *entry = NULL;
    for (size_t way = 0; way < WAYS && (!entry || (*entry && *entry != key)); way++) {
        entry = (uint64_t *)(set + way * entry_bytes);
    }
    if (*entry != key) {
        entry = *entry ? (uint64_t *)(set + learnt->launches % WAYS * entry_bytes) : entry;
        memset(entry, 0, entry_bytes);
        *entry = key;
    }
    return entry;
}

static struct fact *fact_of(uint64_t subject, uint64_t detail) {
    return find(learnt->facts, sizeof *learnt->facts, hash_step(subject, detail) | 1);
}

static uint64_t id_of(uint64_t with_flags) { return with_flags & ~(uint64_t)OPERATOR_FLAGS; }

static uint64_t marked(uint64_t with_flags, uint64_t source) { return (with_flags & ~(uint64_t)SHAPES_MASK) | source; }

static struct known_site *site_before(uint64_t launches) {
    return &learnt->sites[learnt->history[(learnt->launches - launches) % HISTORY]];
}

// Launches come in the same order again and again, so what the next one needs is fetched while the program runs.
static struct known_site *visit(uint64_t key, uint64_t stack) {
    struct known_site *before = site_before(0);
    struct known_site *site = &learnt->sites[before->next];
    site = site->key == key ? site : find(learnt->sites, sizeof *site, key);
    before->next = learnt->history[++learnt->launches % HISTORY] = (uint16_t)(site - learnt->sites);
    before->next_stack = stack;
    __builtin_prefetch(&learnt->sites[site->next], 1);
    prefetch_definition(site->next_stack);
    site->heat -= site->heat > 0;
    return site;
}

// Has the next visits to this site watched, from the launch before its operator on.
static void watch(const struct known_site *site, enum reason reason, uint8_t visits) {
    for (uint64_t back = 1; back - 1 <= site->lead_in && back < HISTORY; back++) {
        struct known_site *before = site_before(back);
        before->switch_on[reason] = before->switch_on[reason] < visits ? visits : before->switch_on[reason];
        before->switches_for = (uint16_t)(site - learnt->sites);
    }
}

// A site has other inputs than were expected. If that is news, the sites after it may have them too.
static void note_surprise(struct known_site *site, bool same_grid) {
    watch(site, WATCHING, site->heat || same_grid ? WATCHED_VISITS : 1);
    if (!site->heat) {
        budgets_burst(&learnt->budgets, CHECKING);
    }
    site->heat = WATCHED_VISITS;
}

static void note_new(const struct known_site *site) {
    watch(site, LEARNING, 1);
    budgets_burst(&learnt->budgets, LEARNING);
}

// What another site has moved on to from this one's last operator, since then. Each layer's cache grows as the first's.
static uint64_t successor_at(const struct known_site *site) {
    const struct fact *step = site->last && (site->heat || site->varies) ? fact_of(id_of(site->last), 0) : NULL;
    return step && (int32_t)(step->since - site->visited) > 0 ? step->operator_id : 0;
}

static uint64_t with_flags(const struct observed *seen) {
    return seen->id | (seen->starts ? OPERATOR_STARTS : 0) | (seen->has_inputs ? SHAPES_MEASURED : 0);
}

static uint64_t learn(struct known_site *site, struct fact *signature, const struct observed *seen) {
    uint64_t found = with_flags(seen);
    uint64_t expected = id_of(signature->operator_id);
    site->lead_in = seen->earlier_launches < HISTORY ? (uint8_t)seen->earlier_launches : HISTORY;
    if (expected && expected != seen->id) {
        // Only until then were its launches called learnt.
        if (!signature->varies && signature->looks == LOOKS_TO_LEARN) {
            WRITE(operator_varies, .id = expected);
        }
        site->varies = signature->varies = true;
    }
    if (!site->name_only) {
        note_new(site);
    } else if (signature->operator_id != found) {
        note_surprise(site, expected != 0);
    }
    if (site->heat) {
        struct fact *step = fact_of(id_of(site->last), 0);
        *step = (struct fact){.key = step->key, .operator_id = found, .since = learnt->launches};
    }
    signature->looks += signature->looks < LOOKS_TO_LEARN;
    site->name_only = seen->name_only | (found & OPERATOR_STARTS);
    site->is_sure = false;
    return site->last = signature->operator_id = found;
}

static uint64_t recall(struct known_site *site, struct fact *signature, uint64_t earlier_launches) {
    bool has_shapes = signature->operator_id & SHAPES_MASK;
    site->is_sure = has_shapes && !site->varies && signature->looks == LOOKS_TO_LEARN;
    if (site->is_sure) {
        return site->last = marked(signature->operator_id, SHAPES_LEARNT);
    }
    uint64_t successor = successor_at(site);
    if (successor & SHAPES_MASK) {
        if (id_of(successor) != id_of(site->last)) {
            note_surprise(site, true);
        }
        signature->operator_id = id_of(successor) | (site->name_only & OPERATOR_STARTS) | SHAPES_MEASURED;
        return site->last = marked(signature->operator_id, SHAPES_ESTIMATED);
    }
    if (has_shapes) {
        return marked(signature->operator_id, SHAPES_ESTIMATED);
    }
    if (site->name_only && !signature->looks) {
        note_surprise(site, false);
    } else if (!site->name_only && site->misses < MAX_MISSES) { // or no operator launches there
        site->misses++;
        site->lead_in = (uint8_t)earlier_launches;
        note_new(site);
    }
    return site->name_only;
}

static void switch_after(struct known_site *site) {
    bool wanted[REASONS];
    for (enum reason reason = 0; reason < REASONS; reason++) {
        wanted[reason] = site->switch_on[reason] > 0;
        site->switch_on[reason] -= wanted[reason];
    }
    wanted[WATCHING] = wanted[WATCHING] && (budgets_have_spare(&learnt->budgets, WATCHING) ||
                                            !successor_at(&learnt->sites[site->switches_for]));
    budgets_switch(&learnt->budgets, wanted);
}

static bool begin(void) {
    if (!observer_is_ready() || !options.operators) {
        return false;
    }
    os_lock_take(&lock);
    if (!learnt && !(learnt = os_allocate(sizeof *learnt))) {
        os_lock_release(&lock);
        return false;
    }
    return true;
}

uint64_t operator_of(const struct launch *launch) {
    uint64_t of_node = node_at_launch();
    if (of_node || !begin()) {
        return of_node;
    }
    // Triton launches through the driver, and the operators that it calls for its tuning through the runtime.
    struct observed seen = observer_at_launch(launch->role != ROLE_KERNEL ? launch->kernel_text : 0);
    struct site place = site_of(launch);
    struct known_site *site = visit(place.key, launch->stack);
    uint64_t found = seen.id ? with_flags(&seen) : site->last;
    if (seen.id ? !seen.is_free : !site->is_sure || site->last_size != (uint32_t)launch->size) {
        struct fact *signature = fact_of(place.key, launch->size);
        found = seen.id ? learn(site, signature, &seen) : recall(site, signature, place.earlier_launches);
    }
    site->last_size = (uint32_t)launch->size;
    site->visited = learnt->launches;
    switch_after(site);
    atomic_store_explicit(&has_launched, true, memory_order_relaxed);
    os_lock_release(&lock);
    return found;
}

void operators_expect(void) {
    if (begin()) {
        budgets_burst(&learnt->budgets, LEARNING);
        budgets_switch(&learnt->budgets, (bool[REASONS]){0});
        os_lock_release(&lock);
    }
}

void operators_expect_first(void) {
    if (!has_launched) {
        operators_expect();
    }
}

void operators_rest(void) {
    if (observer_is_ready()) {
        observer_allow(0);
    }
}

// For the benchmark, since two processes differ by more than operators cost.
OS_EXPORT void warpline_operators_switch(bool on) {
    options.operators = on;
    operators_rest();
}

void operators_forget(void) {
    has_launched = false;
    lock = (os_lock){0};
    if (learnt) {
        os_zero_pages(learnt, sizeof *learnt);
    }
    observer_forget();
    nodes_forget();
}
