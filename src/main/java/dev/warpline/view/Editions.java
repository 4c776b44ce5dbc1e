package dev.warpline.view;

import dev.warpline.session.Follower;
import dev.warpline.session.Follower.Status;
import dev.warpline.session.Session;
import dev.warpline.store.Snapshot;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.view.endpoints.Request;
import dev.warpline.view.endpoints.ViewedTrace;
import dev.warpline.view.index.Cell;
import dev.warpline.view.index.Index;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A trace that is being recorded, indexed anew whenever a page asks. A page names its edition in each request, since
 * lanes and positions differ between them.
 */
public final class Editions implements AutoCloseable {
    static final String PARAMETER = "edition";

    /** The newest, the one that a page is leaving, and one for a page that is paused. */
    private static final int MAX_KEPT = 3;

    private static final Duration MIN_PAUSE = Duration.ofSeconds(1);
    private static final double CPU_SHARE = 0.5;

    private final Function<TraceFolder, Session> opener;
    private final TraceFolder folder;
    private final Follower follower;
    /** In order of use. */
    private final LinkedHashMap<Long, ViewedTrace> kept = new LinkedHashMap<>(MAX_KEPT, 1, true);

    private final Object indexing = new Object();
    private volatile Edition newest;
    private Duration pause = Duration.ZERO;

    /** @param origin the trace's time at the page's 0, as text since JavaScript would round it */
    public record Edition(long number, Status status, String origin) {}

    /** @param opener opens the trace, or a snapshot of it */
    public Editions(ViewedTrace first, Function<TraceFolder, Session> opener) {
        this.opener = opener;
        folder = first.folder;
        follower = Follower.ofAll(folder);
        kept.put(0L, first);
        newest = new Edition(0, Status.RECORDING, String.valueOf(first.index.span.start()));
    }

    Edition newest() {
        return newest;
    }

    ViewedTrace of(Request request) {
        return numbered(request.has(PARAMETER) ? request.number(PARAMETER) : newest.number);
    }

    /** Waits for one that is newer than the page's. */
    Edition after(Request request) throws IOException {
        synchronized (indexing) {
            if (newest.status != Status.ENDED && request.number(PARAMETER) >= newest.number) {
                follower.await(pause, () -> {});
                Duration before = Follower.cpuTime();
                // So that one which fails is not tried again at once.
                pause = pause.plus(MIN_PAUSE);
                add(index());
                pause = Follower.pauseAfter(before, CPU_SHARE, MIN_PAUSE);
            }
            return newest;
        }
    }

    /** Where an event of the page's edition is in another, if it is still there. */
    Index.@Nullable Place sameEvent(Request request) {
        Index old = of(request).index;
        Index other = numbered(request.number("in")).index;
        int lane = (int) request.position("lane", old.lanes.size());
        Cell event = old.reader(lane)
                .event(request.position("position", old.lanes.get(lane).events()));
        return other.find(old.trackOf(lane).key(), event.start + old.span.start() - other.span.start(), event.id);
    }

    private ViewedTrace index() throws IOException {
        String name = numbered(newest.number).name;
        Snapshot snapshot = follower.next();
        try {
            boolean hasEnded = follower.status() == Status.ENDED;
            if (hasEnded) {
                snapshot.close();
            }
            TraceFolder trace = hasEnded ? folder : snapshot.trace();
            return Indexing.open(name, opener.apply(trace), trace.cache(), Progress.NONE);
        } catch (IOException | RuntimeException e) {
            snapshot.close();
            throw e;
        }
    }

    private synchronized ViewedTrace numbered(long number) {
        ViewedTrace trace = kept.get(number);
        if (trace == null) {
            throw new Problem("This page shows a moment of the recording that is no longer kept.", "Reload the page.");
        }
        return trace;
    }

    private synchronized void add(ViewedTrace trace) throws IOException {
        kept.put(newest.number + 1, trace);
        newest = new Edition(newest.number + 1, follower.status(), String.valueOf(trace.index.span.start()));
        if (kept.size() > MAX_KEPT) {
            dropOldest();
        }
    }

    private void dropOldest() throws IOException {
        ViewedTrace oldest = kept.pollFirstEntry().getValue();
        try (Snapshot _ = oldest.folder.snapshot()) {
            oldest.close();
        }
    }

    @Override
    public synchronized void close() throws IOException {
        while (!kept.isEmpty()) {
            dropOldest();
        }
    }
}
