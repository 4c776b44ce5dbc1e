// LuaJIT 2.1, with 32-bit or 64-bit references. The places that differ between its releases are found by trial.
#include "platform/threads.h"
#include "stacks/lua_vm.h"

// Where the interpreter keeps its position in its C frame. On Windows the profiler's timer is a thread, which can't be
// switched off, and which shares a lock with the interpreter: a thread that is held still may have it.
#if defined(_WIN32)
enum { WIDE_POSITION = 96, NARROW_POSITION = 100, HAS_OWN_TIMER = true };
#elif defined(__aarch64__)
enum { WIDE_POSITION = 8, NARROW_POSITION = 0, HAS_OWN_TIMER = false };
#else
enum { WIDE_POSITION = 24, NARROW_POSITION = 28, HAS_OWN_TIMER = false };
#endif

static const struct layout {
    uint8_t reference_bytes;
    uint8_t state_globals, state_base, state_stack, state_c_frame, c_frame_position;
    uint8_t function_kind, function_code;
    uint8_t prototype_bytes, instruction_count, chunk_name, first_line, line_count, lines;
} WIDE = {8, 16, 32, 56, 80, WIDE_POSITION, 10, 32, 104, 12, 64, 72, 76, 80},
  NARROW = {4, 8, 16, 36, 48, NARROW_POSITION, 6, 16, 64, 8, 40, 44, 48, 52};

enum { SLOT = 8, GLOBALS_BYTES = 512, IN_C = -2, MAX_PROTOTYPE_BYTES = 104 };
enum { HOOKS_BUSY = 0x60, HOOK_PROFILE = 0x80, CALL_WITH_RESULTS = 65, CALL = 66 };
// The low bits of a frame's link tell what called it.
enum { LINK_TYPE = 3, LINK_FULL_TYPE = 7, LINK_CONTINUATION = 2, LINK_VARARG = 3 };

static const struct layout *layout;
static uintptr_t main_state;
static uintptr_t vm_state_at;
static uintptr_t running_state_at; // followed by the base of the running trace, or 0
static volatile uint8_t *hook_mask;
static size_t string_header_bytes;

static uintptr_t reference(bool own, uintptr_t address) {
    const uintptr_t without_tag = ((uintptr_t)1 << 47) - 1;
    return peek_number(own, address, layout->reference_bytes) & without_tag;
}

static uintptr_t trace_base(bool own) { return reference(own, running_state_at + layout->reference_bytes); }

static bool at_rest(bool own) { return !trace_base(own) && (int32_t)peek_number(own, vm_state_at, 4) == IN_C; }

static uint64_t line_at(bool own, const uint8_t *prototype, size_t index) {
    uint64_t first = number_at(prototype, layout->first_line, 4);
    uint64_t count = number_at(prototype, layout->line_count, 4);
    uintptr_t lines = number_at(prototype, layout->lines, layout->reference_bytes);
    size_t width = count < 256 ? 1 : count < 65536 ? 2 : 4;
    bool known = lines && index > 0 && index < number_at(prototype, layout->instruction_count, 4);
    return first + (known ? peek_number(own, lines + (index - 1) * width, width) : 0);
}

// The position is that of the instruction after the one in progress.
static bool add_frame(struct stack_walker *walker, uintptr_t function, uintptr_t position) {
    bool own = walker->own;
    uintptr_t code = reference(own, function + layout->function_code);
    uint8_t prototype[MAX_PROTOTYPE_BYTES];
    if (!peek(own, prototype, code - layout->prototype_bytes, layout->prototype_bytes)) {
        return false;
    }
    uintptr_t text = number_at(prototype, layout->chunk_name, layout->reference_bytes) + string_header_bytes;
    return lua_add_frame(walker, text, peek_number(own, text - 4, 4), number_at(prototype, layout->first_line, 4),
                         line_at(own, prototype, (position - code) / 4 - 1));
}

// A frame is the slots below its base: its function, and a link that is either the caller's position or a distance.
static void add_frames_in(struct stack_walker *walker, uintptr_t state, uintptr_t base, uintptr_t position) {
    bool own = walker->own;
    size_t width = layout->reference_bytes;
    size_t frame_bytes = 2 * width;
    uintptr_t bottom = reference(own, state + layout->state_stack) + frame_bytes;
    for (int steps = 0; base > bottom && steps < 2 * MAX_FRAMES; steps++) {
        uintptr_t function = reference(own, base - frame_bytes);
        uintptr_t link = peek_number(own, base - width, width);
        // A function with varargs has two frames; and the dummy frame of an error holds the state itself.
        bool shown = (link & LINK_FULL_TYPE) != LINK_VARARG && function != state;
        if (shown && peek_number(own, function + layout->function_kind, 1) == 0 &&
            !add_frame(walker, function, position)) {
            return;
        }
        if ((link & LINK_TYPE) == 0) {
            position = link;
            base -= peek_number(own, link - 3, 1) * SLOT + frame_bytes; // the call's register
        } else {
            if ((link & LINK_FULL_TYPE) == LINK_CONTINUATION) {
                position = peek_number(own, base - frame_bytes - width, width);
            } else if ((link & LINK_FULL_TYPE) != LINK_VARARG) {
                position = 0;
            }
            base -= link & ~(uintptr_t)LINK_FULL_TYPE;
        }
    }
}

