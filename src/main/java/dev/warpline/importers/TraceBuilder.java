package dev.warpline.importers;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.audit.Interval;
import dev.warpline.importers.audit.Repairs;
import dev.warpline.symbols.Demangler;
import dev.warpline.system.Problem;
import dev.warpline.trace.Call;
import dev.warpline.trace.CallRole;
import dev.warpline.trace.Counter;
import dev.warpline.trace.Device;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Range;
import dev.warpline.trace.Row;
import dev.warpline.trace.Sample;
import dev.warpline.trace.StreamInfo;
import dev.warpline.trace.ThreadInfo;
import dev.warpline.trace.TraceSink;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/**
 * What all readers share: it gives out ids, checks times, counts damage, and derives the tables of processes, devices,
 * streams and threads from the rows that mention them. A row must not change once it has been handed over.
 */
public final class TraceBuilder {
    /** The year 2116. Below it, no difference of two times overflows. */
    private static final long MAX_TIME = 1L << 62;

    /** A start that a profiler left at 0 gives a duration of decades. */
    private static final long MAX_DURATION = TimeUnit.DAYS.toNanos(3650);

    private static final long RENUMBERED_STREAMS = 1_000_000;

    private static final int FILE_SHIFT = 40;
    private static final Pattern RANK_IN_NAME = Pattern.compile("(?i)rank[-_=.]?(\\d{1,9})(?!\\d)[^/]*$");

    private final TraceSink sink;
    private final Repairs repairs;
    private final CallIds callIds = new CallIds();
    private final Map<Long, ProcessInfo> processes = new LinkedHashMap<>();
    private final Map<Long, ProcessInfo> processesOfFile = new HashMap<>();
    private final Map<Key, Device> devices = new LinkedHashMap<>();
    private final Map<Key, StreamInfo> streams = new LinkedHashMap<>();
    private final Set<Key> streamIds = new HashSet<>();
    private final Map<Key, ThreadInfo> threads = new LinkedHashMap<>();
    private final Map<Long, Interval> windows = new HashMap<>();
    private final Losses losses = new Losses();
    private final Map<String, String> notices = new LinkedHashMap<>();
    private final Map<String, String> demangled = new LRUMap<>(4096, 16);
    private final Map<String, Boolean> waiting = new LRUMap<>(4096, 16);
    private final Map<String, CallRole> roles = new LRUMap<>(4096, 16);
    private String fileInPlaces = "";
    private long rankOfFile = NULL;
    private long nextProcess = 1;
    private int files = 1;
    private long lastOp;
    private long lastRange;
    private long lastStack;
    private long lastOperator;
    private long lastProfile;

    private record Key(long process, long device, long id) {}

    TraceBuilder(TraceSink sink) {
        this(sink, new Repairs());
    }

    TraceBuilder(TraceSink sink, Repairs repairs) {
        this.sink = sink;
        this.repairs = repairs;
    }

    /** For one of several files of a trace: its pids are its own, and its ids don't depend on the other files. */
    void startFile(String name, int index, int count) {
        processesOfFile.clear();
        fileInPlaces = count > 1 ? name : "";
        Matcher rank = RANK_IN_NAME.matcher(name);
        rankOfFile = rank.find() ? Long.parseLong(rank.group(1)) : NULL;
        files = count;
        nextProcess = index + 1L;
        lastOp = (long) index << FILE_SHIFT;
        lastRange = lastOp;
        lastStack = lastOp;
        lastOperator = lastOp;
        lastProfile = lastOp;
        callIds.startFile(lastOp);
    }

    /** For one of several files that are read as one, so that the places of losses name it. */
    public void nowReading(String name) {
        fileInPlaces = name;
    }

    /** For a file that holds several runs: from here on, a pid names a new process. */
    public void startRun() {
        processesOfFile.clear();
    }

    /** The process of a pid, which may be {@link Row#NULL}. The caller may fill in what it knows. */
    public ProcessInfo process(long pid) {
        return processesOfFile.computeIfAbsent(pid, _ -> newProcess(pid));
    }

    public ProcessInfo newProcess(long pid) {
        checkLanes(processes.size());
        ProcessInfo process = new ProcessInfo();
        process.process = nextProcess;
        nextProcess += files;
        processes.put(process.process, process);
        process.rank = rankOfFile;
        process.pid = pid;
        return process;
    }

    public Device device(long process, long id) {
        return devices.computeIfAbsent(new Key(process, id, 0), _ -> {
            checkLanes(devices.size());
            Device device = new Device();
            device.process = process;
            device.device = id;
            return device;
        });
    }

