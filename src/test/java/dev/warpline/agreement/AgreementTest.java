package dev.warpline.agreement;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.warpline.agreement.Reference.Event;
import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Chunks;
import dev.warpline.analysis.Scope;
import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.report.output.Column;
import dev.warpline.session.Session;
import dev.warpline.store.Cache;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.system.Progress;
import dev.warpline.testing.Fixtures;
import dev.warpline.testing.Outcome;
import dev.warpline.testing.Recorded;
import dev.warpline.testing.Recorded.Row;
import dev.warpline.view.Indexing;
import dev.warpline.view.endpoints.Overview;
import dev.warpline.view.endpoints.Request;
import dev.warpline.view.endpoints.Selection;
import dev.warpline.view.endpoints.ViewedTrace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the summary, the reports, {@code diff} and the viewer to each other and to a {@link Reference}, on generated and
 * recorded traces, under random filters and cut into chunks of random size. {@code -Dagreement.seeds=N} tries more.
 */
class AgreementTest {
    private static final int SEEDS = Integer.getInteger("agreement.seeds", 5);

    @TempDir
    static Path folder;

    private static Fixtures fixtures;

    private Recorded trace;
    private Reference reference;
    private Database database;
    private Scope scope;
    private Scope.Filter inUse;
    private final Map<String, List<Row>> reports = new HashMap<>();

    @BeforeAll
    static void unpack() throws IOException {
        fixtures = Fixtures.unpack(folder);
    }

    @AfterEach
    void close() {
        database.close();
        System.clearProperty(Chunks.SIZE_PROPERTY);
    }

