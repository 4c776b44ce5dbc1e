// MPI's blocking collectives. Each is passed on unchanged, and nothing is sent that the program did not send.
//
// No MPI header is used. Handles are pointers in Open MPI and ints in MPICH, and a word carries either.
#include "agent.h"
#include "capture/intern.h"
#include "stacks/stacks.h"
#include "step_clock.h"

#include <stdio.h>

typedef uintptr_t word;

enum { MPICH_WORLD = 0x44000000, MPICH_NULL_COMMUNICATOR = 0x04000000, MPICH_NULL_TYPE = 0x0c000000, NO_LIBRARY = 15 };

static struct {
    int (*initialised)(int *);
    int (*finalised)(int *);
    int (*is_inter)(word, int *);
    int (*size)(word, int *);
    int (*rank)(word, int *);
    int (*group)(word, word *);
    int (*free_group)(word *);
    int (*translate)(word, int, const int *, word, int *);
    int (*type_size)(word, int *);
    word world;
    word in_place;
    word null_communicator;
    word null_type;
    word handle_bits;
} mpi;
static atomic_bool bound;
static os_lock binding;
// Some libraries build one collective out of others.
static OS_THREAD_LOCAL bool inside;

// A caller that jumps to MPI as its last act leaves no trace of its library.
static void *find(const char *name, const void *caller) {
    void *symbol = os_next_symbol(name, caller);
    const char *libraries[] = {"libmpi.so", "libmpich.so", "libmpi_", "libmpi"};
    for (size_t i = 0; !symbol && i < sizeof libraries / sizeof *libraries; i++) {
        symbol = os_symbol(os_open_loaded(libraries[i]), name);
    }
    return symbol;
}

// The program may hold its own copy of one of Open MPI's objects, which is then the one in use.
static word find_object(const char *name, const void *caller) {
    void *object = os_global_symbol(name);
    return (word)(object ? object : find(name, caller));
}

static bool bind(const void *caller) {
    os_lock_take(&binding);
    if (!bound) {
#define BIND(field, name) (mpi.field = (__typeof__(mpi.field))find(name, caller))
        bool complete = BIND(initialised, "PMPI_Initialized") && BIND(finalised, "PMPI_Finalized") &&
                        BIND(is_inter, "PMPI_Comm_test_inter") && BIND(size, "PMPI_Comm_size") &&
                        BIND(rank, "PMPI_Comm_rank") && BIND(group, "PMPI_Comm_group") &&
                        BIND(free_group, "PMPI_Group_free") && BIND(translate, "PMPI_Group_translate_ranks") &&
                        BIND(type_size, "PMPI_Type_size");
        word world = find_object("ompi_mpi_comm_world", caller);
        bool is_mpich = find("MPIR_Dup_fn", caller) != NULL;
        mpi.world = world ? world : is_mpich ? MPICH_WORLD : 0;
        mpi.in_place = world ? 1 : (word)-1;
        mpi.null_communicator = world ? find_object("ompi_mpi_comm_null", caller) : MPICH_NULL_COMMUNICATOR;
        mpi.null_type = world ? find_object("ompi_mpi_datatype_null", caller) : MPICH_NULL_TYPE;
        mpi.handle_bits = world ? UINTPTR_MAX : UINT32_MAX;
        mpi.world = complete ? mpi.world : 0;
        bound = true;
    }
    os_lock_release(&binding);
    return mpi.world != 0;
}

// A question about such a handle would raise an error of its own, on a handler that may end the job.
static bool is_null(word handle, word null) {
    return !(handle & mpi.handle_bits) || (handle & mpi.handle_bits) == null;
}

// By the world ranks of its first, second and last members, which every member can work out alone.
static uint64_t name_communicator(word communicator, int members) {
    int own[] = {0, members > 1, members - 1};
    int world[] = {0, 0, 0};
    word groups[] = {0, 0};
    if (mpi.group(communicator, &groups[0]) || mpi.group(mpi.world, &groups[1])) {
        return 0;
    }
    mpi.translate(groups[0], 3, own, groups[1], world);
    mpi.free_group(&groups[0]);
    mpi.free_group(&groups[1]);
    char name[64];
    if (world[1] == world[0] + 1 && world[2] - world[0] == members - 1) {
        snprintf(name, sizeof name, "%d-%d", world[0], world[2]);
    } else if (members == 2) {
        snprintf(name, sizeof name, "%d,%d", world[0], world[1]);
    } else {
        snprintf(name, sizeof name, "%d,%d..%d (%d)", world[0], world[1], world[2], members);
    }
    return intern_text(name);
}

