#include "stacks/python.h"

#include "capture/intern.h"
#include "platform/array.h"
#include "platform/threads.h"
#include "recording/recording.h"

#include <stdio.h>

// Byte offsets in the default 64-bit build of each version, which are fixed for a minor version's life.
static const struct layout {
    int minor;
    uint8_t thread_handle, thread_frame;
    int8_t frame_in_cframe; // -1: thread_frame is the frame itself
    uint8_t frame_previous, frame_code, frame_position;
    uint8_t frame_owner; // 0: none that matters
    uint8_t code_first_line, code_file, code_name, code_lines;
    uint8_t code_instructions; // 0: the position is a number, not a pointer into these
    uint8_t ascii_text, compact_text;
} LAYOUTS[] = {
    {8, 176, 24, -1, 24, 32, 104, 0, 40, 104, 112, 120, 0, 48, 72},
    {9, 176, 24, -1, 24, 32, 104, 0, 40, 104, 112, 120, 0, 48, 72},
    {10, 176, 24, -1, 24, 32, 96, 0, 40, 104, 112, 120, 0, 48, 72},
    {11, 152, 56, 8, 48, 32, 56, 0, 72, 112, 128, 136, 184, 48, 72},
    {12, 136, 56, 0, 8, 0, 56, 70, 68, 112, 128, 136, 192, 40, 56},
    {13, 152, 72, -1, 8, 0, 56, 70, 68, 112, 128, 136, 200, 40, 56},
    {14, 152, 72, -1, 8, 0, 56, 74, 68, 112, 128, 136, 208, 40, 56},
    {15, 176, 72, -1, 8, 0, 56, 74, 68, 112, 128, 136, 208, 40, 56},
};

enum { THREAD_NEXT = 8, OBJECT_TYPE = 8, OBJECT_LENGTH = 16, TYPE_SIZE = 32, BYTES_DATA = 32, TEXT_FLAGS = 32 };
enum { TEXT_IS_ASCII = 0x40, OWNED_BY_INTERPRETER = 3, LAST_OWNER = 4, POINTER_TAG = 3 };
enum { CODE_BYTES = 144, MAX_FRAME_BYTES = 108, MAX_THREAD_BYTES = 512, MAX_TEXT = 4096 };
enum { MAX_ATTEMPTS = 24, ATTEMPTS_PER_PAUSE = 4, PAUSE = MILLISECOND / 20 };

static const struct layout *_Atomic layout;
static struct {
    int (*is_initialized)(void);
    uintptr_t (*own_thread)(void);
    uintptr_t (*main_interpreter)(void);
    uintptr_t code_type;
    uintptr_t runtime;
    size_t runtime_bytes;
    // Where an interpreter keeps its first thread, which differs even between patch releases.
    size_t first_thread_offset;
} python;

struct python_thread {
    uint32_t id;
    uintptr_t state;
};
static ARRAY_OF(struct python_thread) threads;
static bool threads_listed;

static void *symbol(void *library, const char *name) {
    return library ? os_symbol(library, name) : os_global_symbol(name);
}

// PyInterpreterState_ThreadHead is safe on a made-up interpreter in which every word holds its own offset.
static size_t find_first_thread_offset(uintptr_t (*first_thread)(void *)) {
    enum { WORDS = 4096 };
    uintptr_t *interpreter = os_allocate(WORDS * sizeof(uintptr_t));
    if (!interpreter) {
        return 0;
    }
    for (size_t i = 0; i < WORDS; i++) {
        interpreter[i] = i * sizeof(uintptr_t);
    }
    size_t offset = first_thread(interpreter);
    os_free(interpreter, WORDS * sizeof(uintptr_t));
    return offset;
}

