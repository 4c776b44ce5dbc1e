package dev.warpline.analysis.graph;

import dev.warpline.trace.GpuApi;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The finished work of the devices, as columns in order of launch. */
public final class Operations {
    /** The parts of a device that can work side by side. */
    public enum Engine {
        COMPUTE,
        UPLOAD,
        DOWNLOAD
    }

    /** What operations of one name have in common. */
    public record Type(String name, Kind kind, Engine engine, boolean pageable) {
        public static Type of(String kind, String name, @Nullable String direction, boolean pageable) {
            Kind known = switch (kind) {
                case GpuOp.KERNEL -> Kind.KERNEL;
                case GpuOp.MEMCPY -> Kind.COPY;
                case GpuOp.MIGRATION -> Kind.MIGRATION;
                default -> Kind.MEMSET;
            };
            Engine engine = switch (String.valueOf(direction)) {
                case "HtoD", "HtoA" -> Engine.UPLOAD;
                case "DtoH", "AtoH" -> Engine.DOWNLOAD;
                default -> Engine.COMPUTE;
            };
            return new Type(name, known, engine, pageable);
        }

        public boolean isKernel() {
            return kind == Kind.KERNEL;
        }

        /** A copy between the host and a device. */
        public boolean isTransfer() {
            return kind == Kind.COPY && engine != Engine.COMPUTE;
        }
    }

    /** As in {@link GpuOp#kind}. */
    public enum Kind {
        KERNEL,
        COPY,
        MEMSET,
        MIGRATION
    }

    /**
     * A stream or a queue.
     *
     * @param gpu the number of its {@link Gpu}, which processes may share
     */
    public record Stream(long process, long device, long stream, int gpu) {}

    /** A device, under the process and the number by which it was first seen. */
    public record Gpu(long process, long device, String name, GpuApi api) {
        /** A device that is the host's own processor, which no bus separates from its memory. */
        public boolean isHost() {
            return api.mayRunOnHost
                    && name.matches("(?is)(pthread|cpu|basic)\\b.*|.*\\b(cpu|xeon|epyc|core\\(tm\\)|processor).*");
        }
    }

    public final List<Type> types;
    public final List<Stream> streams;
    public final List<Gpu> gpus;
    public int count;
    public long[] start;
    public long[] end;
    public long[] bytes;
    public int[] type;
    public int[] stream;
    public int[] site;
    /** A hash of its stack's id. */
    public int[] stack;
    /** The call that launched it, or -1. */
    public int[] call;

    public int[] byStart = {};

    /** Operations from {@code offsets[c + 1]} on come after call c. Those whose launch is unknown lie in between. */
    private int[] offsets = {};

    // Every loop over the operations looks these up, which is faster in an array.
    private final Type[] typeByNumber;
    private final Stream[] streamByNumber;

    public Operations(int capacity, List<Type> types, List<Stream> streams, List<Gpu> gpus) {
        this.types = types;
        this.streams = streams;
        this.gpus = gpus;
        typeByNumber = types.toArray(Type[]::new);
        streamByNumber = streams.toArray(Stream[]::new);
        start = new long[capacity];
        end = new long[capacity];
        bytes = new long[capacity];
        type = new int[capacity];
        stream = new int[capacity];
        site = new int[capacity];
        stack = new int[capacity];
        call = new int[capacity];
    }

    public void add(long startNs, long endNs, long size, int typeNumber, int streamNumber, int siteNumber, int launch) {
        start[count] = startNs;
        end[count] = Math.max(startNs, endNs);
        bytes[count] = Math.max(0, size);
        type[count] = typeNumber;
        stream[count] = streamNumber;
        site[count] = siteNumber;
        call[count++] = launch;
    }

    public Type type(int op) {
        return typeByNumber[type[op]];
    }

    public Stream stream(int op) {
        return streamByNumber[stream[op]];
    }

    public Gpu gpu(int op) {
        return gpus.get(stream(op).gpu());
    }

    public long duration(int op) {
        return end[op] - start[op];
    }

    /** The first operation that follows the call, which may be -1 or one past the last. */
    public int firstAfter(int launch) {
        return offsets[launch + 1];
    }

    /** The last operation that the call launched, or -1. */
    public int launchedBy(int launch) {
        for (int op = firstAfter(launch + 1) - 1; op >= firstAfter(launch); op--) {
            if (call[op] == launch) {
                return op;
            }
        }
        return -1;
    }

    /** OpenCL's event for a pageable copy also spans the time in which the driver stages it, or another queue's. */
    public boolean isDoubtful(int op) {
        return type(op).pageable() && gpu(op).api().timesStaging && !gpu(op).isHost();
    }

    /** Pages of unified memory move when they are touched, and belong to no stream. */
    public boolean isPaging(int op) {
        return call[op] < 0 && type(op).kind == Kind.MIGRATION && stream(op).stream == Row.NULL;
    }

    void arrange(Calls calls, int[] callNumbers) {
        byStart = Order.by(start, count);
        int[] after = new int[count];
        int[] nextInStream = new int[streams.size()];
        Arrays.fill(nextInStream, Integer.MAX_VALUE);
        offsets = new int[calls.count + 2];
        for (int place = count - 1, latestCall = calls.count - 1; place >= 0; place--) {
            int op = byStart[place];
            while (latestCall >= 0 && calls.start[latestCall] > start[op]) {
                latestCall--;
            }
            call[op] = call[op] < 0 ? -1 : callNumbers[call[op]];
            after[op] = call[op] >= 0 ? call[op] : Math.min(latestCall, nextInStream[stream[op]]);
            nextInStream[stream[op]] = after[op];
            offsets[after[op] + 1]++;
        }
        Arrays.parallelPrefix(offsets, Integer::sum);
        int[] order = new int[count];
        for (int place = count - 1; place >= 0; place--) {
            int op = byStart[place];
            byStart[place] = --offsets[after[op] + 1];
            order[byStart[place]] = op;
        }
        start = Order.apply(order, start);
        end = Order.apply(order, end);
        bytes = Order.apply(order, bytes);
        type = Order.apply(order, type);
        stream = Order.apply(order, stream);
        site = Order.apply(order, site);
        stack = Order.apply(order, stack);
        call = Order.apply(order, call);
    }
}
