package dev.warpline.importers.audit;

import dev.warpline.importers.Damage;
import dev.warpline.trace.Row;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A stream runs its kernels in the order of their launches, which is the order that they come in here. */
final class StreamOrder {
    /** A kernel may start while the one before it ends, with programmatic dependent launch. */
    private static final long MAX_OVERLAP = TimeUnit.MICROSECONDS.toNanos(100);

    private static final long CERTAIN_OVERLAP = TimeUnit.MILLISECONDS.toNanos(10);

    private final Verdict verdict;
    private @Nullable Kernel previous;
    private long startBeforePrevious = Long.MAX_VALUE;
    /** The one that ends last, and how many later ones ran wholly inside it. */
    private @Nullable Kernel outer;

    private int inside;

    private record Kernel(Launch launch, Work work) {
        /** The launches of two threads may overlap, and then have no order. */
        boolean precedes(Launch later) {
            return launch.endNs() <= later.startNs() && launch.callId() != later.callId();
        }
    }

    StreamOrder(Verdict verdict) {
        this.verdict = verdict;
    }

    /** A clock that is off keeps the order, so work that leads both its launch and its stream has a false start. */
    boolean isJumpedBy(Launch launch, Work work) {
        return previous != null
                && previous.precedes(launch)
                && work.startNs() < Math.min(previous.work.startNs(), startBeforePrevious);
    }

    void add(Launch launch, Work work) {
        Kernel kernel = new Kernel(launch, work);
        if (previous != null) {
            if (previous.precedes(launch) && work.startNs() + MAX_OVERLAP < previous.work.startNs()) {
                verdict.doubt(Damage.OUT_OF_ORDER, previous.work.correlation());
            }
            startBeforePrevious = previous.work.startNs();
        }
        previous = kernel;
        if (work.endNs() == Row.NULL) {
            return;
        }
        if (outer == null || work.startNs() < outer.work.startNs() || work.endNs() >= outer.work.endNs()) {
            finish();
            outer = kernel;
        } else if (outer.precedes(launch) && work.endNs() + MAX_OVERLAP < outer.work.endNs()) {
            inside++;
            // One kernel inside another may itself be the false one.
            if (inside > 1 && work.endNs() + CERTAIN_OVERLAP < outer.work.endNs()) {
                verdict.repairs().rejectEnd(outer.work.opId());
                outer = kernel;
                inside = 0;
            }
        }
    }

    void finish() {
        if (outer != null && inside > 0) {
            verdict.doubt(Damage.OUT_OF_ORDER, outer.work.correlation());
        }
        inside = 0;
    }
}