    /** Where the source uses one id on two devices, the later stream gets a new id, and the old one as its name. */
    public StreamInfo stream(long process, long device, long id) {
        return streams.computeIfAbsent(new Key(process, device, id), _ -> {
            checkLanes(streams.size());
            StreamInfo stream = new StreamInfo();
            stream.process = process;
            stream.device = device;
            stream.stream = id;
            for (long other = RENUMBERED_STREAMS + streams.size();
                    !streamIds.add(new Key(process, 0, stream.stream));
                    other++) {
                stream.stream = other;
                stream.name = "stream " + id;
            }
            return stream;
        });
    }

    public ThreadInfo thread(long process, long id) {
        return threads.computeIfAbsent(new Key(process, 0, id), _ -> {
            checkLanes(threads.size());
            ThreadInfo thread = new ThreadInfo();
            thread.process = process;
            thread.thread = id;
            return thread;
        });
    }

    /** Links the operation to its call by correlation id, if that call came before and it has none yet. */
    public void op(GpuOp op) {
        if (!hasStart(op.startNs, op.name == null ? op.symbol : op.name)) {
            return;
        }
        op.opId = ++lastOp;
        if (op.name == null && op.symbol != null) {
            op.name = demangled.computeIfAbsent(op.symbol, Demangler::demangle);
        }
        checkTimes(op);
        if (op.callId == NULL) {
            op.callId = callOf(op.process, op.correlation);
        }
        if (op.bytes < 0) {
            op.bytes = NULL;
        }
        if (op.device != NULL) {
            device(op.process, op.device);
        }
        if (op.stream != NULL) {
            op.stream = stream(op.process, op.device, op.stream).stream;
        }
        sink.add(op);
    }

    /** Sets the call's id and role, and {@code waits} where its name says so. */
    public void call(Call call) {
        if (!hasHostStart(call.process, call.startNs, call.name)) {
            return;
        }
        call.endNs = checkedHostEnd(call.process, call.startNs, call.endNs, call.name);
        call.callId = callIds.assign(call.process, call.correlation);
        call.waits |= call.name != null && waiting.computeIfAbsent(call.name, CallRole::waits);
        call.role = roles.computeIfAbsent(String.valueOf(call.name), name -> CallRole.of(null, name)).label;
        if (call.thread != NULL) {
            thread(call.process, call.thread);
        }
        sink.add(call);
    }

    /** The id of a call that was added before, or {@link Row#NULL}. */
    public long callOf(long process, long correlation) {
        return callIds.find(process, correlation);
    }

    /** Sets the range's id. */
    public void range(Range range) {
        if (!hasHostStart(range.process, range.startNs, range.name)) {
            return;
        }
        range.endNs = checkedHostEnd(range.process, range.startNs, range.endNs, range.name);
        range.rangeId = ++lastRange;
        if (range.thread != NULL) {
            thread(range.process, range.thread);
        }
        sink.add(range);
    }

    public void counter(long process, long device, String name, long timeNs, double value) {
        if (hasHostStart(process, timeNs, name)) {
            Counter counter = new Counter();
            counter.process = process;
            counter.device = device;
            counter.name = name;
            counter.timeNs = timeNs;
            counter.value = value;
            sink.add(counter);
        }
    }

    public void sample(Sample sample) {
        if (hasHostStart(sample.process, sample.timeNs, "a sample")) {
            widen(sample.process, sample.timeNs, sample.timeNs);
            sink.add(sample);
        }
    }

    /** When the profiler says that it ran. */
    public void window(long process, long startNs, long endNs) {
        if (!isTime(startNs) || !isTime(endNs)) {
            return;
        }
        if (repairs.allows(process, startNs) && repairs.allows(process, endNs)) {
            windows.merge(process, new Interval(startNs, Math.max(startNs, endNs)), Interval::union);
            widen(process, startNs, endNs);
        } else {
            lose(Damage.STRAY_TIME, "the profiler's own span");
        }
    }

    public long newStackId() {
        return ++lastStack;
    }

    public long newOperatorId() {
        return ++lastOperator;
    }

    public long newProfileId() {
        return ++lastProfile;
    }

    /** For the rows that need no id and no check. */
    public void add(Row row) {
        sink.add(row);
    }

    public void setting(long process, String name, String value) {
        sink.setting(process, name, value);
    }

    /** Each code is stored once. */
    public void notice(String code, String message) {
        notices.putIfAbsent(code, message);
    }

