// Stacks are taken on calls and by the sampler while threads come and go, recurse past the limit, and fork.
#include "stacks/stacks.h"
#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

enum { SHALLOW = 40, ROUNDS = 10 };

static uint64_t wanted;
static struct stack_record found;

__attribute__((noinline)) static uint64_t stack_at_depth(int depth) {
    volatile uint64_t stack = depth ? stack_at_depth(depth - 1) : stack_of_this_call(0);
    return stack;
}

static void find(const void *record) {
    if (((const struct stack_record *)record)->id == wanted) {
        found = *(const struct stack_record *)record;
    }
}

static size_t frames_at_depth(int depth) {
    wanted = stack_at_depth(depth);
    each_record(RECORD_stack, find);
    EXPECT(wanted != 0 && found.id == wanted);
    return (found.header >> 32) / sizeof(struct frame);
}

static void recurse(int thread) {
    for (uint64_t end = os_now() + 30 * MILLISECOND; os_now() < end;) {
        EXPECT(stack_at_depth(thread * 200) != 0);
    }
    usleep(5000);
}

static void fork_once(void) {
    pid_t child = fork();
    if (child == 0) {
        _exit(stack_at_depth(3) ? 7 : 1);
    }
    int status = 0;
    EXPECT(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
}

int main(void) {
    size_t base = frames_at_depth(0);
    EXPECT(frames_at_depth(SHALLOW) == base + SHALLOW && !found.truncated);
    EXPECT(frames_at_depth(2 * MAX_FRAMES) <= MAX_FRAMES && found.truncated);
    for (int round = 0; round < ROUNDS; round++) {
        on_threads(4, recurse);
#if !defined(__SANITIZE_THREAD__) && !defined(EMULATED) // neither can follow threads that start after fork
        fork_once();
#endif
    }
    (void)fork_once;
    await_records(RECORD_sample, 50);
    return 0;
}
