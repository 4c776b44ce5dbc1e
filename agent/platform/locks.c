// Locks and signals, built on the system's wait for a change of a word.
#include "platform/platform.h"

enum { UNLOCKED, LOCKED, CONTENDED };

void os_wake(os_signal *signal) {
    ++*signal;
    os_wake_unchanged(signal);
}

bool os_lock_take_by(os_lock *lock, uint64_t deadline) {
    uint32_t expected = UNLOCKED;
    if (atomic_compare_exchange_strong(&lock->state, &expected, LOCKED)) {
        return true;
    }
    while (atomic_exchange(&lock->state, CONTENDED) != UNLOCKED) {
        if (os_now() >= deadline || !os_wait(&lock->state, CONTENDED, deadline)) {
            return false;
        }
    }
    return true;
}

void os_lock_take(os_lock *lock) { os_lock_take_by(lock, INT64_MAX); }

void os_lock_release(os_lock *lock) {
    if (atomic_exchange(&lock->state, UNLOCKED) == CONTENDED) {
        os_wake_unchanged(&lock->state);
    }
}
