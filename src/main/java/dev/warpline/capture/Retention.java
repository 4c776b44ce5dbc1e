package dev.warpline.capture;

import dev.warpline.capture.decode.ProcessContext;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import dev.warpline.trace.TraceSink;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Locale;

/** Which of a recorder's commits {@code --keep-last} still wants. */
final class Retention implements Serializable {
    /** All that had finished by this time is in the parts before this one. */
    private record Commit(long timeNs, int nextPart) implements Serializable {}

    private final ArrayDeque<Commit> kept = new ArrayDeque<>();
    private Commit cut = new Commit(Row.NULL, 0);

    void committed(long timeNs, int nextPart) {
        kept.add(new Commit(timeNs, nextPart));
    }

    /** Gives up the commits made before this time, and marks where the trace now begins. */
    void dropBefore(long timeNs, TraceSink sink) {
        while (!kept.isEmpty() && kept.getFirst().timeNs <= timeNs) {
            cut = kept.removeFirst();
        }
        if (hasDropped()) {
            sink.add(keptFrom(cut.timeNs, ProcessContext.mix(timeNs, cut.timeNs)));
        }
    }

    static Range keptFrom(long timeNs, long id) {
        Range mark = new Range();
        mark.rangeId = id;
        mark.source = Range.RECORDING;
        mark.name = Range.KEPT_FROM;
        mark.startNs = timeNs;
        mark.endNs = timeNs;
        return mark;
    }

    boolean hasDropped() {
        return cut.timeNs != Row.NULL;
    }

    int firstKeptPart() {
        return cut.nextPart;
    }

    void addNotice(TraceSink sink, long programStartNs) {
        String dropped = String.format(Locale.ROOT, "%,.0f s", (cut.timeNs - programStartNs) / 1e9);
        sink.notice(Row.NULL, "trimmed", "The first " + dropped + " of the run were dropped, as --keep-last asked.");
    }
}
