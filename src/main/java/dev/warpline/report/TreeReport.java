package dev.warpline.report;

import static dev.warpline.report.output.Column.data;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.stacks.CallTree;
import dev.warpline.analysis.stacks.Profile;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.analysis.stacks.Stacks.Frame;
import dev.warpline.report.output.Unit;
import dev.warpline.symbols.ShortNames;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The program's functions as a call tree. */
record TreeReport(boolean bottomUp, long lightestNs, Consumer<Record> rows) {
    /** A table leaves out branches lighter than this share of the whole. */
    private static final double LIGHTEST_BRANCH = 0.002;

    // The tree's columns: the times, and then a count.
    private static final int GPU = 0;
    private static final int CPU = 1;
    private static final int RUNNABLE = 2;
    private static final int GPU_WAIT = 3;
    private static final int OTHER_WAIT = 4;
    private static final int LAUNCHES = 5;

    private static final Function NO_STACK = new Function("[no stack]", null);

    static final Report REPORT = Report.of(
                    "tree",
                    "Who calls what, from the top or with --bottom-up?",
                    90,
                    Stream.concat(Stream.of(data("depth", Unit.COUNT)), SqlReport.named("functions").columns().stream())
                            .toList(),
                    TreeReport::produce)
            .with(Report.Trait.READS_TOTALS);

    private record Function(String name, @Nullable String file) {}

    private record Branch(
            int depth,
            long gpuNs,
            long cpuNs,
            long runnableNs,
            long gpuWaitNs,
            long otherWaitNs,
            long launches,
            long selfGpuNs,
            long selfCpuNs,
            String function,
            @Nullable String file,
            String label) {}

    private static void produce(Scope scope, Report.Options options, Consumer<Record> rows) {
        Map<Long, List<Frame>> stacks = Stacks.inFull(scope.database());
        CallTree<Function> root = new CallTree<>(NO_STACK, LAUNCHES + 1, function -> function);
        for (Profile.Costs costs : Profile.costs(scope.database())) {
            List<Frame> frames = stacks.getOrDefault(costs.stackId(), List.of());
            List<Function> path = (options.allFrames() ? frames : Stacks.fold(frames))
                    .stream()
                            .map(frame -> new Function(frame.function(), frame.file()))
                            .toList();
            root.add(
                    path.isEmpty() ? List.of(NO_STACK) : options.bottomUp() ? path.reversed() : path,
                    costs.gpuNs(),
                    costs.cpuNs(),
                    costs.runnableNs(),
                    costs.gpuWaitNs(),
                    costs.sleepNs(options.allFrames()),
                    costs.launches());
        }
        long lightest = options.brief() ? (long) (weight(root.totals) * LIGHTEST_BRANCH) : 0;
        new TreeReport(options.bottomUp(), lightest, rows).addBranches(root, 0);
    }

    private static long weight(long[] totals) {
        return Arrays.stream(totals, 0, LAUNCHES).sum();
    }

    private void addBranches(CallTree<Function> parent, int depth) {
        for (CallTree<Function> node : parent.children(TreeReport::weight)) {
            long[] totals = node.totals;
            if (weight(totals) >= lightestNs && weight(totals) + totals[LAUNCHES] > 0) {
                String name = node.key.name;
                String file = node.key.file;
                String label = " ".repeat(depth)
                        + (name.contains("(") ? ShortNames.of(name) : name)
                        + (file == null ? "" : " (" + file.substring(file.lastIndexOf('/') + 1) + ")");
                rows.accept(new Branch(
                        depth,
                        totals[GPU],
                        totals[CPU],
                        totals[RUNNABLE],
                        totals[GPU_WAIT],
                        totals[OTHER_WAIT],
                        totals[LAUNCHES],
                        own(node, GPU, depth),
                        own(node, CPU, depth),
                        name,
                        file,
                        label));
                addBranches(node, depth + 1);
            }
        }
    }

    /** From the bottom up, the first level has the functions that spent the time, and the others only called them. */
    private long own(CallTree<Function> node, int column, int depth) {
        return !bottomUp ? node.own(column) : depth == 0 ? node.totals[column] : 0;
    }
}
