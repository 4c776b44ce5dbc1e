// Reads DWARF call frame information, as far as compiled code needs it to find a caller.
#pragma once

#include "stacks/stacks.h"

// What an unwind_rule's offset counts from. REALIGNED: from the frame pointer, to a saved stack pointer.
enum { BASE_UNKNOWN, BASE_STACK, BASE_FRAME, BASE_REALIGNED, BASE_OUTERMOST };

// Fills in the rule for its instruction, or leaves it unknown.
void find_unwind_rule(const uint8_t *index, struct unwind_rule *rule);
