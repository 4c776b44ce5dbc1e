package dev.warpline.analysis.diff;

import dev.warpline.analysis.diff.Measures.Figure;
import dev.warpline.analysis.diff.Measures.Section;
import dev.warpline.trace.Setting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What changed from the runs of A to those of B.
 *
 * @param perStep whether the causes, kernels, lines and copies are those of one step
 * @param items by section, the largest change first
 * @param wholeRun the same figures over the whole run, even where the items are those of a step
 * @param spread the standard deviation of the headline from run to run, or NaN
 */
public record Comparison(
        boolean perStep,
        List<Item> items,
        List<Item> wholeRun,
        List<Peak> peaks,
        List<Counters> counters,
        List<Difference> setUp,
        Side a,
        Side b,
        double spread) {
    /** Steps are the same steps if their number, or that of their launches, is this close. */
    private static final double ALIKE = 0.1;

    /** A change below this share of a figure is not worth a verdict, however steady the figure. */
    private static final double MIN_CHANGE = 0.01;

    /** Single runs of one program can differ by this share, since caches are cold or warm. */
    private static final double SINGLE_RUN_NOISE = 0.2;

    /**
     * The runs of A, or of B.
     *
     * @param ending the worst
     * @param efficiency of the first
     */
    public record Side(int runs, long steps, Ending ending, Map<Efficiency.Of, Efficiency> efficiency) {
        static Side of(List<Measures> runs) {
            return new Side(
                    runs.size(),
                    runs.getFirst().steps(),
                    Ending.worst(runs),
                    runs.getFirst().efficiency());
        }

        public Efficiency efficiencyOf(Item item) {
            Figure figure =
                    item.section == Section.TOTAL ? Figure.TOTAL : new Figure(item.section, item.name, item.source);
            return efficiency.getOrDefault(new Efficiency.Of(figure, item.perStep), Efficiency.UNKNOWN);
        }
    }

    /** What a change amounts to. */
    public enum Verdict {
        SLOWER,
        FASTER,
        SAME,
        /** With one run a side and no steps, nothing tells how much the figure varies. */
        UNSURE
    }

    /**
     * One figure on both sides, in nanoseconds.
     *
     * @param noise the largest change that the spread would explain, or NaN where there is no spread to go by
     */
    public record Item(Section section, String name, String source, boolean perStep, double a, double b, double noise) {
        public double change() {
            return b - a;
        }

        /** The share of it that noise can't explain, or less than 0. */
        private double realShare() {
            return Math.abs(change()) / Math.max(a, b)
                    - (Double.isNaN(noise) ? SINGLE_RUN_NOISE : noise / Math.max(a, b));
        }

        public Verdict verdict() {
            if (Math.abs(change()) <= Math.max(Double.isNaN(noise) ? 0 : noise, MIN_CHANGE * Math.max(a, b))) {
                return Verdict.SAME;
            }
            return Double.isNaN(noise) ? Verdict.UNSURE : change() > 0 ? Verdict.SLOWER : Verdict.FASTER;
        }
    }

    /** A part of the set-up that differs. */
    public record Difference(
            String name, @Nullable String a, @Nullable String b) {}

    /** Each side is one run, or repeated runs of the same thing. */
    public static Comparison of(List<Measures> a, List<Measures> b) {
        boolean perStep = Stream.concat(a.stream(), b.stream()).allMatch(run -> haveAlikeSteps(run, a.getFirst()));
        Map<Figure, Figure> shared = Matching.of(keys(a), keys(b));
        List<Measures> before = a.stream().map(run -> run.renamed(shared)).toList();
        List<Measures> after = b.stream().map(run -> run.renamed(shared)).toList();
        List<Item> wholeRun =
                compare(Readings.ofRuns(before, Measures::whole), Readings.ofRuns(after, Measures::whole), false);
        List<Item> items = new ArrayList<>();
        for (Item item : wholeRun) {
            if (!perStep || item.section == Section.TOTAL || item.section == Section.COMPILE) {
                items.add(item);
            }
        }
        Readings first = perStep ? Readings.ofSteps(before) : Readings.ofRuns(before, Measures::whole);
        Readings second = perStep ? Readings.ofSteps(after) : Readings.ofRuns(after, Measures::whole);
        if (perStep) {
            items.addAll(compare(first, second, true));
        }
        // Where only one side knows its lines or its operators, they would all look new.
        for (Section section : List.of(Section.LINE, Section.OPERATOR)) {
            if (Stream.of(a, b).anyMatch(side -> keys(side).stream().noneMatch(key -> key.section() == section))) {
                items.removeIf(item -> item.section == section);
            }
        }
        items.sort(Comparator.comparing(Item::section)
                .thenComparing(item -> !item.perStep)
                .thenComparingDouble(item -> -Math.abs(item.change()))
                .thenComparing(Item::name));
        return new Comparison(
                perStep,
                items,
                wholeRun,
                Peak.of(a, b),
                Counters.of(a.getFirst(), b.getFirst(), shared),
                differences(a.getFirst().setUp(), b.getFirst().setUp()),
                Side.of(before),
                Side.of(after),
                first.spread(second, Figure.TOTAL));
    }

    /** The figure that a gate goes by: the time of a step or, without steps, of the run. */
    public Item headline() {
        return items.isEmpty() ? new Item(Section.TOTAL, "run", "", false, 0, 0, Double.NaN) : items.getFirst();
    }

    /** The step, if there is one, and the run. */
    public List<Item> totals() {
        return items.stream().filter(item -> item.section == Section.TOTAL).toList();
    }

    /** The total with the largest real change. Runs that did not do the same work are told apart by their steps. */
    public Item lead() {
        boolean sameWork = Math.abs(a.steps - b.steps) <= ALIKE * a.steps;
        return totals().stream()
                .filter(total ->
                        sameWork && isComparable(total) && total.verdict() != Verdict.SAME && total.realShare() > 0)
                .max(Comparator.comparingDouble(Item::realShare))
                .orElse(headline());
    }

    /** The length of a run that failed is not. */
    public boolean isComparable(Item total) {
        return total.perStep || !(a.ending.isBad() || b.ending.isBad());
    }

    /** Unsure where a run that was cut short would look faster. */
    public Verdict verdictOf(Item item) {
        return isComparable(item) ? item.verdict() : Verdict.UNSURE;
    }

    /** The parts of a total that changed by more than their noise. */
    public Stream<Item> changesIn(Item total) {
        return (total.perStep ? items : wholeRun)
                .stream()
                        .filter(item -> item.section != Section.TOTAL && item.perStep == total.perStep)
                        .filter(item -> item.verdict() != Verdict.SAME);
    }

    /** Whether A ran kernels, and B none at all. */
    public boolean lostItsKernels() {
        List<Item> kernels =
                wholeRun.stream().filter(item -> item.section == Section.KERNEL).toList();
        return !kernels.isEmpty() && kernels.stream().allMatch(kernel -> kernel.b == 0);
    }

    private static boolean haveAlikeSteps(Measures one, Measures other) {
        return !one.step().isEmpty()
                && (Math.abs(one.steps() - other.steps()) <= Math.max(1, ALIKE * other.steps())
                        || Math.abs(one.launchesPerStep() - other.launchesPerStep())
                                <= ALIKE * other.launchesPerStep());
    }

    private static Set<Figure> keys(List<Measures> side) {
        return side.stream().flatMap(run -> run.whole().keySet().stream()).collect(Collectors.toSet());
    }

    private static List<Item> compare(Readings before, Readings after, boolean perStep) {
        return Stream.concat(before.keys(), after.keys())
                .distinct()
                .map(key -> new Item(
                        key.section(),
                        key.equals(Figure.TOTAL) ? (perStep ? "step" : "run") : key.name(),
                        key.source(),
                        perStep,
                        before.mean(key),
                        after.mean(key),
                        before.noise(after, key)))
                .filter(item -> item.a > 0 || item.b > 0)
                .toList();
    }

    /** Between a recording and an import, a setting that one of them lacks is no difference. */
    private static List<Difference> differences(Map<String, String> a, Map<String, String> b) {
        Set<String> names = new TreeSet<>(a.keySet());
        names.addAll(b.keySet());
        boolean sameSource = a.containsKey(Setting.RECORDER) == b.containsKey(Setting.RECORDER);
        return names.stream()
                .map(name -> new Difference(name, a.get(name), b.get(name)))
                .filter(setting -> !Objects.equals(setting.a, setting.b))
                .filter(setting ->
                        sameSource || (setting.a != null && setting.b != null) || setting.name.equals(Setting.RECORDER))
                .toList();
    }
}
