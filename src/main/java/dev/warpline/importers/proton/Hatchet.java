package dev.warpline.importers.proton;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Limits;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.chrome.PythonStacks;
import dev.warpline.importers.chrome.Texts;
import dev.warpline.importers.json.JsonFields;
import dev.warpline.importers.json.JsonWalk;
import dev.warpline.symbols.Demangler;
import dev.warpline.system.Problem;
import dev.warpline.trace.Device;
import dev.warpline.trace.Frame;
import dev.warpline.trace.KernelTotal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code .hatchet} file of Proton, Triton's profiler: a tree of scopes or Python frames, with each kernel's count
 * and total time at its leaves, and then the devices. It has no timeline, and none is made up.
 */
public final class Hatchet {
    private static final Pattern START = Pattern.compile("\\[\\s*+\\{\\s*+\"(?:children|frame|metrics)\"\\s*+:");
    private static final Pattern FRAME = Pattern.compile("\"frame\"\\s*+:\\s*+\\{");

    /** {@code file:line@function}, and in older files {@code file:function@line}. */
    private static final Pattern PYTHON = Pattern.compile("(.+):(?:(\\d{1,9})@([^:@]+)|([^:@]+)@(\\d{1,9}))");

    private static final int MAX_FRAME_LENGTH = 4096;
    private static final long MAX_TOTAL_NS = TimeUnit.DAYS.toNanos(365);

    private final Source source;
    private final TraceBuilder trace;
    private final JsonWalk walk;
    private final Texts texts;
    private final long process;

    /** A node's name follows its children, so kernels wait for the end of the tree. */
    private final List<Kernel> kernels = new ArrayList<>();

    private long nodes;

    private static final class Node {
        final @Nullable Node parent;
        long name = NULL;
        long stackId = NULL;
        boolean hasMetrics;
        boolean hasChildren;

        Node(@Nullable Node parent) {
            this.parent = parent;
        }
    }

    private record Kernel(Node node, long device, long count, long totalNs) {}

    private Hatchet(Source source, TraceBuilder trace, JsonWalk walk, Texts texts) {
        this.source = source;
        this.trace = trace;
        this.walk = walk;
        this.texts = texts;
        process = trace.newProcess(NULL).process;
    }

    public static boolean recognises(Source source) throws IOException {
        return START.matcher(source.textHead()).find()
                && FRAME.matcher(source.textHead()).find();
    }

    public static void read(Source source, TraceBuilder trace) throws IOException {
        try (JsonWalk walk = new JsonWalk(source, trace);
                Texts texts = new Texts(source.scratch(), Texts.MEMORY_BYTES)) {
            new Hatchet(source, trace, walk, texts).all();
        }
    }

    private void all() throws IOException {
        walk.documents(() -> walk.elements(() -> node(null)));
        if (kernels.isEmpty()) {
            walk.refuseIfBroken();
            throw new Problem(
                    source.name() + " is a Hatchet tree, but holds no kernel's time.",
                    "Check that kernels ran under Proton, with its default backend. Its cycles are not read.");
        }
        kernels.forEach(this::add);
        trace.notice(
                "no_timeline",
                "Proton keeps totals and no timeline, so wall time, idle time and order are unknown. `report tree`"
                        + " shows its scopes, and `warpline PROGRAM` records a timeline.");
    }

    private void node(@Nullable Node parent) throws IOException {
        if (++nodes > Limits.TREE_NODES) {
            throw new Problem(
                    source.name() + " has more than " + Limits.TREE_NODES + " nodes, which is the limit.",
                    "Profile fewer scopes, or give the repeats of a scope one name.");
        }
        Node node = new Node(parent);
        walk.members(key -> {
            switch (key) {
                case "children" -> {
                    node.hasChildren = true;
                    walk.elements(() -> node(node));
                }
                case "frame" -> {
                    String name = JsonFields.of(walk.json).get("name");
                    node.name = name == null ? NULL : texts.idOf(name);
                }
                case "metrics" -> metrics(node, JsonFields.of(walk.json));
                case "CUDA", "HIP", "XPU" -> walk.members(id -> describe(key, id, JsonFields.of(walk.json)));
                default -> walk.json.skip();
            }
        });
        if (parent != null && !(node.hasMetrics && node.hasChildren)) {
            trace.lose(Damage.BAD_RECORD, walk.json.place());
        }
    }

    /** Early versions capitalise the names. */
    private void metrics(Node node, Map<String, String> metrics) throws IOException {
        node.hasMetrics = true;
        long count = Decimals.whole(metrics.getOrDefault("count", metrics.get("Count")));
        long ns = Decimals.whole(metrics.getOrDefault("time (ns)", metrics.get("Time (ns)")));
        long device = Decimals.whole(metrics.getOrDefault("device_id", metrics.get("DeviceId")));
        if (count > 0 && count <= Integer.MAX_VALUE && ns >= 0 && ns <= MAX_TOTAL_NS) {
            kernels.add(new Kernel(node, device, count, ns));
        } else if (ns > 0 || (count > 0 && device != NULL)) {
            trace.lose(Damage.BAD_RECORD, walk.json.place());
        }
    }

    private void describe(String api, String id, Map<String, String> properties) {
        if (Decimals.whole(id) == NULL) {
            return;
        }
        Device device = trace.device(process, Decimals.whole(id));
        device.api = api.toLowerCase(Locale.ROOT);
        long capability = Decimals.whole(properties.get("arch"));
        if (api.equals("CUDA") && capability > 0) {
            device.computeMajor = capability / 10;
            device.computeMinor = capability % 10;
        } else {
            device.name = properties.get("arch");
        }
        device.multiprocessors = Decimals.whole(properties.get("num_sms"));
        device.clockKhz = Decimals.whole(properties.get("clock_rate"));
        device.memoryClockKhz = Decimals.whole(properties.get("memory_clock_rate"));
        device.memoryBusBits = Decimals.whole(properties.get("bus_width"));
    }

    private void add(Kernel kernel) {
        if (kernel.node.name == NULL) {
            trace.lose(Damage.NO_NAME, "");
        }
        KernelTotal total = new KernelTotal();
        total.process = process;
        total.device = kernel.device == NULL ? NULL : trace.device(process, kernel.device).device;
        total.name = kernel.node.name == NULL ? "[unnamed]" : Demangler.demangle(texts.get(kernel.node.name));
        total.stackId = stackOf(kernel.node.parent);
        total.count = kernel.count;
        total.totalNs = kernel.totalNs;
        trace.add(total);
    }

    /** The root is no frame. */
    private long stackOf(@Nullable Node innermost) {
        if (innermost == null || innermost.parent == null) {
            return NULL;
        }
        if (innermost.stackId == NULL) {
            innermost.stackId = trace.newStackId();
            int depth = 0;
            for (Node node = innermost; node.parent != null; node = node.parent) {
                Frame frame = frame(node.name == NULL ? "[unnamed]" : texts.get(node.name));
                frame.stackId = innermost.stackId;
                frame.depth = depth++;
                trace.add(frame);
            }
        }
        return innermost.stackId;
    }

    private static Frame frame(String name) {
        Frame frame = new Frame();
        frame.function = name;
        Matcher place = PYTHON.matcher(name);
        if (name.length() <= MAX_FRAME_LENGTH && place.matches()) {
            boolean lineFirst = place.group(2) != null;
            frame.language = "python";
            frame.file = place.group(1);
            frame.line = Long.parseLong(place.group(lineFirst ? 2 : 5));
            frame.function = place.group(lineFirst ? 3 : 4);
            frame.library = PythonStacks.isInstalled(frame.file);
        }
        return frame;
    }
}
