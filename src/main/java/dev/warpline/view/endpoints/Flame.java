package dev.warpline.view.endpoints;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.Span;
import dev.warpline.analysis.memory.Moment;
import dev.warpline.analysis.stacks.CallTree;
import dev.warpline.analysis.stacks.Profile;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.analysis.stacks.Stacks.Frame;
import dev.warpline.store.Database;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Row;
import dev.warpline.view.index.EventTracks;
import dev.warpline.view.index.Name;
import dev.warpline.view.index.Track;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call tree, outermost first.
 *
 * @param key the same wherever this line, function or kernel is in the tree
 * @param name a kernel's full name, or a frame's function
 * @param values one for each trace that is compared
 * @param frames of the root alone: the sums by key, with the branches that are too light to be among the children
 */
public record Flame(
        String key,
        String label,
        String name,
        String style,
        @Nullable String file,
        long line,
        long[] values,
        List<Flame> children,
        List<FrameTotals.Total> frames) {
    /** Lighter branches than this share of the whole stay part of their parent. */
    static final double LIGHTEST = 0.00005;

    /** JSON nests twice as deep as the tree, and its writer stops at 500. */
    private static final int MAX_DEPTH = 200;

    /** Library frames that stand between every two of a model's or an import's, and only pass the call on. */
    private static final Set<String> PLUMBING = Set.of(
            "Module._wrapped_call_impl",
            "Module._call_impl",
            "Module._call_impl.<locals>.inner",
            "_call_with_frames_removed",
            "_find_and_load",
            "_find_and_load_unlocked",
            "_load_unlocked",
            "_handle_fromlist",
            "_LoaderBasics.exec_module");

    /** A number stays with the list that it is in. */
    private static final Pattern LAYER_PARTS = Pattern.compile("\\.(?!\\d)");

    /** The steps that a comparison counts, in the longest runs that no outlier breaks. */
    private static final String COUNTED_STEPS = """
            SELECT min(start_ns) AS start_ns, max(end_ns) AS end_ns, count(*) AS count
            FROM (SELECT *, count(*) FILTER (start_ns IS DISTINCT FROM before_ns) OVER (ORDER BY step) AS run
                  FROM (SELECT *, lag(end_ns) OVER (ORDER BY step) AS before_ns FROM step_times WHERE stretch IS NOT NULL))
            GROUP BY run ORDER BY count DESC, run LIMIT 8""";

    private record Steps(long startNs, long endNs, long count) {}

    /** What a frame's width stands for. */
    public enum Measure {
        GPU,
        CPU,
        WAIT
    }

    /** Which frames a graph has. */
    public enum Frames {
        OWN,
        ALL,
        /** Also libraries' own threads, which sleep until they are needed and so have most of all waiting. */
        IDLE
    }

    public static Flame of(List<ViewedTrace> traces, Request request) {
        Measure measure = request.choice("measure", Measure.class);
        boolean perStep = request.text("per").equals("step");
        long[] steps = new long[traces.size()];
        CallTree<Site> root = new CallTree<>(
                Site.named(perStep ? "A mean step" : request.has("from") ? "This span" : "The whole run", "root"),
                traces.size(),
                site -> site.key(traces.size() > 1));
        // Where only one side knows its operators, all of its work would look new.
        boolean withOperators =
                traces.stream().allMatch(trace -> trace.database().number("SELECT count(*) FROM operators") > 0);
        for (int side = 0; side < traces.size(); side++) {
            ViewedTrace trace = traces.get(side);
            Map<String, Site> operations = new HashMap<>();
            // What tells kernels of one short name apart depends on the trace, so a comparison goes by short names.
            for (Name name : trace.index.names) {
                if (traces.size() == 1 && name.kind() == Track.Kind.OPS) {
                    operations.put(name.text(), new Site(name.label(), name.text(), name.style(), null, 0));
                }
            }
            Builder builder = new Builder(
                    root, side, request.choice("frames", Frames.class), withOperators, operations, new HashMap<>());
            steps[side] = trace.analyse(request.filter(), scope -> builder.add(scope, measure, perStep));
        }
        IntToLongFunction divisors = side -> Math.max(1, steps[side]);
        return finish(root, root.totals, divisors, FrameTotals.of(root, divisors));
    }

    /** What holds memory at a moment: each category, then the user's lines, then the layers. */
    static Flame ofMemory(Database database, Moment moment) {
        String held = "FROM memory_blocks LEFT JOIN stack_layers USING (stack_id) WHERE " + moment.held();
        CallTree<Site> root = new CallTree<>(Site.named("All", "root"), 1, site -> site);
        Builder builder = new Builder(
                root,
                0,
                Frames.OWN,
                false,
                Map.of(),
                Stacks.where(database, "stack_id IN (SELECT stack_id " + held + ")"));
        database.forEach("SELECT stack_id, category, layer, sum(bytes)::BIGINT " + held + " GROUP BY ALL", row -> {
            List<Site> path = builder.path(row.number(1));
            if (row.text(2) != null) {
                path.addFirst(Site.named(row.textOrEmpty(2), "memory:" + row.text(2)));
            }
            if (row.text(3) != null) {
                LAYER_PARTS
                        .splitAsStream(row.textOrEmpty(3))
                        .forEach(part -> path.add(Site.named(part, "range:layer")));
            }
            builder.charge(path, row.number(4));
        });
        return finish(root, root.totals, _ -> 1, List.of());
    }

    private static Flame finish(
            CallTree<Site> node, long[] whole, IntToLongFunction divisors, List<FrameTotals.Total> frames) {
        Site site = node.key;
        Function<long[], LongStream> divided = totals ->
                IntStream.range(0, totals.length).mapToLong(side -> totals[side] / divisors.applyAsLong(side));
        List<Flame> children = node.children(totals -> divided.apply(totals).sum()).stream()
                .filter(child ->
                        IntStream.range(0, whole.length).anyMatch(side -> child.totals[side] > LIGHTEST * whole[side]))
                .map(child -> finish(child, whole, divisors, List.of()))
                .toList();
        long[] values = divided.apply(node.totals).toArray();
        return new Flame(
                site.key(whole.length > 1),
                site.label,
                site.name,
                site.style,
                site.file,
                site.line,
                values,
                children,
                frames);
    }

    record Site(
            String label,
            String name,
            String style,
            @Nullable String file,
            long line) {
        static Site named(String label, String style) {
            return new Site(label, label, style, null, 0);
        }

        /** @param compared since between two versions of a program a line may have moved, and its folder too */
        String key(boolean compared) {
            if (compared) {
                return style + " " + label;
            }
            return line > 0 ? file + ":" + line : style + " " + name + (file == null ? "" : " " + file);
        }

        static Site of(Frame frame) {
            String style = frame.script() ? "library" : "native";
            return frame.library()
                    ? new Site(frame.function(), frame.function(), style, frame.file(), 0)
                    : new Site(frame.label(), frame.function(), "frame", frame.file(), frame.line());
        }
    }

    private record Builder(
            CallTree<Site> root,
            int side,
            Frames shown,
            boolean withOperators,
            Map<String, Site> operations,
            Map<Long, List<Frame>> stacks) {
        /** Gives how many steps it added, if it went by steps. */
        long add(Scope scope, Measure measure, boolean perStep) {
            stacks.putAll(Stacks.where(scope.database(), "true"));
            List<Steps> stretches = perStep ? scope.database().records(COUNTED_STEPS, Steps.class) : List.of();
            stretches.forEach(
                    one -> add(scope.during(new Span(one.startNs, one.endNs)).database(), measure));
            if (!perStep) {
                add(scope.database(), measure);
            }
            return stretches.stream().mapToLong(Steps::count).sum();
        }

        private void add(Database database, Measure measure) {
            switch (measure) {
                case GPU -> {
                    OperatorTimes operators = new OperatorTimes(database);
                    Profile.forEachWork(database, (work, ranges) -> addWork(work, ranges, operators));
                }
                case CPU -> Profile.costs(database).forEach(costs -> charge(path(costs.stackId()), costs.cpuNs()));
                case WAIT -> Profile.costs(database).forEach(this::addWaits);
            }
        }

        private void addWaits(Profile.Costs costs) {
            List<Site> path = path(costs.stackId());
            charge(path, Site.named("Waiting for the GPU", "state:gpu"), costs.gpuWaitNs());
            charge(path, Site.named("Waiting for a core", "state:runnable"), costs.runnableNs());
            charge(path, Site.named("Other waiting", "state:sleep"), costs.sleepNs(shown == Frames.IDLE));
        }

        private void addWork(Profile.Work work, List<Profile.Enclosing> ranges, OperatorTimes operators) {
            List<Site> path = work.stackId() == Row.NULL ? new ArrayList<>() : path(work.stackId());
            if (work.backward() && !path.isEmpty()) {
                path.add(Site.named("backward", "backward"));
            }
            // Each step has a name of its own, and would keep its work apart from the others'.
            ranges.stream()
                    .filter(range -> !range.source().equals("step"))
                    .forEach(range -> path.add(Site.named(
                            Objects.requireNonNullElse(range.name(), "[unnamed]"), "range:" + range.source())));
            for (OperatorTimes.Part part : operators.of(work)) {
                List<Site> whole = new ArrayList<>(path);
                if (withOperators && part.operator() != null) {
                    whole.add(Site.named(part.operator(), "range:op"));
                }
                charge(whole, operation(work.name(), work.kind()), part.gpuNs());
            }
        }

        private Site operation(@Nullable String name, @Nullable String kind) {
            String style = Objects.requireNonNullElse(kind, GpuOp.KERNEL);
            return operations.computeIfAbsent(
                    Objects.requireNonNullElse(name, "[unnamed]"),
                    text -> new Site(EventTracks.operationLabel(text), text, style, null, 0));
        }

        private List<Site> path(long stack) {
            List<Frame> frames = stacks.getOrDefault(stack, List.of());
            boolean allFrames = shown != Frames.OWN;
            boolean isFolded = !allFrames && frames.stream().allMatch(Frame::library);
            List<Site> path = new ArrayList<>();
            if (frames.isEmpty() || isFolded) {
                path.add(Site.named(frames.isEmpty() ? "[no stack]" : "[libraries]", "native"));
            }
            (allFrames ? frames : Stacks.fold(frames))
                    .stream()
                            .filter(frame -> !frame.library() || !PLUMBING.contains(frame.function()))
                            .forEach(frame -> path.add(Site.of(frame)));
            if (isFolded && path.size() > 2) {
                path.subList(1, path.size() - 1).clear();
            }
            return path;
        }

        private void charge(List<Site> path, Site leaf, long weight) {
            charge(
                    Stream.concat(path.stream().limit(MAX_DEPTH - 1), Stream.of(leaf))
                            .toList(),
                    weight);
        }

        private void charge(List<Site> path, long weight) {
            if (weight > 0) {
                long[] amounts = new long[side + 1];
                amounts[side] = weight;
                root.add(path.subList(0, Math.min(path.size(), MAX_DEPTH)), amounts);
            }
        }
    }
}
