package dev.warpline.record;

import static dev.warpline.record.settings.Kind.COUNT;
import static dev.warpline.record.settings.Kind.LIST;
import static dev.warpline.record.settings.Kind.ON_OFF;
import static dev.warpline.record.settings.Kind.PATH;
import static dev.warpline.record.settings.Kind.PERCENT;
import static dev.warpline.record.settings.Kind.SIZE;
import static dev.warpline.record.settings.Kind.TIME;

import dev.warpline.record.settings.Assignment;
import dev.warpline.record.settings.Flag;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to record. A new one holds the defaults. A field with a {@link Flag} is all that a new setting takes. */
public final class RecordOptions {
    public static final String MINE_HELP = "Count this package, module or folder as your own code. May be repeated.";

    public static final String SLOW_STEP = "slow-step";
    public static final String STALL = "stall";

    @Flag(name = "output", letter = "-o", kind = PATH, help = "The trace to make (default NAME-1.warpline).")
    public @Nullable Path output;

    @Flag(name = "force", letter = "-f", help = "Replace the trace if it exists.")
    public boolean overwrite;

    @Flag(name = "quiet", letter = "-q", help = "Print no summary. Losses and failures are still told.")
    public boolean quiet;

    @Flag(name = "launch-blocking", help = "Make each CUDA or OpenCL kernel launch wait for its kernel.")
    public boolean launchBlocking;

    @Flag(
            name = "profile-from-start",
            kind = ON_OFF,
            help = "off: record only between cudaProfilerStart and cudaProfilerStop, or warpline.start and stop.")
    public boolean profileFromStart = true;

    @Flag(name = "delay", kind = TIME, help = "Start recording after this long, such as 2s or 500ms.")
    public long delayNs;

    /** 0 for no end. */
    @Flag(name = "duration", kind = TIME, help = "Stop recording after this long. The program runs on.")
    public long durationNs;

    /** 0 keeps all. */
    @Flag(name = "keep-last", kind = TIME, help = "Keep only the end of the run, such as 60s, to bound the disk.")
    public long keepLastNs;

    /** 0 traces all of it. */
    @Flag(name = "duty", kind = PERCENT, help = "Trace the GPU for only this share of the time, and estimate the rest.")
    public double dutyPercent;

    @Flag(name = "standby", help = "Record nothing until `warpline attach` asks for a window.")
    public boolean standby;

    /** With commas between. */
    @Flag(
            name = "trigger",
            kind = LIST,
            choices = {SLOW_STEP, STALL},
            help =
                    "slow-step: trace the GPU only when steps slow down. stall: report a hang while it lasts. May be repeated.")
    public String triggers = "";

    @Flag(
            name = "stall-after",
            kind = TIME,
            min = "1s",
            help = "How long --trigger stall waits for progress (default 60s).")
    public long stallAfterNs = 60_000_000_000L;

    /** 0 for none. */
    @Flag(name = "sample-rate", kind = COUNT, min = "1", max = "2000", help = "CPU samples a second (default 100).")
    public int sampleRate = 100;

    @Flag(name = "samples", help = "Do not sample the CPU.")
    public boolean samples = true;

    @Flag(name = "device-samples", help = "Do not sample the power, clocks and temperature of NVIDIA devices.")
    public boolean deviceSamples = true;

    @Flag(name = "stacks", help = "Take no stacks on GPU calls.")
    public boolean stacks = true;

    /** With commas between. The trace keeps it as a setting, for its readers. */
    @Flag(name = "mine", kind = LIST, help = MINE_HELP)
    public String mine = "";

    @Flag(name = "native-stacks", help = "Add C and C++ frames to the script frames of GPU calls.")
    public boolean nativeStacks;

    @Flag(name = "layers", help = "Time each layer of PyTorch and Torch7, and each node of Theano and PyTensor.")
    public boolean layers;

    @Flag(name = "tensors", help = "Do not follow the blocks of PyTorch's allocator.")
    public boolean tensors = true;

    @Flag(name = "memory", help = "Also follow each block of CuPy's pool, and PyTorch's tensors on the CPU.")
    public boolean memory;

    @Flag(name = "operators", help = "Do not learn the operator, shapes and layer of each of PyTorch's launches.")
    public boolean operators = true;

    @Flag(name = "exact-shapes", help = "Read the shapes of every PyTorch operator, which slows launch-bound work.")
    public boolean exactShapes;

    @Flag(name = "all-calls", help = "Record every CUDA call, not only those that launch, wait or allocate.")
    public boolean allCalls;

    @Flag(name = "cupti", kind = PATH, help = "The libcupti.so to use.")
    public @Nullable Path cupti;

    @Flag(
            name = "capture-dir",
            kind = PATH,
            help = "A local folder for records on their way to the trace (default $TMPDIR or /tmp).")
    public @Nullable Path captureFolder;

    @Flag(
            name = "capture-limit",
            kind = SIZE,
            min = "1M",
            max = "1G",
            help = "The most that one process may hold there, from 1M to 1G (the default).")
    public long captureLimitBytes = 1L << 30;

    @Flag(name = "metrics-file", kind = PATH, help = "Keep Prometheus's metrics of the running program in this file.")
    public @Nullable Path metricsFile;

    /** What to name a trace after, in place of its program. */
    public @Nullable String name;

    public boolean serialKernels;
    public boolean unifiedMemory = true;
    public boolean children = true;
    /** Whether the OpenCL layer goes in though nothing records yet, since it can't go in later. */
    boolean staysInOpenCl;

    /** For the program, on top of the user's own. */
    public final Map<String, String> variables = new LinkedHashMap<>();

    /** The names of variables that the trace keeps, besides those that are known to affect speed. */
    public List<String> keptVariables = List.of();

    /** Each setting and where it came from, for the trace to keep. */
    public List<Assignment> settings = List.of();

    boolean isPartial() {
        return !profileFromStart || delayNs > 0 || durationNs > 0 || tracesInWindows();
    }

    public boolean hasTrigger(String name) {
        return List.of(triggers.split(",")).contains(name);
    }

    public boolean tracesInWindows() {
        return dutyPercent > 0 || standby || hasTrigger(SLOW_STEP);
    }

    public boolean watchesSteps() {
        return tracesInWindows() || hasTrigger(STALL);
    }

    /** A duty cycle and the triggers need samples at all times. */
    boolean restsBetweenWindows() {
        return standby && dutyPercent == 0 && triggers.isEmpty();
    }
}
