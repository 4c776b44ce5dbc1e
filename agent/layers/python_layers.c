// Follows the calls of layers that are Python objects, and times them if that is wanted.
#include "agent.h"
#include "layers/layers.h"
#include "layers/vectorcall.h"
#include "operators/nodes.h"
#include "stacks/stacks.h"
#include "step_clock.h"

// An entry of `known` is a tuple that starts with the name, as bytes, and a bytearray that counts the calls.
enum { ENTRY_NAME, ENTRY_CALLS };

static struct {
    object *(*PyLong_FromVoidPtr)(void *);
    object *(*PyDict_GetItem)(object *, object *);
    object *(*PyTuple_GetItem)(object *, intptr_t);
    char *(*PyBytes_AsString)(object *);
    char *(*PyByteArray_AsString)(object *);
    object *(*PyObject_CallFunctionObjArgs)(object *, ...);
    void (*PyErr_Fetch)(object **, object **, object **);
    void (*PyErr_Restore)(object *, object *, object *);
    intptr_t (*PyDict_Size)(object *);
    void (*Py_IncRef)(object *);
    void (*Py_DecRef)(object *);
} api;

static struct {
    object *known; // by the id of a layer
    object *name_layer;
    object *describe_output;
    object *none;
    object *set_frame_hook; // torch.compile's, which would otherwise compile the two callbacks
} hooks;

// Only ever used as an id.
static OS_THREAD_LOCAL object *running_layer;

// Names by their layer's address. A look-up in `known` misses the processor's caches several times, and this once.
enum { CACHE_BITS = 12 };
static struct cached_name {
    const object *layer;
    const char *name;
    uint64_t version;
} cached_names[1 << CACHE_BITS];
static uint64_t namings;

static struct cached_name *cached_name_of(const object *layer) {
    return &cached_names[(uint32_t)((uintptr_t)layer >> 4) * 0x9e3779b1U >> (32 - CACHE_BITS)];
}

// Between two namings, layers only die.
static uint64_t version_of_names(void) { return namings << 32 | (uint64_t)api.PyDict_Size(hooks.known); }

// False after an exception, which can only be the program's own, such as KeyboardInterrupt.
static bool call_back(object *callback, object *layer, object *argument) {
    object *set = hooks.set_frame_hook;
    object *frame_hook = set ? api.PyObject_CallFunctionObjArgs(set, hooks.none, NULL) : NULL;
    if (set && !frame_hook) {
        return false;
    }
    object *result = api.PyObject_CallFunctionObjArgs(callback, layer, argument, NULL);
    api.Py_DecRef(result);
    if (frame_hook) {
        object *error[3];
        api.PyErr_Fetch(&error[0], &error[1], &error[2]);
        api.Py_DecRef(api.PyObject_CallFunctionObjArgs(set, frame_hook, NULL));
        api.Py_DecRef(frame_hook);
        api.PyErr_Restore(error[0], error[1], error[2]);
    }
    return result != NULL;
}

struct visit {
    object *entry; // NULL for something that is not to be timed
    object *outer;
    const char *outer_name;
    bool recorded;
    bool is_node; // of a graph, and so an operator too
};

static bool enter(struct visit *visit, object *layer, bool is_node) {
    object *id = api.PyLong_FromVoidPtr(layer);
    *visit = (struct visit){
        .entry = id ? api.PyDict_GetItem(hooks.known, id) : NULL, .outer = running_layer, .outer_name = stack_layer};
    bool fine = id != NULL;
    if (id && !visit->entry) {
        object *outer_id = api.PyLong_FromVoidPtr(running_layer);
        fine = outer_id && call_back(hooks.name_layer, layer, outer_id);
        visit->entry = fine ? api.PyDict_GetItem(hooks.known, id) : NULL;
        namings += visit->entry != NULL;
        api.Py_DecRef(outer_id);
    }
    api.Py_DecRef(id);
    if (visit->entry) {
        api.Py_IncRef(visit->entry);
        stack_layer = api.PyBytes_AsString(api.PyTuple_GetItem(visit->entry, ENTRY_NAME));
        *cached_name_of(layer) = (struct cached_name){layer, stack_layer, version_of_names()};
        // A wrapper, such as torch.compile's, has the name of the layer inside it.
        bool is_wrapped = stack_layer == visit->outer_name && layer != running_layer;
        running_layer = layer;
        visit->recorded = options.layers && !is_wrapped && agent_recording();
    }
    if (visit->recorded) {
        layer_begin(stack_layer, false);
    }
    visit->is_node = is_node && visit->recorded;
    if (visit->is_node) {
        node_enter(stack_layer, "");
    }
    return fine;
}

