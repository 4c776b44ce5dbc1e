package dev.warpline.analysis.graph;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.store.Database;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.GpuApi;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Runs a random program on an ideal device, by looking at all that came before for every step. It is the oracle. */
public final class Machine {
    private static final Database NO_TRACE =
            Scope.of(new Database(), Scope.Filter.NONE).database();
    private static final Catalog NO_NAMES =
            Scope.of(NO_TRACE, Scope.Filter.NONE).graphs().catalog;
    public static final Latencies DELAYS = new Latencies(4, 3, 2, 5);

    private static final int STREAMS = 3;
    private static final List<Operations.Type> TYPES = List.of(
            Operations.Type.of("kernel", "k", null, false),
            Operations.Type.of("memcpy", "up", "HtoD", false),
            Operations.Type.of("memcpy", "down", "DtoH", false));

    /** The first three launch the type of their own number. */
    public enum Action {
        KERNEL,
        UPLOAD,
        DOWNLOAD,
        RECORD,
        STREAM_WAITS,
        WAIT_EVENT,
        WAIT_STREAM,
        WAIT_DEVICE;

        public boolean launches() {
            return ordinal() < TYPES.size();
        }

        public boolean waits() {
            return name().startsWith("WAIT");
        }
    }

    /** @param event the step that recorded it */
    public record Step(Action action, long gap, int stream, long duration, int event) {}

    public final List<Step> steps;
    public final long[] callStart;
    public final long[] callEnd;
    public final long[] opStart;
    public final long[] opEnd;
    public final long length;

    public Machine(List<Step> steps) {
        this(steps, step -> steps.get(step).duration);
    }

    public Machine(List<Step> steps, IntToLongFunction duration) {
        this.steps = steps;
        int count = steps.size();
        callStart = new long[count];
        callEnd = new long[count];
        opStart = new long[count];
        opEnd = new long[count];
        long last = 0;
        for (int i = 0; i < count; i++) {
            Step step = steps.get(i);
            callStart[i] = (i == 0 ? 0 : callEnd[i - 1]) + step.gap;
            callEnd[i] = callStart[i] + DELAYS.call();
            if (step.action.launches()) {
                long free = Math.max(drained(step.stream, i), lastEnd(i, other -> other.action == step.action));
                opStart[i] = Math.max(callEnd[i] + DELAYS.launch(), free + DELAYS.between());
                opEnd[i] = opStart[i] + duration.applyAsLong(i);
            }
            long awaited = switch (step.action) {
                case WAIT_EVENT -> drained(steps.get(step.event).stream, step.event);
                case WAIT_STREAM -> drained(step.stream, i);
                case WAIT_DEVICE -> lastEnd(i, _ -> true);
                default -> Integer.MIN_VALUE;
            };
            callEnd[i] = Math.max(callEnd[i], awaited + DELAYS.wake());
            last = Math.max(last, Math.max(callEnd[i], opEnd[i]));
        }
        length = last + 7;
    }

    /** A stream waits only for events that follow an operation directly, as the graph keeps one operation an event. */
    public static List<Step> randomProgram(long seed) {
        Random random = new Random(seed);
        List<Step> steps = new ArrayList<>();
        List<Integer> events = new ArrayList<>();
        steps.add(new Step(Action.KERNEL, 9, 0, 30, -1));
        for (int left = random.nextInt(60); left > 0; left--) {
            Action action = Action.values()[random.nextInt(random.nextBoolean() ? 3 : Action.values().length)];
            int stream = random.nextInt(STREAMS);
            boolean needsEvent = action == Action.STREAM_WAITS || action == Action.WAIT_EVENT;
            if (needsEvent && events.isEmpty()) {
                continue;
            }
            if (action == Action.RECORD || action == Action.WAIT_STREAM) {
                steps.add(new Step(Action.KERNEL, random.nextInt(20), stream, 1 + random.nextInt(80), -1));
            }
            int event = needsEvent ? events.get(random.nextInt(events.size())) : -1;
            if (action == Action.RECORD) {
                events.add(steps.size());
            }
            steps.add(new Step(
                    action, random.nextInt(random.nextInt(5) == 0 ? 200 : 20), stream, 1 + random.nextInt(80), event));
        }
        return steps;
    }

    private long lastEnd(int before, Predicate<Step> wanted) {
        return IntStream.range(0, before)
                .filter(i -> steps.get(i).action.launches() && wanted.test(steps.get(i)))
                .mapToLong(i -> opEnd[i])
                .max()
                .orElse(Integer.MIN_VALUE);
    }

    /** When a stream has done all that it was given before a step. */
    private long drained(int stream, int before) {
        long end = lastEnd(before, step -> step.stream == stream);
        for (int i = 0; i < before; i++) {
            Step step = steps.get(i);
            if (step.action == Action.STREAM_WAITS && step.stream == stream) {
                int source = steps.get(step.event).stream;
                end = Math.max(end, lastEnd(step.event, other -> other.stream == source));
            }
        }
        return end;
    }

    /** The trace of the run, with its rows shuffled and the device's clock off by {@code skew}. */
    public Graph graph(long skew, Latencies delays) {
        int count = steps.size();
        Calls calls = new Calls(count);
        Operations ops = new Operations(
                count,
                TYPES,
                IntStream.range(0, STREAMS)
                        .mapToObj(stream -> new Operations.Stream(1, 0, stream, 0))
                        .toList(),
                List.of(new Operations.Gpu(1, 0, "ideal", GpuApi.CUDA)));
        Links links = new Links(count);
        calls.callers.add(new Calls.Caller(1, 1));
        calls.functions.addAll(List.of(
                new Calls.Function("launch", CallRole.LAUNCH, false),
                new Calls.Function("wait", CallRole.STREAM_WAIT, true)));
        List<Integer> rows = new ArrayList<>(IntStream.range(0, count).boxed().toList());
        Collections.shuffle(rows, new Random(length));
        for (int i : rows) {
            Step step = steps.get(i);
            int row = calls.count;
            calls.add(callStart[i], callEnd[i], step.action.waits() ? 1 : 0, 0, 0);
            int event = rows.indexOf(step.event);
            switch (step.action) {
                case RECORD -> links.add(row, Links.Kind.EVENT_RECORD, step.stream, -1);
                case STREAM_WAITS -> links.add(row, Links.Kind.STREAM_WAIT_EVENT, step.stream, event);
                case WAIT_EVENT -> links.add(row, Links.Kind.EVENT_WAIT, Links.UNKNOWN, event);
                case WAIT_STREAM -> links.add(row, Links.Kind.STREAM_WAIT, step.stream, -1);
                case WAIT_DEVICE -> links.add(row, Links.Kind.DEVICE_WAIT, Links.UNKNOWN, -1);
                default -> ops.add(opStart[i] + skew, opEnd[i] + skew, 0, step.action.ordinal(), step.stream, 0, row);
            }
        }
        return new Graph(new Graph.Parts(new Span(0, length), calls, ops, links, new Sites()), delays);
    }

    public Graph graph() {
        return graph(0, DELAYS);
    }

    /** With no samples and no ranges. */
    public Chunk chunk() {
        Graph graph = graph();
        return new Chunk(
                0, NO_TRACE, graph, new HostTime(graph, NO_NAMES, NO_TRACE, new Batch(), graph.span), graph.span);
    }
}