// What a call says of its size. The type is looked at only where the standard has it valid on every rank.
struct payload {
    word count;
    word type;
    bool per_member;
    word unless_in_place;
};

static bool begin(const char *operation, word communicator, struct payload payload, const void *caller) {
    if (inside || !agent_start()) {
        return false;
    }
    step_clock_watch(MARK_WAIT, operation);
    if (!agent_recording() || !(bound ? mpi.world : bind(caller))) {
        return false;
    }
    int started = 0;
    int ended = 0;
    int is_inter = 0;
    int members = 0;
    int rank = 0;
    if (mpi.initialised(&started) || !started || mpi.finalised(&ended) || ended ||
        is_null(communicator, mpi.null_communicator) || mpi.is_inter(communicator, &is_inter) || is_inter ||
        mpi.size(communicator, &members) || members < 2 || mpi.rank(mpi.world, &rank)) {
        return false;
    }
    int64_t bytes = -1;
    int each = 0;
    if ((int)payload.count > 0 && payload.unless_in_place != mpi.in_place && !is_null(payload.type, mpi.null_type) &&
        !mpi.type_size(payload.type, &each)) {
        bytes = (int64_t)(int)payload.count * each * (payload.per_member ? members : 1);
    }
    WRITE(mpi_begin, .operation_text = intern_text(operation),
          .communicator_text = name_communicator(communicator, members), .members = (uint64_t)members,
          .rank = (uint64_t)rank, .bytes = (uint64_t)bytes, .stack = stack_of_this_call(0));
    inside = true;
    return true;
}

#define WORDS_1 word a
#define WORDS_5 WORDS_1, word b, word c, word d, word e
#define WORDS_6 WORDS_5, word f
#define WORDS_7 WORDS_6, word g
#define WORDS_8 WORDS_7, word h
#define WORDS_9 WORDS_8, word i
#define NAMES_1 a
#define NAMES_5 a, b, c, d, e
#define NAMES_6 NAMES_5, f
#define NAMES_7 NAMES_6, g
#define NAMES_8 NAMES_7, h
#define NAMES_9 NAMES_8, i

// The arguments are a, b, c and so on, in the standard's order.
#define COLLECTIVE(function, operation, arguments, communicator, ...)                                                  \
    OS_EXPORT int function(WORDS_##arguments) {                                                                        \
        static void *_Atomic found;                                                                                    \
        const void *caller = __builtin_return_address(0);                                                              \
        void *real = found ? found : (found = find(#function, caller));                                                \
        if (!real) {                                                                                                   \
            return NO_LIBRARY;                                                                                         \
        }                                                                                                              \
        bool recorded = begin(operation, communicator, (struct payload){__VA_ARGS__}, caller);                         \
        int status = ((__typeof__(function) *)real)(NAMES_##arguments);                                                \
        if (recorded) {                                                                                                \
            inside = false;                                                                                            \
            WRITE(mpi_end);                                                                                            \
        }                                                                                                              \
        return status;                                                                                                 \
    }

COLLECTIVE(MPI_Barrier, "barrier", 1, a, .count = 0)
COLLECTIVE(MPI_Bcast, "broadcast", 5, e, .count = b, .type = c)
COLLECTIVE(MPI_Reduce, "reduce", 7, g, .count = c, .type = d)
COLLECTIVE(MPI_Allreduce, "all_reduce", 6, f, .count = c, .type = d)
COLLECTIVE(MPI_Allgather, "all_gather", 7, g, .count = e, .type = f, .per_member = true)
COLLECTIVE(MPI_Allgatherv, "all_gather", 8, h, .count = 0)
COLLECTIVE(MPI_Alltoall, "all_to_all", 7, g, .count = e, .type = f, .per_member = true)
COLLECTIVE(MPI_Alltoallv, "all_to_all", 9, i, .count = 0)
COLLECTIVE(MPI_Reduce_scatter, "reduce_scatter", 6, f, .count = 0)
COLLECTIVE(MPI_Reduce_scatter_block, "reduce_scatter", 6, f, .count = c, .type = d, .per_member = true)
COLLECTIVE(MPI_Gather, "gather", 8, h, .count = b, .type = c, .per_member = true, .unless_in_place = a)
COLLECTIVE(MPI_Gatherv, "gather", 9, i, .count = 0)
COLLECTIVE(MPI_Scatter, "scatter", 8, h, .count = e, .type = f, .per_member = true, .unless_in_place = d)
COLLECTIVE(MPI_Scatterv, "scatter", 9, i, .count = 0)