// The output is looked at on calls 1, 16, 256 and so on, which costs next to nothing.
static bool is_time_to_describe(object *entry) {
    uint64_t *calls = (uint64_t *)api.PyByteArray_AsString(api.PyTuple_GetItem(entry, ENTRY_CALLS));
    uint64_t count = ++*calls;
    return (count & (count - 1)) == 0 && __builtin_ctzll(count) % 4 == 0;
}

// `output` is NULL after a failure.
static bool leave(const struct visit *visit, object *layer, object *output) {
    bool fine = true;
    if (visit->recorded) {
        layer_end(false);
        bool is_due = visit->is_node && node_leave();
        fine = !output || !(is_time_to_describe(visit->entry) || is_due) ||
               call_back(hooks.describe_output, layer, output);
    }
    running_layer = visit->outer;
    stack_layer = visit->outer_name;
    api.Py_DecRef(visit->entry);
    return fine;
}

// A step is taken to start with the call of an outermost module.
static void mark_if_outermost(const struct visit *visit) {
    if (options.watch_steps && !visit->outer && stack_layer) {
        step_clock_watch(MARK_CALL, stack_layer);
    }
}

static object *run_as(object *layer, object *function, object *const *arguments, size_t count, object *keywords) {
    struct visit visit;
    if (!enter(&visit, layer, layer == function)) {
        return NULL;
    }
    mark_if_outermost(&visit);
    object *result = run_function(function, arguments, count, keywords);
    if (!leave(&visit, layer, result)) {
        api.Py_DecRef(result);
        return NULL;
    }
    return result;
}

static object *run_method(object *function, object *const *arguments, size_t count, object *keywords) {
    if (positional_count(count) == 0 || !(options.operators || options.layers)) {
        return run_function(function, arguments, count, keywords);
    }
    const struct cached_name *cached = cached_name_of(arguments[0]);
    if (options.layers || cached->layer != arguments[0] || cached->version != version_of_names()) {
        return run_as(arguments[0], function, arguments, count, keywords);
    }
    struct visit visit = {.outer = running_layer, .outer_name = stack_layer};
    running_layer = arguments[0];
    stack_layer = cached->name;
    mark_if_outermost(&visit);
    object *result = run_function(function, arguments, count, keywords);
    leave(&visit, arguments[0], result);
    return result;
}

static object *run_thunk(object *function, object *const *arguments, size_t count, object *keywords) {
    return run_as(function, function, arguments, count, keywords);
}

// What Theano's virtual machine is given in place of a compiled node. The hook fills it in.
struct compiled_thunk {
    object *error; // the machine reads a failure from the first word of a node's data, so this repeats that word
    int (*run)(void *data);
    void *data;
    object *layer;
};

OS_EXPORT int warpline_layers_run_compiled(const struct compiled_thunk *thunk) {
    struct visit visit;
    bool fine = enter(&visit, thunk->layer, true);
    int failure = fine ? thunk->run(thunk->data) : 0;
    if (fine && leave(&visit, thunk->layer, failure ? NULL : hooks.none)) {
        return failure;
    }
    // A compiled node hands its exception over in a list of three.
    int (*set_item)(object *, intptr_t, object *) = os_global_symbol("PyList_SetItem");
    void (*normalize)(object **, object **, object **) = os_global_symbol("PyErr_NormalizeException");
    object *error[3];
    api.PyErr_Fetch(&error[0], &error[1], &error[2]);
    normalize(&error[0], &error[1], &error[2]);
    for (int i = 0; i < 3; i++) {
        if (error[i]) {
            set_item(thunk->error, i, error[i]);
        }
    }
    return 1;
}

// The hook keeps all that it passes alive.
OS_EXPORT bool warpline_layers_attach(object *known, object *name_layer, object *describe_output, object *none) {
    bool complete = hooks.known == NULL; // one interpreter only
#define BIND(name) complete &= (api.name = os_global_symbol(#name)) != NULL
    BIND(PyLong_FromVoidPtr);
    BIND(PyDict_GetItem);
    BIND(PyTuple_GetItem);
    BIND(PyBytes_AsString);
    BIND(PyByteArray_AsString);
    BIND(PyObject_CallFunctionObjArgs);
    BIND(PyErr_Fetch);
    BIND(PyErr_Restore);
    BIND(PyDict_Size);
    BIND(Py_IncRef);
    BIND(Py_DecRef);
    if (complete) {
        hooks = (__typeof__(hooks)){known, name_layer, describe_output, none, NULL};
    }
    return complete;
}

OS_EXPORT void warpline_layers_hide_from(object *set_frame_hook) { hooks.set_frame_hook = set_frame_hook; }

// `function` is a plain Python function. The layer is its first argument, or else the function itself.
OS_EXPORT void warpline_layers_watch(object *function, bool is_method) {
    divert_function(function, is_method ? run_method : run_thunk);
}