void python_discover(bool at_start) {
    static bool found;
    void *library = found ? NULL : os_open_loaded("libpython3");
    const char *(*get_version)(void) = library || at_start ? symbol(library, "Py_GetVersion") : NULL;
    if (!get_version) {
        return;
    }
    found = true;
    const char *version = get_version();
    char number[32] = "";
    snprintf(number, sizeof number, "%.*s", (int)strcspn(version, " "), version);
    agent_setting("python", number);
    python.is_initialized = symbol(library, "Py_IsInitialized");
    python.own_thread = symbol(library, "PyGILState_GetThisThreadState");
    python.main_interpreter = symbol(library, "PyInterpreterState_Main");
    python.code_type = (uintptr_t)symbol(library, "PyCode_Type");
    python.runtime = (uintptr_t)symbol(library, "_PyRuntime");
    python.runtime_bytes = os_symbol_size((void *)python.runtime);
    void *first_thread = symbol(library, "PyInterpreterState_ThreadHead");
    bool complete = python.is_initialized && python.own_thread && python.main_interpreter && python.code_type;
    for (size_t i = 0; complete && first_thread && i < sizeof LAYOUTS / sizeof *LAYOUTS; i++) {
        char prefix[16];
        size_t length = (size_t)snprintf(prefix, sizeof prefix, "3.%d.", LAYOUTS[i].minor);
        // Free-threaded and tracing builds have larger objects.
        size_t code_size = peek_number(false, python.code_type + TYPE_SIZE, sizeof(size_t));
        if (strncmp(number, prefix, length) == 0 &&
            (!LAYOUTS[i].code_instructions || code_size == LAYOUTS[i].code_instructions)) {
            python.first_thread_offset = find_first_thread_offset(first_thread);
            layout = &LAYOUTS[i];
            return;
        }
    }
    agent_notice("python_unknown", number, 0);
}

static uint64_t intern_string(uintptr_t string) {
    size_t length = peek_number(false, string + OBJECT_LENGTH, sizeof(size_t));
    unsigned flags = (unsigned)peek_number(false, string + TEXT_FLAGS, 1);
    size_t width = (flags >> 2) & 7;
    if (flags & TEXT_IS_ASCII) {
        return length < MAX_TEXT ? intern_peeked(string + layout->ascii_text, length) : 0;
    }
    char text[MAX_TEXT];
    char *end = text;
    for (size_t i = 0; width <= 4 && i < length && end < text + sizeof text - MAX_UTF8_BYTES; i++) {
        end = put_utf8(end, (uint32_t)peek_number(false, string + layout->compact_text + i * width, width));
    }
    return intern_bytes(text, (size_t)(end - text));
}

static __attribute__((noinline)) void define_python_code(uint64_t id, const uint8_t *code) {
    const struct layout *at = layout;
    uintptr_t lines = number_at(code, at->code_lines, 8);
    size_t table_bytes = peek_number(false, lines + OBJECT_LENGTH, sizeof(size_t));
    define_code((struct code_record){.id = id,
                                     .language = (uint64_t)(LANGUAGE_PYTHON + at->minor),
                                     .name_text = intern_string(number_at(code, at->code_name, 8)),
                                     .file_text = intern_string(number_at(code, at->code_file, 8)),
                                     .first_line = number_at(code, at->code_first_line, 4),
                                     .lines_text = intern_peeked(lines + BYTES_DATA, table_bytes)});
}

// 0 for anything that is not a code object.
static inline __attribute__((always_inline)) uint64_t code_id(const struct layout *at, bool own, uintptr_t address) {
    uint8_t copy[CODE_BYTES];
    const uint8_t *code = own ? (const uint8_t *)address : copy;
    if (!(own ? is_readable(address, sizeof copy) : peek(false, copy, address, sizeof copy)) ||
        number_at(code, OBJECT_TYPE, 8) != python.code_type) {
        return 0;
    }
    uintptr_t file = number_at(code, at->code_file, 8);
    uintptr_t name = number_at(code, at->code_name, 8);
    uintptr_t lines = number_at(code, at->code_lines, 8);
    uint64_t first_line = number_at(code, at->code_first_line, 4);
    // An address alone could be that of an earlier, freed code object.
    uint64_t id = hash_step(hash_step(address ^ first_line << 48, file ^ name << 20), lines) | 1;
    if (!is_defined(id)) {
        define_python_code(id, code);
    }
    return id;
}

// A copy of another thread's memory. Since 3.11 callers' frames lie just below, so one read serves many.
struct nearby {
    uintptr_t start;
    size_t bytes;
    uint8_t copy[MIN_PAGE + MAX_FRAME_BYTES];
};

