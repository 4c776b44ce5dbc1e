package dev.warpline.importers;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.commons.io.function.IOConsumer;

/** Sorts any number of records by their first three values, in bounded memory: sorted runs go to a file and merge. */
public final class SortedRecords implements AutoCloseable {
    public static final int RUN_VALUES = 1 << 21;

    private static final int BUFFER_BYTES = 1 << 15;

    private static final Comparator<long[]> ORDER = (a, b) -> a[0] != b[0]
            ? Long.compare(a[0], b[0])
            : a[1] != b[1] ? Long.compare(a[1], b[1]) : Long.compare(a[2], b[2]);

    private final SpillFile file;
    private final int runValues;
    private final List<long[]> pending = new ArrayList<>();
    private final List<Extent> runs = new ArrayList<>();
    private long spilledBytes;
    private int pendingValues;
    private long size;

    private record Extent(long offset, int records) {}

    public SortedRecords(Path scratch, int runValues) throws IOException {
        file = new SpillFile(scratch);
        this.runValues = runValues;
    }

    public void add(long[] record) throws IOException {
        pending.add(record);
        size++;
        pendingValues += record.length;
        if (pendingValues >= runValues) {
            spill();
        }
    }

    public long size() {
        return size;
    }

    /** {@link #play} for the last time. */
    public void drain(IOConsumer<long[]> handler) throws IOException {
        play(handler);
        pending.clear();
    }

    public void play(IOConsumer<long[]> handler) throws IOException {
        if (runs.isEmpty()) {
            pending.sort(ORDER);
            for (long[] record : pending) {
                handler.accept(record);
            }
            return;
        }
        if (!pending.isEmpty()) {
            spill();
        }
        PriorityQueue<Run> heads = new PriorityQueue<>((a, b) -> ORDER.compare(a.head, b.head));
        for (Extent extent : runs) {
            Run run = new Run(CodedInputStream.newInstance(file.from(extent.offset), BUFFER_BYTES), extent.records);
            if (run.advance()) {
                heads.add(run);
            }
        }
        for (Run run = heads.poll(); run != null; run = heads.poll()) {
            Run rival = heads.peek();
            boolean more;
            do {
                handler.accept(run.head);
                more = run.advance();
            } while (more && (rival == null || ORDER.compare(run.head, rival.head) <= 0));
            if (more) {
                heads.add(run);
            }
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** Each value is stored as its difference from the one above it, in as few bytes as hold that. */
    private void spill() throws IOException {
        pending.sort(ORDER);
        CodedOutputStream out = CodedOutputStream.newInstance(file.out);
        long[] above = {};
        for (long[] record : pending) {
            out.writeUInt32NoTag(record.length);
            for (int i = 0; i < record.length; i++) {
                out.writeSInt64NoTag(record[i] - (i < above.length ? above[i] : 0));
            }
            above = record;
        }
        out.flush();
        runs.add(new Extent(spilledBytes, pending.size()));
        spilledBytes += out.getTotalBytesWritten();
        pending.clear();
        pendingValues = 0;
    }

    private static final class Run {
        private final CodedInputStream in;
        private int remaining;
        private long[] head = {};

        Run(CodedInputStream in, int records) {
            this.in = in;
            remaining = records;
        }

        boolean advance() throws IOException {
            if (remaining == 0) {
                return false;
            }
            remaining--;
            long[] record = new long[in.readUInt32()];
            for (int i = 0; i < record.length; i++) {
                record[i] = in.readSInt64() + (i < head.length ? head[i] : 0);
            }
            head = record;
            return true;
        }
    }
}
