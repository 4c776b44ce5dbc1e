// Finishes 100 OpenCL kernels, then ends in the way that its argument names, with no flush.
#include "spin.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void launch(int count) {
    for (int i = 0; i < count; i++) {
        spin_launch(1);
    }
    spin_wait();
}

int main(int count, char **arguments) {
    const char *how = count > 1 ? arguments[1] : "return";
    spin_open();
    launch(100);
    if (strcmp(how, "exit") == 0) {
        exit(4);
    } else if (strcmp(how, "_exit") == 0) {
        _exit(5);
    } else if (strcmp(how, "exec") == 0) {
        execlp("true", "true", NULL);
    } else if (strcmp(how, "return") == 0) {
        return 3;
    } else if (strcmp(how, "hang") == 0) {
        for (int i = 0; i < 30; i++) {
            spin_launch(2000000000);
        }
    }
    // PoCL's LLVM has installed handlers that swallow some signals.
    for (int number = 1; number < SIGSYS; number++) {
        signal(number, number == SIGURG ? SIG_IGN : SIG_DFL);
    }
    puts("ready");
    fflush(stdout);
    if (strcmp(how, "hang") == 0) {
        spin_wait();
    }
    // Goes on when its input ends.
    getchar();
    if (strcmp(how, "abort") == 0) {
        abort();
    } else if (strcmp(how, "segv") == 0) {
        raise(SIGSEGV);
    }
    launch(count > 2 ? atoi(arguments[2]) : 100);
    puts("done");
    return 0;
}