static const uint8_t *peek_frame(struct nearby *nearby, uintptr_t address, size_t bytes) {
    // The address may be any number at all, so no sum with it can be trusted not to wrap around.
    if (!nearby->bytes || address - nearby->start > nearby->bytes - bytes) {
        nearby->start = address - address % MIN_PAGE;
        nearby->bytes = address % MIN_PAGE + bytes;
        if (!peek(false, nearby->copy, nearby->start, nearby->bytes)) {
            return NULL;
        }
    }
    return nearby->copy + (address - nearby->start);
}

// How a walk along a thread's frames ended: at the address of its outermost frame, or in one of these ways.
enum { NO_FRAMES, TORN, TOO_DEEP };

// Its address, or how the walk ended.
static inline __attribute__((always_inline)) uintptr_t innermost_frame(const struct layout *at, bool own,
                                                                       uintptr_t thread) {
    uintptr_t address = peek_number(own, thread + at->thread_frame, 8);
    if (address && at->frame_in_cframe >= 0) {
        // Only the first cframe, which is part of the thread's state, has no frame. The others are on the C stack.
        bool is_first = address - thread < MAX_THREAD_BYTES;
        address = peek_number(own, address + (size_t)at->frame_in_cframe, 8);
        if (!address && !is_first) {
            return TORN;
        }
    }
    return address;
}

// Adds the frames with the addresses of their code, which take long to look up and are left for later.
static inline __attribute__((always_inline)) uintptr_t
follow_links(struct stack_walker *walker, const struct layout *at, bool own, uintptr_t thread) {
    uintptr_t address = innermost_frame(at, own, thread);
    if (address == TORN) {
        return TORN;
    }
    size_t frame_bytes =
        at->frame_owner ? at->frame_owner + 1U : at->frame_position + (at->code_instructions ? 8U : 4U);
    struct nearby nearby;
    size_t count = walker->count;
    nearby.start = nearby.bytes = 0;
    for (int steps = 0; address && count < MAX_FRAMES && steps < 2 * MAX_FRAMES; steps++) {
        const uint8_t *frame = own ? (const uint8_t *)address : peek_frame(&nearby, address, frame_bytes);
        if (own ? !is_readable(address, frame_bytes)
                : !frame || (at->frame_owner && frame[at->frame_owner] > LAST_OWNER)) {
            return TORN;
        }
        bool is_entry = at->frame_owner && frame[at->frame_owner] >= OWNED_BY_INTERPRETER;
        if (!is_entry) {
            uintptr_t code = number_at(frame, at->frame_code, 8) & ~(uintptr_t)POINTER_TAG;
            uint64_t position = at->code_instructions
                                    ? number_at(frame, at->frame_position, 8) - code - at->code_instructions
                                    : (uint64_t)(int32_t)number_at(frame, at->frame_position, 4);
            walker->frames[count] = (struct frame){code, position};
            walker->count = ++count;
            if (count == MAX_FRAMES) {
                return TOO_DEEP;
            }
        }
        uintptr_t previous = number_at(frame, at->frame_previous, 8);
        if (!previous) {
            // Since 3.12 a stack starts with a frame that marks the entry from C.
            return at->frame_owner && !is_entry ? TORN : address;
        }
        address = previous;
    }
    return address ? TORN : NO_FRAMES;
}

static inline __attribute__((always_inline)) uintptr_t add_frames(struct stack_walker *walker, const struct layout *at,
                                                                  bool own, uintptr_t thread) {
    struct frame *kept = walker->frames + walker->count;
    uintptr_t end = follow_links(walker, at, own, thread);
    uintptr_t last_code = 0;
    uint64_t id = 0;
    for (struct frame *frame = kept, *stop = walker->frames + walker->count; frame < stop; frame++) {
        id = frame->code == last_code ? id : code_id(at, own, frame->code);
        last_code = frame->code;
        if (id) {
            *kept++ = (struct frame){id, frame->position};
        } else if (!own) {
            end = TORN;
        }
    }
    walker->count = (size_t)(kept - walker->frames);
    return end;
}

static uintptr_t add_frames_from_outside(struct stack_walker *walker, uintptr_t thread) {
    return add_frames(walker, layout, false, thread);
}