static void add_frames(struct stack_walker *walker, bool after_call) {
    bool own = walker->own;
    uintptr_t state = reference(own, running_state_at);
    if (!state) {
        return;
    }
    uintptr_t c_frame = peek_number(own, state + layout->state_c_frame, 8) & ~(uintptr_t)3;
    uintptr_t position = c_frame ? reference(own, c_frame + layout->c_frame_position) : 0;
    uint64_t previous = after_call ? peek_number(false, position - 8, 1) : 0;
    position -= previous == CALL || previous == CALL_WITH_RESULTS ? 4 : 0;
    uintptr_t base = trace_base(own);
    add_frames_in(walker, state, base ? base : reference(own, state + layout->state_base), position);
    if (state != main_state) {
        add_frames_in(walker, main_state, reference(own, main_state + layout->state_base), 0);
    }
}

// Setting the hooks, even to what they are, updates the interpreter's dispatch and abandons the trace being recorded.
static void touch_hooks(void) {
    void *state = (void *)main_state;
    lua.sethook(state, lua.gethook(state), lua.gethookmask(state), lua.gethookcount(state));
}

// What LuaJIT's own profiler does on its timer. Compiled code tests this bit between lines.
static void ask_for_safe_point(void) {
    if (!(*hook_mask & (HOOKS_BUSY | HOOK_PROFILE))) {
        *hook_mask |= HOOK_PROFILE;
        touch_hooks();
    }
}

static void on_safe_point(void *data, void *state, int samples, int vm_state) {
    (void)data;
    (void)state;
    (void)samples;
    (void)vm_state;
    lua_reached_safe_point();
}

static void do_nothing(void *state, void *event) {
    (void)state;
    (void)event;
}

// Runs as a C function in a coroutine, when the state of the machine and the running coroutine are both known.
static int find_fields(void *state) {
    enum { RETURN_HOOK = 2 };
    uintptr_t globals = reference(false, (uintptr_t)state + layout->state_globals);
    uint8_t before[GLOBALS_BYTES];
    uint8_t after[GLOBALS_BYTES];
    peek(false, before, globals, sizeof before);
    lua.sethook(state, do_nothing, RETURN_HOOK, 0);
    bool readable = peek(false, after, globals, sizeof after);
    lua.sethook(state, NULL, 0, 0);
    for (size_t at = 0; readable && at + 8 <= GLOBALS_BYTES; at++) {
        if (at % 4 == 0 && !vm_state_at && (int32_t)number_at(before, at, 4) == IN_C) {
            vm_state_at = globals + at;
        }
        if (at % 4 == 0 && number_at(before, at, layout->reference_bytes) == (uintptr_t)state) {
            running_state_at = globals + at;
        }
        if (!hook_mask && before[at] == 0 && after[at] == RETURN_HOOK) {
            hook_mask = (uint8_t *)globals + at;
        }
    }
    return 0;
}

static void start_profiler(void) {
    void (*start)(void *, const char *, __typeof__(on_safe_point) *, void *) = os_global_symbol("luaJIT_profile_start");
    start((void *)main_state, HAS_OWN_TIMER ? "li16" : "li1000000", on_safe_point, NULL);
}

static bool attach(void *state) {
    const char *(*to_text)(void *, int, size_t *) = os_global_symbol("lua_tolstring");
    void (*push_text)(void *, const char *) = os_global_symbol("lua_pushstring");
    if (!os_global_symbol("luaJIT_profile_start") || !to_text || !push_text || lua.gethook(state)) {
        return false;
    }
    main_state = (uintptr_t)state;
    // The globals follow the main state in one block.
    layout = peek_number(false, main_state + WIDE.state_globals, 8) - main_state < GLOBALS_BYTES ? &WIDE : &NARROW;
    push_text(state, "warpline");
    uintptr_t string = reference(false, reference(false, main_state + layout->state_base));
    string_header_bytes = (uintptr_t)to_text(state, 1, NULL) - string;
    void *coroutine = lua.newthread(state);
    lua.pushcclosure(coroutine, find_fields, 0);
    lua.call(coroutine, 0, 0);
    lua.settop(state, 0);
    if (!vm_state_at || !running_state_at || !hook_mask || string_header_bytes > 32) {
        return false;
    }
    os_without_profiling_timer(start_profiler);
    return true;
}

// GPU calls are kept out of compiled code, where the stack can't be read. The loops inside and around still compile.
const struct lua_vm LUAJIT = {attach, at_rest, add_frames, ask_for_safe_point, touch_hooks, HAS_OWN_TIMER};
