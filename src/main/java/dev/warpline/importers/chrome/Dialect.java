package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Nesting;
import dev.warpline.importers.Ops;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.trace.Call;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one producer means by its trace events. Events come in order of time. */
abstract class Dialect {
    /** Above any thread id of a system, for lanes that have a name in place of a number. */
    private static final long NAMED_THREADS = 1L << 40;

    final Document document;
    final TraceBuilder trace;
    final Launches launches;

    private final @Nullable Track[] tracks;
    private final Map<Lane.Group, ProcessInfo> processes = new HashMap<>();
    private @Nullable ProcessInfo main;

    /** A thread of the host, and what is open on it. */
    record Track(long process, long thread, Nesting<Long> ranges, Nesting<Long> functions) {}

    Dialect(Document document, TraceBuilder trace) {
        this.document = document;
        this.trace = trace;
        tracks = new Track[document.lanes().size()];
        launches = new Launches(trace, () -> main().process);
    }

    abstract void accept(Event event);

    void finish() {
        launches.finish();
    }

    /** Whether a pid is a process of the system. Otherwise its lanes are threads of the main process. */
    boolean isProcess(Lane.Group group) {
        return false;
    }

    /** The thread that a lane of the host stands for. */
    long threadOf(Lane lane) {
        return lane.number == NULL ? namedThread(lane) : lane.number;
    }

    static long namedThread(Lane lane) {
        return NAMED_THREADS + lane.index;
    }

    /** The process of all that has no process of its own. */
    final ProcessInfo main() {
        if (main == null) {
            main = document.groups().stream()
                    .filter(this::isProcess)
                    .findFirst()
                    .map(this::process)
                    .orElseGet(() -> trace.newProcess(NULL));
        }
        return main;
    }

    private long processOf(Lane lane) {
        return (isProcess(lane.group) ? process(lane.group) : main()).process;
    }

    final Track track(Lane lane) {
        Track track = tracks[lane.index];
        if (track == null) {
            track = new Track(processOf(lane), threadOf(lane), new Nesting<>(), new Nesting<>());
            tracks[lane.index] = track;
            String name = !lane.name.isEmpty() || track.thread == lane.number
                    ? lane.name
                    : ((isProcess(lane.group) ? "" : lane.group.name) + " " + lane.tid).strip();
            if (!name.isEmpty()) {
                trace.thread(track.process, track.thread).name = name;
            }
        }
        return track;
    }

    ProcessInfo process(Lane.Group group) {
        return processes.computeIfAbsent(group, _ -> {
            ProcessInfo process = trace.newProcess(Decimals.whole(
                    group.pid.substring(group.pid.indexOf(']') + 1).strip()));
            String name = group.name.isEmpty() && process.pid == NULL ? group.pid : group.name;
            process.command = name.isEmpty() ? null : name;
            return process;
        });
    }

    /** Where the name of a pid says what its spans are, a span of a nameless one may be lost work. */
    final boolean isAstray(Event event) {
        boolean astray = event.phase == Event.SPAN && event.lane.group.name.isEmpty();
        if (astray) {
            trace.lose(Damage.NO_LANE, event.name);
        }
        return astray;
    }

    /** A range, a mark or a counter's reading, whichever the event is. */
    final void hostEvent(Event event, String source) {
        if (event.phase == Event.COUNTER) {
            double value = Double.longBitsToDouble(event.number(Arg.READING));
            trace.counter(processOf(event.lane), NULL, event.name, event.startNs, value);
        } else if (event.phase != Event.FLOW_START && event.phase != Event.FLOW_END) {
            add(event, range(event, source));
        }
    }

    final Range range(Event event, String source) {
        Track track = track(event.lane);
        return Ops.range(track.process, track.thread, source, event.name, event.startNs, event.endNs);
    }

    /** Python's functions nest apart from the rest, since they straddle the ranges that they open and close. */
    final void add(Event event, Range range) {
        Track track = track(event.lane);
        if (event.phase == Event.ASYNC_SPAN) {
            trace.range(range);
        } else {
            Nesting.addRange("python".equals(range.source) ? track.functions : track.ranges, range, trace);
        }
    }

    final Call call(Event event, String name, String usualApi) {
        Track track = track(event.lane);
        Call call = new Call();
        call.process = track.process;
        call.thread = track.thread;
        call.name = Ops.withoutVersion(name);
        String api = Ops.apiOf(name);
        call.api = api == null ? usualApi : api;
        call.startNs = event.startNs;
        call.endNs = event.endNs;
        call.correlation = event.number(Arg.CORRELATION);
        return call;
    }

    static GpuOp timed(GpuOp op, Event event) {
        op.startNs = event.startNs;
        op.endNs = event.endNs;
        op.correlation = event.number(Arg.CORRELATION);
        return op;
    }
}