// Every launch pays for this. Unrolled, each version has a walk of its own, in which the offsets are constants.
static uintptr_t add_frames_directly(struct stack_walker *walker, uintptr_t thread) {
    const struct layout *at = layout;
    uintptr_t end = NO_FRAMES;
#pragma GCC unroll 16
    for (size_t i = 0; i < sizeof LAYOUTS / sizeof *LAYOUTS; i++) {
        if (at == &LAYOUTS[i]) {
            end = add_frames(walker, &LAYOUTS[i], true, thread);
        }
    }
    return end;
}

void python_add_own_frames(struct stack_walker *walker) {
    uintptr_t thread = layout ? python.own_thread() : 0;
    if (thread) {
        size_t before = walker->count;
        // An interpreter that is shutting down frees the frames of daemon threads under them.
        uintptr_t end =
            python.is_initialized() ? add_frames_directly(walker, thread) : add_frames_from_outside(walker, thread);
        walker->cut_short |= end == TORN && walker->count > before;
    }
}

uint64_t python_own_instruction(void) {
    const struct layout *at = layout;
    uintptr_t thread = at ? python.own_thread() : 0;
    uintptr_t frame = thread && python.is_initialized() ? innermost_frame(at, true, thread) : NO_FRAMES;
    if (frame <= TORN) {
        return 0;
    }
    uint64_t code = peek_number(true, frame + at->frame_code, 8);
    return hash_step(frame ^ code << 16, peek_number(true, frame + at->frame_position, 4)) | 1;
}

void python_forget_threads(void) { threads_listed = false; }

static void list_threads(void) {
    threads_listed = true;
    threads.count = 0;
    uintptr_t interpreter = python.main_interpreter();
    uintptr_t state = interpreter ? peek_number(false, interpreter + python.first_thread_offset, 8) : 0;
    uint8_t copy[UINT8_MAX];
    while (peek(false, copy, state, layout->thread_handle + 8U) && ARRAY_RESERVE(threads)) {
        threads.items[threads.count++] =
            (struct python_thread){os_thread_id_of_handle(number_at(copy, layout->thread_handle, 8)), state};
        state = number_at(copy, THREAD_NEXT, 8);
        // Freed states may lead in a circle.
        if (state == threads.items[threads.count / 2].state) {
            return;
        }
    }
}

// The thread runs on while it is read. A frame that has returned meanwhile leads nowhere or in a circle, or seems to
// be the outermost. So a stack counts if it ends where the thread's last one did, or where several attempts in a row
// do.
static bool add_whole_stack(struct stack_walker *walker, uintptr_t state, uintptr_t *root) {
    uintptr_t last_end = TORN;
    for (int attempt = 0, agreeing = 0; attempt < MAX_ATTEMPTS; attempt++) {
        // It may have lost its core, even to the sampler, just when its frames were half linked.
        if (attempt > 0 && attempt % ATTEMPTS_PER_PAUSE == 0) {
            os_signal never = 0;
            os_wait(&never, 0, os_now() + PAUSE);
        }
        walker->count = 0;
        uintptr_t end = add_frames_from_outside(walker, state);
        if (end == NO_FRAMES) {
            return true;
        }
        if (end != TORN) {
            agreeing = end == last_end ? agreeing + 1 : 1;
            last_end = end;
            if (end == *root || agreeing > (*root ? 2 * ATTEMPTS_PER_PAUSE : 1)) {
                *root = end;
                return true;
            }
        }
    }
    return false;
}

bool python_add_frames_of(struct stack_walker *walker, uint32_t thread, uintptr_t *root) {
    if (layout && !threads_listed) {
        list_threads();
    }
    bool whole = true;
    // A thread that is starting another briefly lends that one's state its own id. The oldest come last.
    for (size_t i = threads.count; i > 0 && walker->count == 0; i--) {
        if (threads.items[i - 1].id == thread) {
            whole = add_whole_stack(walker, threads.items[i - 1].state, root);
        }
    }
    walker->cut_short = !whole && walker->count > 0;
    // A state that was freed after it was listed has no frames to lose.
    if (!whole && walker->count == 0) {
        list_threads();
        whole = true;
        for (size_t i = 0; i < threads.count; i++) {
            whole &= threads.items[i].id != thread;
        }
    }
    return whole;
}

// The GIL lies inside the runtime's state, and other locks on the heap.
bool python_is_gil(uintptr_t lock_address) { return layout && lock_address - python.runtime < python.runtime_bytes; }
