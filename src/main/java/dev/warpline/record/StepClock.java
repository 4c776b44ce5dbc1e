package dev.warpline.record;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The recorder's side of the agent's clock of steps: a mapped file, laid out as in agent/step_clock.c.
 *
 * <p>A mark is something that may happen once in each step. Until one is chosen, the agent counts all that it sees. Then
 * it counts steps by that one, times some of them with nothing traced, and halts the program at the end of one.
 * In a run that is only watched, it times them all, and opens and closes the windows of tracing at their edges.
 */
public final class StepClock {
    public static final int MAX_TIMED_STEPS = 8191;
    public static final int MIN_STEPS = 6;

    private static final long MARK = 0;
    private static final long MARK_KIND = 8;
    private static final long HITS_PER_STEP = 16;
    private static final long START_STEP = 24;
    private static final long END_STEP = 32;
    private static final long STOP_STEP = 40;
    private static final long PID = 48;
    private static final long STEPS = 56;
    private static final long STATE = 64;
    private static final long TIMES = 72;
    private static final long SLOTS = TIMES + (MAX_TIMED_STEPS + 1L) * Long.BYTES;
    private static final long SLOT_COUNT = 4096;

    private static final long SLOT_ID = 8;
    private static final long SLOT_PID = 16;
    private static final long SLOT_KIND = 20;
    private static final long SLOT_HITS = 24;
    private static final long SLOT_STEADY_TIME = 32;
    private static final long SLOT_LAST_TIME = 40;
    private static final long SLOT_NAME = 48;
    private static final long SLOT_BYTES = 256;

    private static final long SEED = SLOTS + SLOT_COUNT * SLOT_BYTES;
    private static final long IN_HITS = SEED + 8;
    private static final long IN_TIME = SEED + 24;
    private static final long PATIENCE = SEED + 40;
    private static final long WANTED_UNTIL = SEED + 48;
    private static final long IS_NEW_MARK = SEED + 56;
    private static final int FILE_BYTES = (int) (SEED + 64);

    private final Path path;
    private final MemorySegment file;

    /** In the agent's order. The later a mark's kind, the surer it is to end a step. */
    public enum Kind {
        LAUNCH,
        /** For the device, or else the launch of a graph. Only a watched run counts these. */
        WAIT,
        /** Of an outermost module, or of a jitted function. */
        CALL,
        OPTIMIZER,
        /** A hook's reading, and no mark. */
        NOTE
    }

    /** What has become of the program. */
    public enum State {
        RUNNING,
        HALTED,
        /** It was about to exit. */
        HALTED_EARLY
    }

    /**
     * One process's hits of a mark.
     *
     * @param id the same in every run
     * @param steadyNs the time of its third hit
     */
    public record Mark(long id, Kind kind, String name, long pid, long hits, long steadyNs, long lastNs) {
        public long spanNs() {
            return lastNs - steadyNs;
        }

        /** The mean time from one hit to the next. */
        public long periodNs() {
            return Math.max(1, spanNs() / Math.max(1, hits - 3));
        }
    }

    /** One window of this length lies at a random place in each block. */
    public record Schedule(long length, long block) {
        public static final Schedule NONE = new Schedule(0, 0);
    }

    /**
     * What to do with steps, which count from 1. With no {@code end}, none is timed.
     *
     * @param start the steps after this one are timed, up to {@code end}
     * @param stop those after {@code end} are traced, up to this one, where the program halts
     */
    public record Orders(Mark mark, long hitsPerStep, long start, long end, long stop) {
        public static Orders haltAtNext(Mark mark) {
            return new Orders(mark, 1, 0, 0, 1);
        }
    }

