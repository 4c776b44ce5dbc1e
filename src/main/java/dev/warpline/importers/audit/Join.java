package dev.warpline.importers.audit;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Pairs work with its launch, from records that are sorted by call. */
final class Join {
    private final BiConsumer<@Nullable Launch, Work> each;
    private final Consumer<Launch> fruitless;
    private final Predicate<Launch> believed;
    private @Nullable Launch launch;
    private boolean hasWork;
    private @Nullable Launch lastWithWork;
    /** It has no work, but the next launch may be a part of it. */
    private @Nullable Launch suspect;

    /** @param fruitless hears of the launches that should have a kernel, and have none */
    Join(BiConsumer<@Nullable Launch, Work> each, Consumer<Launch> fruitless, Predicate<Launch> believed) {
        this.each = each;
        this.fruitless = fruitless;
        this.believed = believed;
    }

    void accept(long[] record) {
        if (Launch.isOne(record)) {
            endLaunch();
            Launch next = Launch.unpack(record);
            launch = believed.test(next) ? next : null;
            return;
        }
        Work work = Work.unpack(record);
        boolean linked = launch != null && launch.callId() == work.callId();
        hasWork |= linked;
        each.accept(linked ? launch : null, work);
    }

    void finish() {
        endLaunch();
        if (suspect != null) {
            fruitless.accept(suspect);
        }
    }

    private void endLaunch() {
        if (launch == null) {
            return;
        }
        if (hasWork) {
            lastWithWork = launch;
        }
        if (suspect != null && !isPartOfWork(suspect)) {
            fruitless.accept(suspect);
        }
        suspect = hasWork || !launch.expectsKernel() || isPartOfWork(launch) ? null : launch;
        hasWork = false;
    }

    private boolean isPartOfWork(Launch other) {
        return lastWithWork != null && lastWithWork.nestsWith(other);
    }
}
