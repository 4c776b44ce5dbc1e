package dev.warpline.importers.audit;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.CallIds;
import dev.warpline.importers.Damage;
import dev.warpline.importers.SortedRecords;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.trace.Allocation;
import dev.warpline.trace.Call;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.Counter;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import dev.warpline.trace.Sample;
import dev.warpline.trace.TraceSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A file can be well formed and untrue. Every imported row passes through here, in any order; launches and GPU work wait
 * on disk, to be held against each other at the end.
 */
public final class Audit implements TraceSink, AutoCloseable {
    private static final int RUN_VALUES = 1 << 20;
    /** Sound files round their times, and fit the GPU's clock to the host's only so well. */
    private static final long ROUNDING = TimeUnit.MICROSECONDS.toNanos(10);

    private final TraceSink sink;
    private final SortedRecords records;
    private final Verdict verdict = new Verdict();
    private final Map<Long, ProcessFacts> processes = new HashMap<>();
    private final Set<List<?>> identities = new HashSet<>();
    private final List<Stream> streams = new ArrayList<>();

    private static final class ProcessFacts {
        final Times host = new Times();
        final Matching matching = new Matching();
        final Map<Long, Device> devices = new HashMap<>();

        @Nullable
        ProcessSpan span;

        double busyNs;
    }

    private record Device(DeviceClock clock, Map<Long, Stream> streams) {}

    /** @param order null for work whose stream the file does not tell */
    private record Stream(
            int index,
            ProcessFacts process,
            DeviceClock clock,
            @Nullable StreamOrder order) {}

    public Audit(TraceSink sink, Path scratch) throws IOException {
        this.sink = sink;
        records = new SortedRecords(scratch, RUN_VALUES);
    }

    @Override
    public void add(Row row) {
        switch (row) {
            case GpuOp op -> note(op);
            case Call call -> note(call);
            case Range range -> process(range.process).host.add(range.startNs, range.endNs);
            case Counter counter -> process(counter.process).host.add(counter.timeNs, NULL);
            case Sample sample -> process(sample.process).host.add(sample.timeNs, NULL);
            case Allocation block
            when TraceBuilder.isTime(block.startNs) ->
                process(block.process).host.add(block.startNs, NULL);
            case ProcessInfo process -> note(process);
            default -> {}
        }
        sink.add(row);
    }

    /** @param windows by process, when its profiler says that it ran */
    public Verdict finish(Map<Long, Interval> windows) throws IOException {
        processes.forEach((id, process) -> settleHost(id, process, windows.get(id)));
        join(this::compareClocks, _ -> {});
        processes.values().forEach(this::settleDevices);
        boolean[] anyFruitless = {false};
        join(this::judge, _ -> anyFruitless[0] = true);
        streams.stream().map(Stream::order).filter(Objects::nonNull).forEach(StreamOrder::finish);
        if (anyFruitless[0]) {
            join((_, _) -> {}, this::judgeFruitless);
        }
        return verdict;
    }

    @Override
    public void close() throws IOException {
        records.close();
    }

    private ProcessFacts process(long id) {
        return processes.computeIfAbsent(id, _ -> new ProcessFacts());
    }

    /** As when a folder holds a merged file beside its parts, or a file beside its packed copy. */
    private void note(ProcessInfo process) {
        if (process.endNs > process.startNs
                && !identities.add(
                        Arrays.asList(process.host, process.pid, process.rank, process.startNs, process.endNs))) {
            verdict.doubt(Damage.REPEATED_PROCESS, NULL);
        }
    }

    private void note(Call call) {
        ProcessFacts process = process(call.process);
        process.host.add(call.startNs, call.endNs);
        process.matching.add(call);
        CallRole role = CallRole.of(call.role, call.name);
        if (role.startsWork()) {
            boolean succeeded = call.endNs != NULL && (call.error == NULL || call.error == 0);
            boolean inOrder = call.api != null && (call.api.startsWith("cuda") || call.api.equals("hip"));
            keep(new Launch(
                            call.callId,
                            call.process,
                            call.thread,
                            call.startNs,
                            Math.max(call.startNs, call.endNs),
                            call.correlation,
                            role.launchesKernels() && succeeded && CallIds.followsCorrelation(call),
                            role == CallRole.LAUNCH && inOrder)
                    .pack());
        }
    }

    private void note(GpuOp op) {
        ProcessFacts process = process(op.process);
        Device device = process.devices.computeIfAbsent(
                op.device, id -> new Device(new DeviceClock(op.process, id), new HashMap<>()));
        Stream stream = device.streams.computeIfAbsent(op.stream, id -> {
            streams.add(
                    new Stream(streams.size(), process, device.clock, id == NULL ? null : new StreamOrder(verdict)));
            return streams.getLast();
        });
        device.clock.times.add(op.startNs, op.endNs);
        process.matching.add(op);
        Work work = new Work(
                op.callId, op.opId, stream.index, op.startNs, op.endNs, op.correlation, GpuOp.KERNEL.equals(op.kind));
        process.busyNs += (double) work.duration();
        keep(work.pack());
    }

    private void keep(long[] record) {
        Uncheck.accept(records::add, record);
    }

    private void settleHost(long id, ProcessFacts process, @Nullable Interval window) {
        process.matching.settle();
        if (!process.host.isEmpty()) {
            ProcessSpan span = ProcessSpan.of(process.host, window);
            process.span = span;
            if (!span.holds(process.host.all()) || (window != null && !span.holds(window))) {
                verdict.repairs().bound(id, span.bounds());
            }
        }
    }

    private void settleDevices(ProcessFacts process) {
        for (Device device : process.devices.values()) {
            device.clock.settle(process.span, (long) process.busyNs, verdict.repairs());
        }
    }

    private void compareClocks(@Nullable Launch launch, Work work) {
        if (launch != null) {
            streams.get(work.stream()).clock.compare(launch, work);
        }
    }

    private void judge(@Nullable Launch launch, Work recorded) {
        Stream stream = streams.get(recorded.stream());
        Work work = stream.clock.corrected(recorded);
        if (work.callId() == NULL && work.isKernel()) {
            stream.process.matching.judgeUnlaunched(work, verdict);
        }
        StreamOrder order = launch != null && launch.inOrder() && work.isKernel() ? stream.order : null;
        boolean early = launch != null && work.startNs() + ROUNDING < launch.startNs();
        if (stream.clock.hasFalseStart(launch, work)
                || (launch != null && early && order != null && order.isJumpedBy(launch, work))) {
            verdict.repairs().rejectStart(work.opId());
            return;
        }
        if (early) {
            verdict.doubt(Damage.BEFORE_LAUNCH, work.correlation());
        }
        if (stream.clock.hasFalseEnd(work)) {
            verdict.repairs().rejectEnd(work.opId());
            return;
        }
        stream.process.matching.ran(launch, work);
        if (launch != null && order != null) {
            order.add(launch, work);
        }
    }

    private void judgeFruitless(Launch launch) {
        ProcessFacts process = process(launch.process());
        process.matching.judgeFruitless(
                launch, Objects.requireNonNull(process.span).active().to(), verdict);
    }

    /** In the order of calls. Work comes without its launch if it has none, or one whose own time is false. */
    private void join(BiConsumer<@Nullable Launch, Work> each, Consumer<Launch> fruitless) throws IOException {
        Join join = new Join(each, fruitless, launch -> verdict.repairs().allows(launch.process(), launch.startNs()));
        records.play(join::accept);
        join.finish();
    }
}