    static IntStream seeds() {
        return IntStream.range(0, SEEDS);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void onGeneratedTraces(int seed) throws IOException {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        check(RandomTrace.write(folder.resolve(seed + ".warpline"), random), random, seed % 4 == 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"torch_item-slow", "small_copies-slow"})
    void onRecordedTraces(String name) throws IOException {
        check(fixtures.path(name), new Random(name.hashCode()), true);
    }

    private void check(Path path, Random random, boolean alsoWhole) throws IOException {
        trace = Recorded.at(path);
        database = Database.open(TraceFolder.open(path));
        Reference whole = new Reference(database, Scope.Filter.NONE);
        if (random.nextBoolean()) {
            System.setProperty(Chunks.SIZE_PROPERTY, String.valueOf(1 + whole.calls.size() / (4 + random.nextInt(4))));
        }
        if (alsoWhole) {
            checkReports(Scope.Filter.NONE);
            checkSteps();
            checkDiff();
            checkViewer(random);
        }
        Scope.Filter filter = anyFilter(whole, random);
        checkReports(filter);
        checkHalves(filter, random);
    }

    private static Scope.Filter anyFilter(Reference whole, Random random) {
        List<Event> launched = Reference.only(whole.ops, op -> whole.wasLaunchedIn(whole.ranges, op));
        Event op = launched.isEmpty() ? whole.ops.getFirst() : launched.get(random.nextInt(launched.size()));
        List<Event> around = Reference.only(whole.ranges, range -> whole.wasLaunchedIn(List.of(range), op));
        // The window holds the end of that operation's launch or begins soon after, so that few cases are empty.
        long middle = (around.isEmpty() ? op : around.getFirst()).startNs() - whole.origin;
        return new Scope.Filter(
                around.isEmpty() || random.nextInt(3) > 0
                        ? null
                        : around.get(random.nextInt(around.size())).name(),
                random.nextBoolean() ? null : random.nextLong(middle + 1),
                random.nextBoolean() ? null : middle + 2 + random.nextLong(whole.wall() - middle),
                random.nextInt(3) > 0 ? null : op.process(),
                random.nextInt(3) > 0 ? null : op.device());
    }

    private void use(Scope.Filter filter) {
        reference = new Reference(database, filter);
        reports.clear();
        inUse = filter;
        scope = Scope.of(database, filter);
    }

    private List<Row> report(String name) {
        return reports.computeIfAbsent(name, _ -> {
            Report report = Reports.named(name).orElseThrow();
            return report.values(scope).stream()
                    .map(row -> new Row(report.columns().stream()
                            .filter(column -> !column.name().isEmpty())
                            .collect(Collectors.toMap(
                                    Column::name, column -> Objects.toString(row.value(column.key()), "")))))
                    .toList();
        });
    }

    /** Keys whose sum is 0 are left out. */
    private static <T> Map<String, Long> sums(List<T> rows, Function<T, String> key, ToLongFunction<T> value) {
        Map<String, Long> sums = rows.stream().collect(groupingBy(key, TreeMap::new, summingLong(value)));
        sums.values().removeIf(sum -> sum == 0);
        return sums;
    }

    private Map<String, Long> sums(String report, String key, String column) {
        return sums(report(report), row -> row.text(key), row -> (long) row.number(column));
    }

    private long total(String report, String column) {
        return report(report).stream()
                .mapToLong(row -> (long) row.number(column))
                .sum();
    }

    private Map<String, Long> summary(String section) {
        return sums(
                report("summary").stream()
                        .filter(row -> row.text("section").equals(section))
                        .toList(),
                row -> row.text("name"),
                row -> (long) row.number("value"));
    }

    private void same(String what, Object actual, Object expected) {
        assertThat(actual)
                .as("%s of %s with %s, in chunks of %d", what, trace.trace(), inUse, Chunks.size())
                .isEqualTo(expected);
    }

    private void checkReports(Scope.Filter filter) {
        use(filter);
        checkWallTime();
        checkTotals();
        checkRanges(filter);
    }

    private void checkWallTime() {
        long busy = reference.busy(_ -> true);
        Map<String, Long> parts = summary("wall");
        same("wall time", summary("run").getOrDefault("wall", 0L), reference.wall());
        same("busy time", summary("run").getOrDefault("gpu_busy", 0L), busy);
        same(
                "the summary's parts",
                parts.values().stream().mapToLong(part -> part).sum(),
                reference.wall());
        same("computing", parts.getOrDefault("kernels", 0L), reference.busy(Event::isKernel));
        same("the critical path", total("critical-path", "path_ns"), reference.wall());
        same(
                "streams",
                sums(report("streams"), row -> row.text("process") + " " + row.text("stream"), row ->
                        (long) row.number("busy_ns")),
                sums(
                        reference.ops.stream()
                                .map(op -> List.of(op.process(), op.stream()))
                                .distinct()
                                .toList(),
                        key -> key.getFirst() + " " + key.getLast(),
                        key -> reference.busy(op -> op.process() == key.getFirst() && op.stream() == key.getLast())));
        Map<String, Long> idle = sums("idle", "device", "idle_ns");
        Set<Long> devices = new HashSet<>();
        reference.ops.forEach(op -> devices.add(op.device()));
        for (long device : devices) {
            same(
                    "idle time",
                    idle.getOrDefault("" + device, 0L),
                    reference.wall() - reference.busy(op -> op.device() == device));
        }
        if (idle.size() == 1 && devices.size() == 1) {
            parts.keySet().removeAll(Set.of("kernels", "copies"));
            same(
                    "idle causes",
                    sums(report("idle"), row -> partOf(row.text("cause")), row -> (long) row.number("idle_ns")),
                    parts);
        }
    }

    private static String partOf(String cause) {
        return Cause.valueOf(cause.toUpperCase(Locale.ROOT)).part.name().toLowerCase(Locale.ROOT);
    }

    private void checkTotals() {
        List<Event> ops = reference.started(reference.ops);
        List<Event> kernels = Reference.only(ops, Event::isKernel);
        long gpuTime = ops.stream().mapToLong(Event::length).sum();
        same("kernels", sums("kernels", "name", "total_ns"), sums(kernels, Event::name, Event::length));
        same("launches", sums("kernels", "name", "count"), sums(kernels, Event::name, _ -> 1));
        same("the summary's kernels", summary("run").getOrDefault("kernels", 0L), (long) kernels.size());
        same("the summary's kernel time", summary("run").getOrDefault("kernel_time", 0L), total("kernels", "total_ns"));
        same("copies", total("copies", "total_ns"), gpuTime - total("kernels", "total_ns"));
        same(
                "calls",
                sums("calls", "name", "total_ns"),
                sums(reference.started(reference.calls), Event::name, Event::length));
        Map<String, Long> lines = sums(
                report("lines"),
                row -> row.text("line").isEmpty() || row.text("library").equals("true") ? "" : row.text("location"),
                row -> (long) row.number("gpu_ns"));
        same("all lines", total("lines", "gpu_ns"), gpuTime);
        // Each process's share of a fused stack is rounded to a nanosecond.
        reference
                .byLine(ops)
                .forEach((line, time) -> assertThat((double) lines.getOrDefault(line, 0L))
                        .as("%s of %s with %s", line, trace.trace(), inUse)
                        .isCloseTo(time, within(2.0)));
        summary("line_gpu")
                .forEach((line, time) -> same(
                        "the summary's " + line,
                        time,
                        sums("lines", "location", "gpu_ns").get(line)));
        same("functions", total("functions", "self_gpu_ns"), gpuTime);
        same(
                "layers",
                sums(report("layers"), row -> row.text("depth"), row ->
                                (long) (row.number("forward_gpu_ns") + row.number("backward_gpu_ns")))
                        .getOrDefault("0", 0L),
                gpuTime);
    }

    private void checkRanges(Scope.Filter filter) {
        List<Event> ranges = reference.started(reference.ranges);
        for (Row row : report("ranges")) {
            List<Event> named =
                    Reference.only(reference.ranges, range -> range.name().equals(row.text("name")));
            long launched = reference.started(reference.ops).stream()
                    .filter(op -> reference.wasLaunchedIn(named, op))
                    .mapToLong(Event::length)
                    .sum();
            same(
                    "the count of " + row,
                    (long) row.number("count"),
                    ranges.stream().filter(named::contains).count());
            assertThat((long) row.number("gpu_ns")).as("%s with %s", row, inUse).isLessThanOrEqualTo(launched);
            if (filter.fromNs() == null && filter.toNs() == null) {
                same("the work of " + row, (long) row.number("gpu_ns"), launched);
            }
        }
    }

    /** Each moment has the same cause in any window. */
    private void checkHalves(Scope.Filter filter, Random random) {
        if (reference.wall() < 2) {
            return;
        }
        long cut = reference.from - reference.origin + 1 + random.nextLong(reference.wall() - 1);
        Supplier<Map<String, Long>> figures = () -> {
            Map<String, Long> all = sums("idle", "cause", "idle_ns");
            all.putAll(sums("critical-path", "name", "path_ns"));
            return all;
        };
        Map<String, Long> whole = figures.get();
        use(new Scope.Filter(filter.range(), filter.fromNs(), cut, filter.process(), filter.device()));
        Map<String, Long> halves = figures.get();
        use(new Scope.Filter(filter.range(), cut, filter.toNs(), filter.process(), filter.device()));
        figures.get().forEach((key, time) -> halves.merge(key, time, Long::sum));
        same("two halves", halves, whole);
    }

    private void checkSteps() {
        long process = reference.ops.getFirst().process();
        boolean isAlone = reference.ops.stream().allMatch(op -> op.process() == process);
        long reached = reference.from;
        for (Row step : report("steps")) {
            long start = reference.origin + (long) step.number("start_ns");
            long end = start + (long) step.number("duration_ns");
            assertThat(start).as("%s", step).isGreaterThanOrEqualTo(reached);
            assertThat(end).as("%s", step).isLessThanOrEqualTo(reference.to);
            if (isAlone) {
                same(
                        "the busy time of " + step,
                        (long) step.number("gpu_busy_ns"),
                        reference.busy(_ -> true, start, end));
            }
            reached = end;
        }
    }

    private void checkDiff() {
        List<Row> rows = Recorded.rows(Outcome.of("diff", trace.trace(), trace.trace(), "--format", "json")
                .succeeded()
                .out());
        Map<String, Double> totals = new HashMap<>();
        rows.stream()
                .filter(row -> row.text("section").equals("total"))
                .forEach(row -> totals.put(row.text("name"), row.number("a_ns")));
        same("diff's run", totals.get("run"), (double) reference.wall());
        assertThat(rows).allSatisfy(row -> assertThat(row.number("change_ns")).isZero());
        double causes = rows.stream()
                .filter(row -> row.text("section").equals("cause"))
                .mapToDouble(row -> row.number("a_ns"))
                .sum();
        assertThat(causes).as("diff's causes").isCloseTo(totals.getOrDefault("step", totals.get("run")), within(1.0));
        if (totals.containsKey("step")) {
            double mean = report("steps").stream()
                    .filter(step -> step.text("counted").equals("true"))
                    .mapToDouble(step -> step.number("duration_ns"))
                    .average()
                    .orElseThrow();
            assertThat(totals.get("step")).as("diff's step").isCloseTo(mean, within(1.0));
        }
    }

    private void checkViewer(Random random) throws IOException {
        Cache cache = Cache.of(Map.of("XDG_CACHE_HOME", folder.resolve("cache").toString()));
        try (ViewedTrace viewed =
                Indexing.open("trace", new Session(TraceFolder.open(trace.trace())), cache, Progress.NONE)) {
            Overview overview = Overview.of(viewed);
            same("the viewer's wall time", overview.wallNs(), reference.wall());
            same("the viewer's busy time", overview.busyNs(), reference.busy(_ -> true));
            same(
                    "the viewer's parts",
                    sums(overview.split(), share -> share.cause().name().toLowerCase(Locale.ROOT), Overview.Share::ns),
                    summary("wall"));
            long from = random.nextLong(reference.wall() / 2);
            long to = from + 1 + random.nextLong(reference.wall() / 2);
            use(new Scope.Filter(null, from, to, null, null));
            Selection selection = Selection.of(
                    viewed, new Request("selection", new TreeMap<>(Map.of("from", "" + from, "to", "" + to))));
            Map<String, Long> sections = sums(
                    selection.sections(),
                    Selection.Section::title,
                    section -> section.entries().stream()
                            .mapToLong(Selection.Entry::totalNs)
                            .sum());
            same("the timeline's idle time", sections.getOrDefault("GPU idle", 0L), total("idle", "idle_ns"));
            same(
                    "the timeline's work",
                    sections.getOrDefault("GPU work", 0L),
                    reference.ops.stream()
                            .filter(op -> op.startNs() >= reference.from && op.startNs() < reference.to)
                            .mapToLong(op -> op.endNs() - op.startNs())
                            .sum());
        }
    }
}
