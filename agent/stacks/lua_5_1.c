// The reference implementation of Lua 5.1, whose structures are final.
#include "stacks/lua_vm.h"

enum { STATE_STATUS = 10, STATE_CALL = 40, STATE_POSITION = 48, STATE_FIRST_CALL = 80 };
enum { CALL_ARGUMENTS = 0, CALL_FUNCTION = 8, CALL_POSITION = 24, CALL_BYTES = 40 };
enum { CLOSURE_IS_C = 10, CLOSURE_UPVALUE_COUNT = 11, CLOSURE_PROTOTYPE = 32, CLOSURE_UPVALUES = 40 };
enum { CODE = 24, LINES = 40, CHUNK_NAME = 64, LINE_COUNT = 84, FIRST_LINE = 96, PROTOTYPE_BYTES = 100 };
enum { STRING_LENGTH = 16, STRING_TEXT = 24, VALUE_TYPE = 8, TYPE_COROUTINE = 8, COUNT_HOOK = 8 };
enum { MAX_COROUTINES = 32 };

static uintptr_t main_state;

static uintptr_t word(bool own, uintptr_t address) { return peek_number(own, address, sizeof(uintptr_t)); }

static uintptr_t closure_of(bool own, uintptr_t call) { return word(own, word(own, call + CALL_FUNCTION)); }

static bool is_idle(bool own, uintptr_t state) {
    return word(own, state + STATE_CALL) == word(own, state + STATE_FIRST_CALL);
}

static bool in_c_function(bool own, uintptr_t state) {
    return is_idle(own, state) || peek_number(own, closure_of(own, word(own, state + STATE_CALL)) + CLOSURE_IS_C, 1);
}

static uintptr_t running_coroutine_in(bool own, uintptr_t value) {
    uintptr_t state = peek_number(own, value + VALUE_TYPE, 4) == TYPE_COROUTINE ? word(own, value) : 0;
    return state && peek_number(own, state + STATE_STATUS, 1) == 0 && !is_idle(own, state) ? state : 0;
}

// No pointer leads to the running coroutine, but its resumer is inside coroutine.resume, which has it as its first
// argument, or a function from coroutine.wrap, which has it as its upvalue. Returns the length of that chain.
static int find_chain(bool own, uintptr_t chain[MAX_COROUTINES]) {
    enum { STATE_TOP = 16 };
    int length = 0;
    for (uintptr_t state = main_state; state && length < MAX_COROUTINES;) {
        chain[length++] = state;
        if (is_idle(own, state) || !in_c_function(own, state)) {
            break;
        }
        uintptr_t call = word(own, state + STATE_CALL);
        uintptr_t closure = closure_of(own, call);
        uintptr_t arguments = word(own, call + CALL_ARGUMENTS);
        uintptr_t next = peek_number(own, closure + CLOSURE_UPVALUE_COUNT, 1)
                             ? running_coroutine_in(own, closure + CLOSURE_UPVALUES)
                             : 0;
        state = next || arguments >= word(own, state + STATE_TOP) ? next : running_coroutine_in(own, arguments);
        for (int i = 0; i < length; i++) {
            state = chain[i] == state ? 0 : state;
        }
    }
    return length;
}

static bool add_frame(struct stack_walker *walker, uintptr_t closure, uintptr_t position) {
    bool own = walker->own;
    uint8_t prototype[PROTOTYPE_BYTES];
    if (!peek(own, prototype, word(own, closure + CLOSURE_PROTOTYPE), sizeof prototype)) {
        return false;
    }
    // The position is that of the next instruction.
    uintptr_t index = (position - number_at(prototype, CODE, 8)) / 4;
    index -= index > 0;
    uint64_t line = index < number_at(prototype, LINE_COUNT, 4)
                        ? peek_number(own, number_at(prototype, LINES, 8) + 4 * index, 4)
                        : 0;
    uintptr_t name = number_at(prototype, CHUNK_NAME, 8);
    return lua_add_frame(walker, name + STRING_TEXT, word(own, name + STRING_LENGTH),
                         number_at(prototype, FIRST_LINE, 4), line);
}

static void add_frames(struct stack_walker *walker, bool after_call) {
    (void)after_call;
    bool own = walker->own;
    uintptr_t chain[MAX_COROUTINES];
    for (int i = find_chain(own, chain) - 1; i >= 0; i--) {
        uintptr_t top = word(own, chain[i] + STATE_CALL);
        uintptr_t first = word(own, chain[i] + STATE_FIRST_CALL);
        for (uintptr_t call = top; call > first && top - call < (uintptr_t)MAX_FRAMES * CALL_BYTES;
             call -= CALL_BYTES) {
            uintptr_t closure = closure_of(own, call);
            uintptr_t position = word(own, call == top ? chain[i] + STATE_POSITION : call + CALL_POSITION);
            if (!peek_number(own, closure + CLOSURE_IS_C, 1) && !add_frame(walker, closure, position)) {
                return;
            }
        }
    }
}

static uintptr_t running_state(bool own) {
    uintptr_t chain[MAX_COROUTINES];
    int length = find_chain(own, chain);
    return length ? chain[length - 1] : 0;
}

static bool at_rest(bool own) { return in_c_function(own, running_state(own)); }

static void on_next_instruction(void *state, void *event) {
    (void)event;
    lua.sethook(state, NULL, 0, 0);
    lua_reached_safe_point();
}

static void ask_for_safe_point(void) {
    enum { OBJECT_TYPE = 8, STATE_GLOBALS = 32, STATE_BYTES = 120 };
    uintptr_t state = running_state(false);
    // An interrupt may meet a call that is half made, with a stale slot. Only a state of this machine is written to.
    uint8_t copy[STATE_BYTES];
    bool is_state = peek(false, copy, state, sizeof copy) && copy[OBJECT_TYPE] == TYPE_COROUTINE &&
                    number_at(copy, STATE_GLOBALS, 8) == word(false, main_state + STATE_GLOBALS);
    // The program's own hook stays; samples then fall on the last line that made a call.
    if (is_state && !lua.gethook((void *)state)) {
        lua.sethook((void *)state, on_next_instruction, COUNT_HOOK, 1);
    }
}

static bool attach(void *state) {
    main_state = (uintptr_t)state;
    return true;
}

const struct lua_vm LUA_5_1 = {attach, at_rest, add_frames, ask_for_safe_point, NULL, false};
