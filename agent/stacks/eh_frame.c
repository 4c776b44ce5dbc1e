#include "stacks/eh_frame.h"

enum { MAX_REMEMBERED = 8 };
enum { FORM_MASK = 0x0f, PC_RELATIVE = 0x10, RELATION_MASK = 0x70, OMITTED = 0xff, INDEX_FORM = 0x3b };

struct state {
    uint8_t base;
    int64_t offset;
    int64_t saved_pointer;
    int64_t saved_return;
    bool outermost;
};

struct program {
    const uint8_t *at;
    uint64_t code_alignment;
    int64_t data_alignment;
    uint8_t pointer_form;
    uintptr_t location;
    struct state state;
    struct state initial;
    struct state remembered[MAX_REMEMBERED];
    int depth;
};

static uint64_t fixed(const uint8_t **at, size_t bytes) {
    *at += bytes;
    return number_at(*at - bytes, 0, bytes);
}

static uint64_t leb128(const uint8_t **at, bool is_signed) {
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte = 0;
    do {
        byte = *(*at)++;
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && shift < 64 && (byte & 0x40) ? value | ~(uint64_t)0 << shift : value;
}

static uint64_t unsigned_number(const uint8_t **at) { return leb128(at, false); }

static int64_t signed_number(const uint8_t **at) { return (int64_t)leb128(at, true); }

static uintptr_t pointer(const uint8_t **at, uint8_t form) {
    uintptr_t base = (form & RELATION_MASK) == PC_RELATIVE ? (uintptr_t)*at : 0;
    switch (form == OMITTED ? OMITTED : form & FORM_MASK) {
    case OMITTED: return 0;
    case 0x01: return base + unsigned_number(at);
    case 0x02: return base + fixed(at, 2);
    case 0x03: return base + fixed(at, 4);
    case 0x09: return base + (uintptr_t)signed_number(at);
    case 0x0a: return base + (uintptr_t)(int16_t)fixed(at, 2);
    case 0x0b: return base + (uintptr_t)(int32_t)fixed(at, 4);
    default: return base + fixed(at, 8);
    }
}

static void save_register(struct program *program, uint64_t number, int64_t factor) {
    if (number == FRAME_POINTER) {
        program->state.saved_pointer = factor * program->data_alignment;
    } else if (number == RETURN_ADDRESS) {
        program->state.saved_return = factor * program->data_alignment;
    }
}

static void restore_register(struct program *program, uint64_t number) {
    if (number == FRAME_POINTER) {
        program->state.saved_pointer = program->initial.saved_pointer;
    } else if (number == RETURN_ADDRESS) {
        program->state.saved_return = program->initial.saved_return;
    }
}

static uint8_t base_of(uint64_t number) {
    return number == STACK_POINTER ? BASE_STACK : number == FRAME_POINTER ? BASE_FRAME : BASE_UNKNOWN;
}

// Compilers use an expression for a realigned stack, and linkers for the stubs of the PLT.
static void define_by_expression(struct program *program) {
    enum { FRAME_POINTER_PLUS = 0x76, STACK_POINTER_PLUS = 0x77, DEREFERENCE = 0x06, RIP_PLUS = 0x80 };
    uint64_t length = unsigned_number(&program->at);
    const uint8_t *at = program->at;
    program->at += length;
    uint8_t operation = *at++;
    program->state.offset = signed_number(&at);
    program->state.base = operation == FRAME_POINTER_PLUS && *at == DEREFERENCE ? BASE_REALIGNED
                          : operation == STACK_POINTER_PLUS && *at == RIP_PLUS  ? BASE_STACK
                                                                                : BASE_UNKNOWN;
}

// The cases are DWARF's DW_CFA numbers. False for one that is not known.
static bool run_extended(struct program *program, uint8_t operation) {
    const uint8_t **at = &program->at;
    struct state *state = &program->state;
    uint64_t number = 0;
    switch (operation) {
    case 0x00:
    case 0x2d: return true; // on aarch64, the return address is signed from here on
    case 0x01: program->location = pointer(at, program->pointer_form); return true;
    case 0x02:
    case 0x03:
    case 0x04: program->location += fixed(at, (size_t)1 << (operation - 0x02)) * program->code_alignment; return true;
    case 0x05:
    case 0x11:
        number = unsigned_number(at);
        save_register(program, number, (int64_t)leb128(at, operation == 0x11));
        return true;
    case 0x06:
    case 0x08: restore_register(program, unsigned_number(at)); return true;
    case 0x07: state->outermost |= unsigned_number(at) == RETURN_ADDRESS; return true;
    case 0x09:
    case 0x14:
    case 0x15:
        unsigned_number(at);
        unsigned_number(at);
        return true;
    case 0x0a: program->remembered[program->depth++ % MAX_REMEMBERED] = *state; return true;
    case 0x0b:
        *state = program->depth > 0 ? program->remembered[--program->depth % MAX_REMEMBERED] : *state;
        return true;
    case 0x0c:
    case 0x12:
        state->base = base_of(unsigned_number(at));
        state->offset = operation == 0x0c ? (int64_t)unsigned_number(at) : signed_number(at) * program->data_alignment;
        return true;
    case 0x0d: state->base = base_of(unsigned_number(at)); return true;
    case 0x0e: state->offset = (int64_t)unsigned_number(at); return true;
    case 0x0f: define_by_expression(program); return true;
    case 0x10:
    case 0x16:
        unsigned_number(at);
        number = unsigned_number(at);
        *at += number;
        return true;
    case 0x13: state->offset = signed_number(at) * program->data_alignment; return true;
    case 0x2e: unsigned_number(at); return true;
    default: return false;
    }
}

static bool run(struct program *program, const uint8_t *end, uintptr_t target) {
    enum { ADVANCE = 1, SAVE = 2, RESTORE = 3 };
    while (program->at < end && program->location <= target) {
        uint8_t operation = *program->at++;
        uint8_t operand = operation & 0x3f;
        if (operation >> 6 == ADVANCE) {
            program->location += operand * program->code_alignment;
        } else if (operation >> 6 == SAVE) {
            save_register(program, operand, (int64_t)unsigned_number(&program->at));
        } else if (operation >> 6 == RESTORE) {
            restore_register(program, operand);
        } else if (!run_extended(program, operation)) {
            return false;
        }
    }
    return true;
}

// Reads and runs the entry that a group of functions shares. Tells whether their own entries have extra data.
static bool run_common_entry(struct program *program, const uint8_t *at, bool *augmented) {
    uint64_t length = fixed(&at, 4);
    const uint8_t *end = at + length;
    at += 5; // its id and version
    const char *augmentation = (const char *)at;
    at += strlen(augmentation) + 1;
    program->code_alignment = unsigned_number(&at);
    program->data_alignment = signed_number(&at);
    unsigned_number(&at);
    *augmented = augmentation[0] == 'z';
    uint64_t data_bytes = *augmented ? unsigned_number(&at) : 0;
    program->at = at + data_bytes;
    for (const char *letter = augmentation + *augmented; *augmented && *letter; letter++) {
        if (*letter == 'R') {
            program->pointer_form = *at++;
        } else if (*letter == 'P') {
            uint8_t form = *at++;
            pointer(&at, form);
        } else if (*letter == 'L') {
            at++;
        }
    }
    bool understood = length != UINT32_MAX && run(program, end, UINTPTR_MAX);
    program->initial = program->state;
    return understood;
}

// The index is a sorted table of functions' starts and their entries, both counted from the index itself.
static const uint8_t *find_entry(const uint8_t *index, uintptr_t instruction) {
    const uint8_t *at = index + 4;
    pointer(&at, index[1]);
    size_t count = pointer(&at, index[2]);
    size_t low = 0;
    size_t high = index[0] == 1 && index[3] == INDEX_FORM ? count : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)(index + (int32_t)number_at(at, middle * 8, 4)) <= instruction) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low ? index + (int32_t)number_at(at, low * 8 - 4, 4) : NULL;
}

void find_unwind_rule(const uint8_t *index, struct unwind_rule *rule) {
    const uint8_t *at = find_entry(index, rule->instruction);
    uint64_t length = at ? fixed(&at, 4) : 0;
    if (length == 0 || length == UINT32_MAX) {
        return;
    }
    const uint8_t *end = at + length;
    struct program program = {0};
    bool augmented = false;
    if (!run_common_entry(&program, at - number_at(at, 0, 4), &augmented)) {
        return;
    }
    at += 4;
    program.location = pointer(&at, program.pointer_form);
    uintptr_t size = pointer(&at, program.pointer_form & FORM_MASK);
    uint64_t data_bytes = augmented ? unsigned_number(&at) : 0;
    program.at = at + data_bytes;
    if (rule->instruction - program.location < size && run(&program, end, rule->instruction)) {
        rule->base = program.state.outermost ? BASE_OUTERMOST : program.state.base;
        rule->frame_offset = (int32_t)program.state.offset;
        rule->saved_pointer_offset = (int32_t)program.state.saved_pointer;
        rule->return_offset = (int32_t)program.state.saved_return;
    }
}
