// Reads the unwind tables of x86-64 Windows code, which stand where Linux has .eh_frame.
#include "platform/windows_system.h"
#include "stacks/eh_frame.h"

enum { PUSH, ALLOCATE_LARGE, ALLOCATE_SMALL, SET_FRAME, SAVE, SAVE_FAR, MACHINE_FRAME = 10 };
enum { RBP = 5, CHAINED = 4, MAX_CHAIN = 32, WORD_BYTES = 8 };

// How many slots each operation takes.
static const uint8_t SLOTS[16] = {1, 2, 1, 1, 2, 3, 2, 3, 2, 3, 1, 1, 1, 1, 1, 1};

struct unwind_info {
    uint8_t version_and_flags, prologue_bytes, slot_count, frame_register_and_offset;
    uint16_t slots[];
};

// All are counted from the stack pointer that the function's prologue leaves.
struct layout {
    int32_t return_address;
    int32_t saved_rbp;
    int32_t frame_pointer;
    bool saves_rbp, has_frame_pointer, interrupted;
};

static const RUNTIME_FUNCTION *function_at(const uint8_t *image, DWORD offset) {
    const IMAGE_DATA_DIRECTORY *table = image_directory(image, IMAGE_DIRECTORY_ENTRY_EXCEPTION);
    const RUNTIME_FUNCTION *functions = (const void *)(image + table->VirtualAddress);
    for (size_t low = 0, high = table->Size / sizeof *functions; low < high;) {
        size_t middle = (low + high) / 2;
        if (offset < functions[middle].BeginAddress) {
            high = middle;
        } else if (offset >= functions[middle].EndAddress) {
            low = middle + 1;
        } else {
            return &functions[middle];
        }
    }
    return NULL;
}

// Undoes the steps of a prologue that have been taken, last first.
static void undo(const struct unwind_info *info, DWORD progress, struct layout *layout) {
    for (const uint16_t *slot = info->slots, *next; slot < info->slots + info->slot_count; slot = next) {
        int operation = *slot >> 8 & 15;
        int operand = *slot >> 12;
        next = slot + SLOTS[operation] + (operation == ALLOCATE_LARGE && operand);
        int32_t number = next - slot == 3 ? (int32_t)(slot[1] | (uint32_t)slot[2] << 16)
                                          : (next - slot == 2 ? slot[1] * WORD_BYTES : 0);
        if ((*slot & 0xff) > progress) {
            continue;
        }
        if (operand == RBP && (operation == PUSH || operation == SAVE || operation == SAVE_FAR)) {
            layout->saves_rbp = true;
            layout->saved_rbp = operation == PUSH ? layout->return_address : number;
        }
        switch (operation) {
        case PUSH: layout->return_address += WORD_BYTES; break;
        case ALLOCATE_LARGE: layout->return_address += number; break;
        case ALLOCATE_SMALL: layout->return_address += (operand + 1) * WORD_BYTES; break;
        case SET_FRAME:
            layout->has_frame_pointer = (info->frame_register_and_offset & 15) == RBP;
            layout->frame_pointer = layout->return_address + (info->frame_register_and_offset & 0xf0);
            break;
        case MACHINE_FRAME: layout->interrupted = true; break;
        default: break;
        }
    }
}

// The tables say nothing of an epilogue, but once the frame is freed only pops and a return are left.
static bool read_epilogue(const uint8_t *code, const uint8_t *end, struct layout *layout) {
    enum { HIGH_REGISTER = 0x41, POP = 0x58, RETURN = 0xc3 };
    struct layout found = {0};
    for (; code < end && *code != RETURN; code++, found.return_address += WORD_BYTES) {
        if (*code == POP + RBP) {
            found.saves_rbp = true;
            found.saved_rbp = found.return_address;
        }
        code += *code == HIGH_REGISTER;
        if (code == end || (*code & ~7) != POP) {
            return false;
        }
    }
    *layout = code < end ? found : *layout;
    return code < end;
}

void find_unwind_rule(const uint8_t *index, struct unwind_rule *rule) {
    DWORD offset = (DWORD)(rule->instruction - (uintptr_t)index);
    const RUNTIME_FUNCTION *function = function_at(index, offset);
    struct layout layout = {0};
    // A function with no entry keeps nothing on the stack.
    if (function && !read_epilogue(index + offset, index + function->EndAddress, &layout)) {
        DWORD progress = offset - function->BeginAddress;
        for (int links = 0; function && links < MAX_CHAIN; links++) {
            if (function->UnwindData & 1) {
                function = (const void *)(index + function->UnwindData - 1);
                progress = offset - function->BeginAddress;
                continue;
            }
            const struct unwind_info *info = (const void *)(index + function->UnwindData);
            undo(info, progress, &layout);
            progress = MAXDWORD;
            bool chained = info->version_and_flags >> 3 & CHAINED;
            function = chained ? (const void *)(info->slots + (info->slot_count + 1) / 2 * 2) : NULL;
        }
    }
    int32_t caller = layout.return_address + WORD_BYTES;
    rule->base = layout.interrupted ? BASE_OUTERMOST : layout.has_frame_pointer ? BASE_FRAME : BASE_STACK;
    rule->frame_offset = caller - (layout.has_frame_pointer ? layout.frame_pointer : 0);
    rule->saved_pointer_offset = layout.saves_rbp ? layout.saved_rbp - caller : 0;
    rule->return_offset = -WORD_BYTES;
}
