import dev.warpline.importers.Imports;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Progress;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Callable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Writes a Kineto trace, imports it, checks the totals, and times Jackson on the same file. Run by bench/import. */
final class ImportBench {
    private static final int LAYERS = 200;
    private static final int LAYER_NS = 100_000;
    private static final int STEPS_A_SECTION = 2000;

    private final Writer out;
    private final Random random = new Random(1);
    private long written;
    private long kernels;
    private long kernelNs;

    private ImportBench(Writer out) {
        this.out = out;
    }

    public static void main(String[] arguments) throws Exception {
        Path file = Path.of(arguments[0]);
        ImportBench made;
        try (Writer out = Files.newBufferedWriter(file)) {
            made = new ImportBench(out);
            made.trace(Long.parseLong(arguments[1]) * 1_000_000);
        }
        double megabytes = announce(file, made.kernels);
        if (arguments[arguments.length - 1].equals("--write-only")) {
            return;
        }
        TraceFolder trace = timed("Warpline, whole import", megabytes, () -> Imports.open(file, Progress.NONE));
        timed("Jackson, tokens only", megabytes, () -> tokens(file));
        try (Database database = Database.open(trace)) {
            String linked = " FROM gpu_ops WHERE call_id IS NOT NULL AND stack_id IS NOT NULL";
            if (database.number("SELECT count(*)" + linked) != made.kernels
                    || database.number("SELECT sum(end_ns - start_ns)" + linked) != made.kernelNs
                    || database.number("SELECT count(*) FROM losses") != 0) {
                throw new IllegalStateException("The imported totals are wrong");
            }
        }
        System.out.println("Every kernel has its time, its call and its stack.");
    }

    /** Gives the file's size in megabytes. */
    static double announce(Path file, long kernels) throws IOException {
        double megabytes = Files.size(file) / 1e6;
        System.out.printf(
                "%.0f MB, %d kernels, heap limit %d MiB%n",
                megabytes, kernels, Runtime.getRuntime().maxMemory() >> 20);
        return megabytes;
    }

    static <T> T timed(String what, double megabytes, Callable<T> work) throws Exception {
        Duration cpuBefore = cpu();
        long start = System.nanoTime();
        T result = work.call();
        double wall = (System.nanoTime() - start) / 1e9;
        double cpu = cpu().minus(cpuBefore).toMillis() / 1e3;
        System.out.printf(
                "%-24s wall %5.1f s, %4.0f MB/s   CPU %5.1f s, %4.0f MB/s%n",
                what, wall, megabytes / wall, cpu, megabytes / cpu);
        return result;
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static long tokens(Path file) {
        long count = 0;
        try (JsonParser parser = new JsonFactory().createParser(ObjectReadContext.empty(), file)) {
            while (parser.nextToken() != null) {
                count++;
            }
        }
        return count;
    }

    /** As in a real file, operators, Python functions and GPU activity each come in a section of their own. */
    private void trace(long bytes) throws IOException {
        out.write("{\n  \"schemaVersion\": 1,\n  \"distributedInfo\": {\"rank\": 0},\n  \"traceEvents\": [");
        long count = LAYERS;
        for (long first = 0; written < bytes; first += count) {
            if (first > 0) {
                count = Math.clamp((bytes - written) * first / written + 1, 1, LAYERS * STEPS_A_SECTION);
            }
            for (long layer = first; layer < first + count; layer++) {
                operators(layer);
            }
            for (long layer = first; layer < first + count; layer++) {
                python(layer);
            }
            for (long layer = first; layer < first + count; layer++) {
                launch(layer);
            }
        }
        out.write("\n  {\"name\": \"process_name\", \"ph\": \"M\", \"pid\": 4120, \"args\": {\"name\": \"python\"}}\n  ],\n");
        out.write("  \"baseTimeNanoseconds\": 1751410836000000000\n}\n");
    }

    private void operators(long layer) throws IOException {
        String args = "\"External id\": " + layer + ", \"Record function id\": 0, \"Input type\": [\"float\", \"float\"],"
                + " \"Input Dims\": [[64, " + (128 + layer % LAYERS) + "], [512, 512]], \"Ev Idx\": " + layer;
        span("cpu_op", "aten::linear", 4120, at(layer, 20), 50_000, args);
        span("cpu_op", "aten::addmm", 4120, at(layer, 25), 40_000, args);
    }

    private void python(long layer) throws IOException {
        String args = "\"Python parent id\": " + layer + ", \"Python id\": " + (layer + 1) + ", \"Ev Idx\": " + layer;
        long kind = layer % LAYERS;
        span("python_function", "model.py(" + (10 + kind) + "): forward", 4120, at(layer, 0), 90_000, args);
        span("python_function", "nn.Module: Linear_" + kind, 4120, at(layer, 5), 80_000, args);
        span("python_function", "torch/nn/modules/linear.py(124): forward", 4120, at(layer, 10), 70_000, args);
        String builtIn = "<built-in method size of Tensor object at 0x7f" + Integer.toHexString(random.nextInt(1 << 16));
        span("python_function", builtIn + ">", 4120, at(layer, 15), 900, args);
    }

    private void launch(long layer) throws IOException {
        long start = at(layer, 30);
        long duration = 1000 + random.nextInt(50_000);
        String ids = "\"External id\": " + layer + ", \"correlation\": " + (layer + 1);
        String name = "void at::native::vectorized_elementwise_kernel<" + layer % LAYERS
                + ", at::native::CUDAFunctor_add<float>, std::array<char*, 3ul> >(int, std::array<char*, 3ul>)";
        span("kernel", name, 0, start + 9000, duration, ids
                + ", \"queued\": 0, \"device\": 0, \"context\": 1,\n      \"stream\": 7, \"registers per thread\": 32,"
                + " \"shared memory\": 0,\n      \"blocks per SM\": 15.238095, \"warps per SM\": 60.952381,"
                + " \"grid\": [1280, 1, 1], \"block\": [128, 1, 1],\n      \"est. achieved occupancy %\": 100");
        flow("f", layer, 0, start + 9000);
        span("cuda_runtime", "cudaLaunchKernel", 4120, start, 5000, ids + ", \"cbid\": 211");
        flow("s", layer, 4120, start);
        kernels++;
        kernelNs += duration;
    }

    private long at(long layer, int microseconds) {
        return 1_419_247_332_000_000L + layer * LAYER_NS + microseconds * 1000L + random.nextInt(1000);
    }

    private void span(String category, String name, int pid, long start, long duration, String args) throws IOException {
        event("\"ph\": \"X\", \"cat\": \"" + category + "\", \"name\": \"" + name + "\", " + lane(pid) + ",\n    \"ts\": "
                + micros(start) + ", \"dur\": " + micros(duration) + ",\n    \"args\": {\n      " + args + "\n    }");
    }

    private void flow(String phase, long layer, int pid, long time) throws IOException {
        event("\"ph\": \"" + phase + "\", \"id\": " + (layer + 1) + ", " + lane(pid) + ", \"ts\": " + micros(time)
                + ",\n    \"cat\": \"ac2g\", \"name\": \"ac2g\"");
    }

    private void event(String members) throws IOException {
        String text = "\n  {\n    " + members + "\n  },";
        out.write(text);
        written += text.length();
    }

    private static String lane(int pid) {
        return "\"pid\": " + pid + ", \"tid\": " + (pid == 0 ? 7 : pid);
    }

    private static String micros(long ns) {
        return ns / 1000 + "." + Long.toString(1000 + ns % 1000).substring(1);
    }
}
