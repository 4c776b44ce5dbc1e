// Stacks of Lua 5.1 and LuaJIT 2.1, for the one state that the interpreter's LUA_INIT attaches.
//
// Inside a C function the state is at rest and its stack is read from memory. While Lua code runs, the position is in
// a register or nowhere (compiled code), so the interpreter is asked to stop at its next safe point.
#pragma once

#include "stacks/stacks.h"

void lua_attach_state(void *state);

// Where the stack can't be known yet, returns the id that it will be written under; else 0.
uint64_t lua_add_own_frames(struct stack_walker *walker);

// For the sampler. False if Lua code is running, and the frames added are only roughly right.
bool lua_add_frames_of(struct stack_walker *walker, uint32_t thread);
// While the sampled thread is interrupted. The stack is then left in `lua_sampled_stack`.
void lua_ask_for_stack(uint32_t thread);
extern _Atomic uint64_t lua_sampled_stack;
void lua_after_fork(void);
