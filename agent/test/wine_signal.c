// Preloaded into Wine, on Linux's side. PoCL's compiler would take over the signal by which Wine holds a thread still.
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>

int sigaction(int number, const struct sigaction *wanted, struct sigaction *before) {
    static int takers;
    int (*next)(int, const struct sigaction *, struct sigaction *) = dlsym(RTLD_NEXT, "sigaction");
    return next(number, number == SIGUSR1 && wanted && takers++ > 0 ? NULL : wanted, before);
}