    public StepClock(Path path) throws IOException {
        this.path = path;
        // Written out, so that a full disk fails here and not in the program.
        Files.write(path, new byte[FILE_BYTES]);
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            file = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), Arena.ofAuto());
        }
    }

    public void addTo(RecordOptions options) {
        options.variables.put("WARPLINE_AGENT_CLOCK", path.toString());
    }

    /** Once, before the program starts or while it runs. */
    public void give(Orders orders) {
        file.set(JAVA_LONG, MARK_KIND, orders.mark.kind.ordinal());
        file.set(JAVA_LONG, HITS_PER_STEP, orders.hitsPerStep);
        file.set(JAVA_LONG, START_STEP, orders.start);
        file.set(JAVA_LONG, END_STEP, orders.end);
        file.set(JAVA_LONG, STOP_STEP, orders.stop);
        VarHandle.releaseFence();
        file.set(JAVA_LONG, MARK, orders.mark.id);
    }

    /** For a watched run, at any time. */
    public void countStepsBy(Mark mark, long hitsPerStep, boolean isNew) {
        file.set(JAVA_LONG, IS_NEW_MARK, isNew ? 1 : 0);
        give(new Orders(mark, hitsPerStep, 0, 0, 0));
    }

    /** @param patienceNs a process that has gone longer without a step goes by {@code inTime} */
    public void schedule(long seed, Schedule inHits, Schedule inTime, long patienceNs) {
        file.set(JAVA_LONG, SEED, seed);
        write(IN_HITS, inHits);
        write(IN_TIME, inTime);
        file.set(JAVA_LONG, PATIENCE, patienceNs);
    }

    /** Opens a window now, beside those of the schedule. */
    public void traceUntil(long timeNs) {
        file.set(JAVA_LONG, WANTED_UNTIL, timeNs);
    }

    private void write(long offset, Schedule schedule) {
        file.set(JAVA_LONG, offset + Long.BYTES, schedule.block);
        file.set(JAVA_LONG, offset, schedule.length);
    }

    public State state() {
        return State.values()[(int) read(STATE)];
    }

    /** Of the process whose steps are counted, or 0. */
    public long pid() {
        return read(PID);
    }

    public long steps() {
        return read(STEPS);
    }

    /** When each step from {@code start} to {@code end} ended on the host. At those two, the device was idle too. */
    public long[] times() {
        return LongStream.rangeClosed(0, read(END_STEP) - read(START_STEP))
                .map(step -> read(TIMES + step * Long.BYTES))
                .toArray();
    }

    public List<Mark> marks() {
        return slots().filter(slot -> kindOf(slot) != Kind.NOTE)
                .map(slot -> new Mark(
                        slot.get(JAVA_LONG, SLOT_ID),
                        kindOf(slot),
                        slot.getString(SLOT_NAME),
                        slot.get(JAVA_INT, SLOT_PID),
                        slot.get(JAVA_LONG, SLOT_HITS),
                        slot.get(JAVA_LONG, SLOT_STEADY_TIME),
                        slot.get(JAVA_LONG, SLOT_LAST_TIME)))
                .toList();
    }

    /** The marks of the surest kind that have kept coming, the rarest first. */
    public static List<Mark> recurring(List<Mark> all) {
        long now = all.stream().mapToLong(Mark::lastNs).max().orElse(0);
        List<Mark> going = all.stream()
                .filter(mark -> mark.hits() >= MIN_STEPS && 2 * mark.spanNs() >= now - mark.steadyNs())
                .toList();
        Kind surest =
                going.stream().map(Mark::kind).max(Comparator.naturalOrder()).orElse(Kind.LAUNCH);
        // A launch is marked before it is made and a call after, so these are the ones nearest a step's end.
        return going.stream()
                .filter(mark -> mark.kind() == surest)
                .sorted(Comparator.comparingLong(Mark::hits)
                        .thenComparingLong(mark -> surest == Kind.LAUNCH ? mark.steadyNs() : -mark.steadyNs()))
                .toList();
    }

    /** What the hooks noted in one process. */
    public Map<String, Double> notes(long pid) {
        return slots().filter(slot -> kindOf(slot) == Kind.NOTE && slot.get(JAVA_INT, SLOT_PID) == pid)
                .collect(Collectors.toMap(
                        slot -> slot.getString(SLOT_NAME), slot -> slot.get(JAVA_DOUBLE, SLOT_STEADY_TIME)));
    }

    private Stream<MemorySegment> slots() {
        return LongStream.iterate(SLOTS, at -> at < SEED, at -> at + SLOT_BYTES)
                .filter(at -> read(at + SLOT_HITS) > 0)
                .mapToObj(at -> file.asSlice(at, SLOT_BYTES));
    }

    private static Kind kindOf(MemorySegment slot) {
        return Kind.values()[slot.get(JAVA_INT, SLOT_KIND)];
    }

    private long read(long offset) {
        long value = file.get(JAVA_LONG, offset);
        VarHandle.acquireFence();
        return value;
    }
}
