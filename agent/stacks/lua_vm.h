// What the two implementations of Lua share.
#pragma once

#include "stacks/stacks.h"

typedef void lua_hook(void *state, void *event);

// Each is `lua_` plus its name in the interpreter.
extern struct lua_api {
    int (*sethook)(void *state, lua_hook *hook, int mask, int count);
    lua_hook *(*gethook)(void *state);
    int (*gethookmask)(void *state);
    int (*gethookcount)(void *state);
    void *(*newthread)(void *state);
    void *(*newuserdata)(void *state, size_t bytes);
    void (*pushcclosure)(void *state, int (*function)(void *), int upvalues);
    void (*call)(void *state, int arguments, int results);
    void (*createtable)(void *state, int items, int fields);
    void (*setfield)(void *state, int table, const char *name);
    int (*setmetatable)(void *state, int object);
    void (*settop)(void *state, int top);
} lua;

struct lua_vm {
    // False for a build whose layout is not known.
    bool (*attach)(void *state);
    // Whether the state is inside a C function that the interpreter called.
    bool (*at_rest)(bool own);
    // `after_call`: the position is just past a call that has returned, and it is that call which is wanted.
    void (*add_frames)(struct stack_walker *walker, bool after_call);
    // Has lua_reached_safe_point called soon. Safe in a signal handler.
    void (*ask_for_safe_point)(void);
    void (*before_gpu_call)(void);
    // It comes to safe points unasked, and an interrupt must not ask for one.
    bool has_own_timer;
};
extern const struct lua_vm LUA_5_1;
extern const struct lua_vm LUAJIT;

void lua_reached_safe_point(void);
// A function is known by its chunk's name, a string at `name`, and its first line.
bool lua_add_frame(struct stack_walker *walker, uintptr_t name, size_t length, uint64_t first_line, uint64_t line);
