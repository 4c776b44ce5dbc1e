// On PoCL, each launch of several threads gets its times, though the program asks for none.
#include "spin.h"
#include "support.h"

#include <pthread.h>

enum { THREADS = 4, EACH = 1500 };

static void launch_many(int thread) {
    // The workload has one kernel object, whose arguments two threads may not set at once.
    static pthread_mutex_t kernel = PTHREAD_MUTEX_INITIALIZER;
    for (int i = 0; i < EACH; i++) {
        pthread_mutex_lock(&kernel);
        spin_launch(thread);
        pthread_mutex_unlock(&kernel);
        if (i % 500 == 0) {
            spin_wait();
        }
    }
}

static void expect_times(const void *record) {
    const struct opencl_result_record *result = record;
    EXPECT(result->status == 0 && result->queued > 0 && result->queued <= result->start &&
           result->start <= result->end);
}

int main(void) {
    spin_open();
    on_threads(THREADS, launch_many);
    spin_wait();
    await_records(RECORD_opencl_result, THREADS * EACH);
    EXPECT(each_record(RECORD_opencl_result, expect_times) == THREADS * EACH);
    EXPECT(each_record(RECORD_opencl_kernel, NULL) == THREADS * EACH);
    return 0;
}
