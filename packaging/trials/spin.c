// Spends half a second of CPU time in one range, two calls deep. The inner function keeps no frame.
#include "warpline.h"

#include <time.h>

static volatile unsigned counter;

__attribute__((noinline)) static void spin_inner(void) {
    for (int i = 0; i < 1000000; i++) {
        counter++;
    }
}

__attribute__((noinline)) static void spin_outer(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;) {
        spin_inner();
    }
}

int main(void) {
    warpline_range_push("spin");
    spin_outer();
    warpline_range_pop();
    return 0;
}
