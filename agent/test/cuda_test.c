// Each finished kernel is copied once: from buffers that come back, and from one that a hung kernel holds.
#include "cuda/cuda.h"
#include "cupti_double.h"
#include "support.h"

enum { THREADS = 4, EACH = 5000, BEHIND_THE_HANG = 100, CORRELATION_OFFSET = 92 };
enum { FINISHED = THREADS * EACH + BEHIND_THE_HANG };

int InitializeInjection(void);
int cuptiActivityFlushAll(uint32_t forced);

static void launch_many(int thread) {
    for (int i = 0; i < EACH; i++) {
        double_launch(thread % 2 ? "odd" : "even", false);
    }
}

static void expect_new(const void *record) {
    static bool seen[FINISHED + 2];
    const struct cuda_activity_record *activity = record;
    uint32_t correlation = *(const uint32_t *)((const char *)(activity + 1) + CORRELATION_OFFSET);
    EXPECT(activity->name_text != 0 && correlation < sizeof seen && !seen[correlation]);
    seen[correlation] = true;
}

int main(void) {
    InitializeInjection();
    EXPECT(double_gets_zeroed_buffers());
    on_threads(THREADS, launch_many);
    cuptiActivityFlushAll(0);
    double_launch("hung", true);
    for (int i = 0; i < BEHIND_THE_HANG; i++) {
        double_launch("late", false);
    }
    await_records(RECORD_cuda_activity, FINISHED);
    cuptiActivityFlushAll(1);
    EXPECT(each_record(RECORD_cuda_activity, expect_new) == FINISHED);
    EXPECT(each_record(RECORD_call_begin, NULL) == FINISHED + 1 && each_record(RECORD_call_end, NULL) == FINISHED + 1);
    cuda_detach();
    EXPECT(!double_gets_zeroed_buffers());
    return 0;
}
