#include "stacks/lua.h"

#include "capture/intern.h"
#include "recording/recording.h"
#include "stacks/lua_vm.h"

enum { REGISTRY = -10000, MAX_CHUNK_NAME = 1024 };

struct lua_api lua;
_Atomic uint64_t lua_sampled_stack;

static const struct lua_vm *_Atomic vm;
static _Atomic uint32_t vm_thread;
static OS_THREAD_LOCAL bool is_vm_thread;
static atomic_bool sample_wanted;
static uint64_t late_call_id;

bool lua_add_frame(struct stack_walker *walker, uintptr_t name, size_t length, uint64_t first_line, uint64_t line) {
    char text[MAX_CHUNK_NAME];
    length = length < sizeof text ? length : sizeof text;
    if (!peek(walker->own, text, name, length)) {
        return false;
    }
    uint64_t file = intern_bytes(text, length);
    uint64_t id = hash_step(file, first_line) | 1;
    if (!is_defined(id)) {
        define_code(
            (struct code_record){.id = id, .language = LANGUAGE_LUA, .file_text = file, .first_line = first_line});
    }
    return walker_add(walker, id, line);
}

uint64_t lua_add_own_frames(struct stack_walker *walker) {
    const struct lua_vm *found = vm;
    if (!found || !is_vm_thread) {
        return 0;
    }
    if (found->before_gpu_call) {
        found->before_gpu_call();
    }
    if (found->at_rest(true)) {
        found->add_frames(walker, false);
        return 0;
    }
    found->ask_for_safe_point();
    late_call_id = late_call_id ? late_call_id : hash_step(os_now(), LANGUAGE_LUA) | 1;
    return late_call_id;
}

bool lua_add_frames_of(struct stack_walker *walker, uint32_t thread) {
    const struct lua_vm *found = vm;
    if (!found || thread != vm_thread) {
        return true;
    }
    bool exact = found->at_rest(false);
    found->add_frames(walker, false);
    return exact;
}

void lua_ask_for_stack(uint32_t thread) {
    const struct lua_vm *found = vm;
    if (found && thread == vm_thread && !found->at_rest(false)) {
        sample_wanted = true;
        if (!found->has_own_timer) {
            found->ask_for_safe_point();
        }
    }
}

static uint64_t take_stack(bool after_call, uint64_t id) {
    // Through the system all the same: a slot that the interpreter has not filled yet may be met here.
    struct stack_walker *walker = walker_begin(false);
    if (!walker || !vm) {
        return 0;
    }
    vm->add_frames(walker, after_call);
    return walker_intern(walker, id);
}

void lua_reached_safe_point(void) {
    if (late_call_id) {
        take_stack(true, late_call_id);
        late_call_id = 0;
    }
    if (atomic_exchange(&sample_wanted, false)) {
        lua_sampled_stack = take_stack(true, 0);
    }
}

void lua_after_fork(void) { vm_thread = is_vm_thread ? os_thread_id() : 0; }

static int on_close(void *state) {
    (void)state;
    vm = NULL;
    return 0;
}

static bool bind_api(void) {
    bool complete = true;
#define BIND(name) complete &= (lua.name = os_global_symbol("lua_" #name)) != NULL
    BIND(sethook);
    BIND(gethook);
    BIND(gethookmask);
    BIND(gethookcount);
    BIND(newthread);
    BIND(newuserdata);
    BIND(pushcclosure);
    BIND(call);
    BIND(createtable);
    BIND(setfield);
    BIND(setmetatable);
    BIND(settop);
    return complete;
}

void lua_attach_state(void *state) {
    if (vm || !bind_api()) {
        return;
    }
    const struct lua_vm *found = os_global_symbol("luaJIT_setmode") ? &LUAJIT : &LUA_5_1;
    if (!found->attach(state)) {
        agent_notice("lua_unknown", "", 0);
        return;
    }
    // An object whose finalizer tells when the state is closed.
    lua.newuserdata(state, 1);
    lua.createtable(state, 0, 1);
    lua.pushcclosure(state, on_close, 0);
    lua.setfield(state, -2, "__gc");
    lua.setmetatable(state, -2);
    lua.setfield(state, REGISTRY, "warpline");
    is_vm_thread = true;
    vm_thread = os_thread_id();
    vm = found;
}
