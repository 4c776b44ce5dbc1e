import com.google.protobuf.CodedInputStream;
import dev.warpline.importers.Imports;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Progress;
import dev.warpline.system.Protobuf;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IORunnable;

/** Writes an XPlane as JAX does on CUDA, imports it, checks the totals, and times a bare walk. Run by bench/import. */
final class XPlaneBench {
    /** Of a kernel, its launch, and the range around that. */
    private static final int KERNEL_BYTES = 150;

    private static final int NAMES = 200;
    private static final long PERIOD_PS = 100_000_000;
    private static final int LENGTH_BYTES = 5;
    private static final List<String> STATS = List.of(
            "correlation_id",
            "scope_range_id",
            "context_id",
            "theoretical_occupancy_pct",
            "occupancy_min_grid_size",
            "occupancy_suggested_block_size",
            "kernel_details",
            "hlo_op",
            "hlo_module",
            "device_id",
            "regs:32 static_shared:0 dynamic_shared:0 grid:1280,1,1 block:128,1,1 occ_pct:100",
            "jit_update");

    private final FileChannel file;
    private final OutputStream out;
    private final long kernels;
    private long kernelNs;

    private XPlaneBench(FileChannel file, long kernels) {
        this.file = file;
        this.kernels = kernels;
        out = new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16);
    }

    public static void main(String[] arguments) throws Exception {
        Path path = Path.of(arguments[0]);
        XPlaneBench made;
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            made = new XPlaneBench(file, Long.parseLong(arguments[1]) * 1_000_000 / KERNEL_BYTES);
            made.plane("/device:GPU:0", "Stream #14(Compute)", made::kernels);
            made.plane("/host:CPU", "python", made::launches);
        }
        double megabytes = ImportBench.announce(path, made.kernels);
        TraceFolder trace =
                ImportBench.timed("Warpline, whole import", megabytes, () -> Imports.open(path, Progress.NONE));
        ImportBench.timed("protobuf, fields only", megabytes, () -> {
            try (InputStream in = Files.newInputStream(path)) {
                return fields(CodedInputStream.newInstance(in, 1 << 16), 0);
            }
        });
        try (Database database = Database.open(trace)) {
            String linked = " FROM gpu_ops WHERE call_id IS NOT NULL AND grid_x = 1280";
            if (database.number("SELECT count(*)" + linked) != made.kernels
                    || database.number("SELECT sum(end_ns - start_ns)" + linked) != made.kernelNs
                    || database.number("SELECT count(*) FROM losses") != 0) {
                throw new IllegalStateException("The imported totals are wrong");
            }
        }
        System.out.println("Every kernel has its time, its call and its shape.");
    }

    /** Goes down through planes, lines and events to their stats. */
    private static long fields(CodedInputStream in, int depth) throws IOException {
        int[] inner = {1, 3, 4, 4, 0};
        long count = 0;
        for (int tag = in.readTag(); tag != 0; tag = in.readTag(), count++) {
            if (tag == (inner[depth] << 3 | 2)) {
                int outer = in.pushLimit(in.readRawVarint32());
                count += fields(in, depth + 1);
                in.popLimit(outer);
            } else {
                in.skipField(tag);
            }
        }
        return count;
    }

    private void plane(String name, String line, IORunnable events) throws IOException {
        nest(1, () -> {
            out.write(new Protobuf().text(2, name).toArray());
            nest(3, () -> {
                out.write(new Protobuf().number(1, 14).text(2, line).toArray());
                events.run();
            });
            names(4, IntStream.rangeClosed(0, NAMES).mapToObj(i -> "loop_fusion_" + i).toList());
            names(5, STATS);
        });
    }

    private void kernels() throws IOException {
        for (long i = 0; i < kernels; i++) {
            long durationNs = 1000 + i * 7919 % 50_000;
            kernelNs += durationNs;
            write(event(i, 20_000, durationNs)
                    .message(4, stat(1).number(3, i + 1))
                    .message(4, stat(2).number(4, (1L << 48) + i))
                    .message(4, stat(3).text(5, "$$1"))
                    .message(4, stat(4).fixed64(2, Double.doubleToLongBits(100)))
                    .message(4, stat(5).number(4, 264))
                    .message(4, stat(6).number(4, 1024))
                    .message(4, stat(7).number(7, 11))
                    .message(4, stat(8).number(7, 12))
                    .message(4, stat(9).number(7, 12)));
        }
    }

    private void launches() throws IOException {
        for (long i = 0; i < kernels; i++) {
            write(event(i, 0, 15_000));
            write(event(i, 5000, 6000)
                    .message(4, stat(10).number(3, 0))
                    .message(4, stat(1).number(3, i + 1))
                    .message(4, stat(3).text(5, "$$1")));
        }
    }

    private static Protobuf event(long index, long offsetNs, long durationNs) {
        return new Protobuf()
                .number(1, 1 + index % NAMES)
                .number(2, index * PERIOD_PS + offsetNs * 1000)
                .number(3, durationNs * 1000);
    }

    private static Protobuf stat(int name) {
        return new Protobuf().number(1, name);
    }

    private void write(Protobuf event) throws IOException {
        out.write(new Protobuf().message(4, event).toArray());
    }

    private void names(int field, List<String> names) throws IOException {
        for (int id = 1; id <= names.size(); id++) {
            Protobuf name = new Protobuf().number(1, id).text(2, names.get(id - 1));
            out.write(new Protobuf().message(field, new Protobuf().number(1, id).message(2, name)).toArray());
        }
    }

    /** A message too large for memory: its length is filled in afterwards. */
    private void nest(int field, IORunnable content) throws IOException {
        out.write(field << 3 | 2);
        byte[] length = new byte[LENGTH_BYTES];
        out.write(length);
        out.flush();
        long start = file.position();
        content.run();
        out.flush();
        for (int i = 0; i < LENGTH_BYTES; i++) {
            length[i] = (byte) (((file.position() - start) >> 7 * i & 0x7f) | (i < LENGTH_BYTES - 1 ? 0x80 : 0));
        }
        file.write(ByteBuffer.wrap(length), start - LENGTH_BYTES);
    }
}