    public void noteNoEvents(Source source) {
        notice("no_events", source.name() + " holds no events: the profiler recorded nothing.");
    }

    /** Counts a repair or a loss. The first place of each kind, such as "line 7", is shown unless it is empty. */
    public void lose(Damage kind, String place) {
        losses.count(kind, () -> {
            String shown = place.length() > 120 ? place.substring(0, 120) + "..." : place;
            return fileInPlaces.isEmpty() || shown.isEmpty() ? fileInPlaces + shown : fileInPlaces + ", " + shown;
        });
    }

    public boolean hasLost(Damage kind) {
        return losses.has(kind);
    }

    /** Widens the time that a process covers, for a row that is added with no check. */
    public void cover(long process, long startNs, long endNs) {
        if (hasHostStart(process, startNs, "")) {
            widen(process, startNs, endNs);
        }
    }

    private void widen(long process, long startNs, long endNs) {
        ProcessInfo info = Objects.requireNonNull(processes.get(process));
        info.startNs = info.startNs == NULL ? startNs : Math.min(info.startNs, startNs);
        info.endNs = Math.max(info.endNs, Math.max(startNs, endNs));
    }

    public static boolean isTime(long ns) {
        return ns > -MAX_TIME && ns < MAX_TIME;
    }

    Map<Long, Interval> windows() {
        return windows;
    }

    /** Whom losses and notices belong to: {@link Row#NULL} unless there is just one process. */
    long soleProcess() {
        return processes.size() == 1 && files == 1 ? 1 : NULL;
    }

    void finish() {
        processes.values().forEach(sink::add);
        devices.values().forEach(sink::add);
        streams.values().forEach(sink::add);
        threads.values().forEach(sink::add);
        notices.forEach((code, message) -> sink.notice(soleProcess(), code, message));
        losses.writeTo(sink, soleProcess());
    }

    private void checkTimes(GpuOp op) {
        String name = Objects.toString(op.name, "");
        long shift = repairs.shiftOf(op);
        if (repairs.hasFalseStart(op) || !isTime(Decimals.sum(op.startNs, shift))) {
            lose(Damage.FALSE_START, name);
            op.falseTime = true;
            op.startNs = NULL;
            op.endNs = NULL;
            return;
        }
        if (shift != 0) {
            lose(Damage.CLOCK_SHIFT, name + ", by " + shift + " ns");
            op.startNs += shift;
            op.endNs = Decimals.sum(op.endNs, shift);
        }
        op.falseTime = repairs.hasFalseEnd(op);
        op.endNs = op.falseTime
                ? falseEnd(op.process, op.startNs, name)
                : checkedEnd(op.process, op.startNs, op.endNs, name);
    }

    private boolean hasHostStart(long process, long startNs, @Nullable String name) {
        if (isTime(startNs) && !repairs.allows(process, startNs)) {
            lose(Damage.STRAY_TIME, name == null ? "" : name);
            return false;
        }
        return hasStart(startNs, name);
    }

    private long checkedHostEnd(long process, long startNs, long endNs, @Nullable String name) {
        return isTime(endNs) && endNs > startNs && !repairs.allows(process, endNs)
                ? falseEnd(process, startNs, name == null ? "" : name)
                : checkedEnd(process, startNs, endNs, name);
    }

    private long falseEnd(long process, long startNs, String name) {
        lose(Damage.FALSE_END, name);
        widen(process, startNs, startNs);
        return NULL;
    }

    private boolean hasStart(long startNs, @Nullable String name) {
        if (!isTime(startNs)) {
            lose(Damage.NO_TIME, name == null ? "" : name);
        }
        return isTime(startNs);
    }

    private long checkedEnd(long process, long startNs, long endNs, @Nullable String name) {
        boolean valid = isTime(endNs) && endNs >= startNs;
        if (!valid) {
            lose(isTime(endNs) ? Damage.NEGATIVE_DURATION : Damage.UNFINISHED, name == null ? "" : name);
        } else if (endNs - startNs > MAX_DURATION) {
            lose(Damage.ENDLESS, name == null ? "" : name);
            return NULL;
        }
        widen(process, startNs, valid ? endNs : startNs);
        return valid ? endNs : NULL;
    }

    public static void checkLanes(int count) {
        if (count >= Limits.LANES) {
            throw new Problem(
                    "The file has more than " + Limits.LANES + " processes, threads or streams, which is the limit.",
                    "Check that it is a trace, or record a shorter one.");
        }
    }
}
