package dev.warpline.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.session.Session;
import dev.warpline.store.Cache;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.system.Progress;
import dev.warpline.trace.Allocation;
import dev.warpline.trace.Call;
import dev.warpline.trace.Counter;
import dev.warpline.trace.Frame;
import dev.warpline.trace.GpuOp;
import dev.warpline.trace.Range;
import dev.warpline.trace.SourceLine;
import dev.warpline.view.endpoints.Details;
import dev.warpline.view.endpoints.Flame;
import dev.warpline.view.endpoints.Histogram;
import dev.warpline.view.endpoints.Hits;
import dev.warpline.view.endpoints.Layout;
import dev.warpline.view.endpoints.ReportRows;
import dev.warpline.view.endpoints.Request;
import dev.warpline.view.endpoints.Search;
import dev.warpline.view.endpoints.Selection;
import dev.warpline.view.endpoints.Sources;
import dev.warpline.view.endpoints.ViewedTrace;
import dev.warpline.view.index.Index.Place;
import dev.warpline.view.index.Lane;
import dev.warpline.view.index.Track;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The figures that the pages draw, on a trace whose answers are known. */
class EndpointsTest {
    private static final int LAUNCHES = 6_000;
    private static final long ORIGIN = 7_000_000;
    private static final long PROCESS = Long.MAX_VALUE - 1;

    @TempDir
    static Path folder;

    private static Path script;
    private static ViewedTrace trace;

    /** Every 1,000 ns a call, and from 500 ns later a kernel of 100 ns. One is named apart; one takes 400 ns. */
    private static TraceFolder write(Path path) throws IOException {
        TraceFolder made = TraceFolder.create(path);
        try (TraceWriter out = new TraceWriter(made, "test")) {
            for (int i = 0; i < LAUNCHES; i++) {
                Call call = new Call();
                call.callId = i;
                call.process = PROCESS;
                call.thread = 1;
                call.name = "launch";
                call.startNs = ORIGIN + 1_000L * i;
                call.endNs = call.startNs + 50;
                out.add(call);
                GpuOp op = new GpuOp();
                op.opId = op.callId = i;
                op.process = op.stackId = PROCESS;
                op.device = op.stream = 0;
                op.kind = GpuOp.KERNEL;
                op.name = i == 4_321 ? "needle" : "hay";
                op.startNs = call.startNs + 500;
                op.endNs = op.startNs + (i == 5_500 ? 400 : 100);
                out.add(op);
            }
            Range range = new Range();
            range.rangeId = range.thread = 1;
            range.process = PROCESS;
            range.source = "nvtx";
            range.name = "three launches";
            range.startNs = ORIGIN + 1_000;
            range.endNs = ORIGIN + 3_100;
            out.add(range);
            Frame frame = new Frame();
            frame.stackId = PROCESS;
            frame.depth = 0;
            frame.function = "main";
            frame.file = script.toString();
            frame.line = 2;
            out.add(frame);
            SourceLine line = new SourceLine();
            line.file = frame.file;
            line.line = 2;
            line.text = "run()";
            out.add(line);
        }
        return made;
    }

    private static ViewedTrace open(TraceFolder made) throws IOException {
        return Indexing.open(
                "made", new Session(made), Cache.of(Map.of("XDG_CACHE_HOME", folder.toString())), Progress.NONE);
    }

    @BeforeAll
    static void makeTrace() throws IOException {
        script = folder.resolve("script.py");
        trace = open(write(folder.resolve("made.warpline")));
    }

    @AfterAll
    static void close() throws IOException {
        trace.close();
    }

    private static Place next(String text, long start, Object... more) {
        Request request = Request.of("search", more);
        request.parameters()
                .putAll(Request.of("", "text", text, "start", start, "lane", -1, "position", 0)
                        .parameters());
        return Search.of(trace, request).found();
    }

    private static Details details(Place place) {
        return Details.of(trace, Request.of("event", "lane", place.lane(), "position", place.position()));
    }

    @Test
    void searchGoesBothWaysAndWrapsAround() {
        assertThat(next("HAY", 2_000).start()).isEqualTo(2_500);
        assertThat(next("hay", 2_000, "back", 1).start()).isEqualTo(1_500);
        assertThat(next("needle", 5_000_000).start()).isEqualTo(4_321_500);
        assertThat(next("needle", 0, "back", 1).start()).isEqualTo(4_321_500);
        assertThat(next("straw", 0)).isNull();
    }

    @Test
    void aSearchNumbersItsHitsAndLightsEachPixelThatHasOne() {
        Random random = new Random(23);
        Hits hits = Hits.among(
                trace.index, Set.of(Track.Kind.OPS, Track.Kind.CALLS), 0, Long.MAX_VALUE, _ -> random.nextInt(60) == 0);
        List<Place> all = new ArrayList<>();
        hits.byLane()
                .forEach((lane, positions) -> positions.stream()
                        .forEach(position -> all.add(
                                trace.index.place(lane, trace.index.reader(lane).event(position)))));
        all.sort(Comparator.comparingLong(Place::start));
        assertThat(all).hasSizeGreaterThan(100);
        for (int i = 0; i < all.size(); i++) {
            assertThat(hits.numberOf(all.get(i))).isEqualTo(i + 1);
            assertThat(hits.next(all.get(i), true)).isEqualTo(all.get((i + 1) % all.size()));
            assertThat(hits.next(all.get((i + 1) % all.size()), false)).isEqualTo(all.get(i));
        }
        for (long pixelNs = 1; pixelNs < 1L << 24; pixelNs *= 8) {
            long width = pixelNs;
            int lane = all.get(random.nextInt(all.size())).lane();
            List<Long> lit = new ArrayList<>();
            hits.picture(lane, 0, Long.MAX_VALUE, width, hit -> lit.add(hit.start / width));
            assertThat(lit)
                    .hasSameElementsAs(all.stream()
                            .filter(hit -> hit.lane() == lane)
                            .map(hit -> hit.start() / width)
                            .toList());
        }
    }

    @Test
    void aKernelThatRanOnceStandsOutWhenTheWholeRunIsOnePixel() {
        List<String> shown = new ArrayList<>();
        trace.index
                .reader(next("needle", 0).lane())
                .picture(
                        0,
                        Long.MAX_VALUE,
                        1L << 30,
                        cell -> shown.add(trace.index.names.get(cell.name).text()));
        assertThat(shown).containsExactly("needle");
    }

    @Test
    void aKernelAndItsLaunchPointAtEachOther() {
        Details kernel = details(next("needle", 0));
        assertThat(kernel.launch().start()).isEqualTo(4_321_000);
        assertThat(details(kernel.launch()).launched()).containsExactly(kernel.place());
        assertThat(new String(Json.of(kernel), UTF_8))
                .as("an id that JavaScript would round")
                .contains("\"stack\":\"" + PROCESS + "\"");
    }

    @Test
    void aRangeIsAlsoShownOverTheWorkThatItLaunched() {
        Track track = trace.index.track(new Track.Key(Track.Kind.LAUNCHERS, PROCESS, 0, "0 nvtx"));
        assertThat(trace.index.lanes.get(track.firstLane()))
                .extracting(Lane::events, Lane::start, Lane::end)
                .containsExactly(1L, 1_500L, 3_600L);
    }

    @Test
    void aSpanCountsWorkWholeWhereItStartsAndCutsTheBusyTime() {
        Selection selection = Selection.of(trace, Request.of("selection", "from", 550, "to", 2_550));
        assertThat(selection.busy()).isEqualTo(0.1);
        assertThat(selection.sections().getFirst().entries())
                .singleElement()
                .extracting(Selection.Entry::count, Selection.Entry::totalNs)
                .containsExactly(2L, 200L);
        assertThat(selection.sections().getFirst())
                .extracting(Selection.Section::earlier, Selection.Section::later)
                .containsExactly(1L, 1L);
    }

    @Test
    void theFlameGraphTheSourceAndTheHistogramAddUp() {
        long total = 100L * LAUNCHES + 300;
        Flame line = Flame.of(List.of(trace), Request.of("flame", "measure", "gpu", "frames", "own"))
                .children()
                .getFirst();
        assertThat(line.label()).isEqualTo("run()");
        assertThat(line.values()).containsExactly(total);
        assertThat(line.children()).extracting(Flame::label).containsExactly("hay", "needle");
        assertThat(Sources.costs(trace).getFirst().lines().getFirst().total().gpuNs())
                .isEqualTo(total);
        List<Histogram.Bar> bars =
                Histogram.of(trace, Request.of("histogram", "kernel", "hay")).bars();
        assertThat(bars.getFirst().count()).isEqualTo(LAUNCHES - 2);
        assertThat(bars.getLast().example().start()).isEqualTo(5_500_500);
    }

    @Test
    void sortingAndFilteringReachRowsPastThoseThatThePageHolds() {
        assertThat(ReportRows.of(trace, Request.of("report", "name", "gpu-trace"))
                        .complete())
                .isFalse();
        ReportRows sorted = ReportRows.of(trace, Request.of("report", "name", "gpu-trace", "sort", 1, "descending", 1));
        assertThat(sorted.rows().getFirst().get(1)).isEqualTo(400L);
        assertThat(ReportRows.of(trace, Request.of("report", "name", "gpu-trace", "filter", "NEEDLE"))
                        .rows())
                .hasSize(1);
    }

    @Test
    void theWholeFileIsShownOnlyWhileItAgreesWithTheTrace() throws IOException {
        Request request = Request.of("source", "file", script);
        assertThat(Sources.text(trace, request)).isEqualTo(new Sources.Text(Sources.Origin.TRACE, Map.of(2L, "run()")));
        Files.writeString(script, "def main():\r\n    run()\r\n");
        assertThat(Sources.text(trace, request).lines()).isEqualTo(Map.of(1L, "def main():", 2L, "    run()"));
        Files.writeString(script, "# edited\ndef main():\n    run()\n");
        assertThat(Sources.text(trace, request))
                .isEqualTo(new Sources.Text(Sources.Origin.CHANGED, Map.of(2L, "run()")));
    }

    @Test
    void thePageGetsEveryFieldOfARecord() {
        record Answer(boolean isLast, boolean last, Track.Kind kind, String name, List<Answer> parts) {}
        assertThat(new String(Json.of(new Answer(true, false, Track.Kind.OPS, null, List.of())), UTF_8))
                .isEqualTo("{\"isLast\":true,\"last\":false,\"kind\":\"ops\",\"name\":null,\"parts\":[]}");
    }

    @Test
    void oneReadingSaysNothingOfOtherTimesButOneAllocationDoes() throws IOException {
        TraceFolder made = write(folder.resolve("counters.warpline"));
        try (TraceWriter out = new TraceWriter(made, "counters")) {
            Counter counter = new Counter();
            counter.name = "free_memory_bytes";
            counter.timeNs = ORIGIN;
            counter.value = 8;
            out.add(counter);
            Allocation allocation = new Allocation();
            allocation.startNs = ORIGIN;
            allocation.bytes = 8;
            out.add(allocation);
        }
        try (ViewedTrace viewed = open(made)) {
            assertThat(Layout.of(viewed).groups().stream()
                            .flatMap(group -> group.tracks().stream())
                            .filter(line -> line.kind() == Track.Kind.COUNTER)
                            .map(line -> line.title() + " " + line.readOnce()))
                    .containsExactlyInAnyOrder("Free memory true", "Device memory false");
        }
    }

    @Test
    void anIndexIsReusedUntilTheTraceChanges() throws IOException {
        TraceFolder growing = TraceFolder.create(folder.resolve("growing.warpline"));
        try (ViewedTrace empty = open(growing);
                ViewedTrace again = open(growing)) {
            assertThat(again.cache).isEqualTo(empty.cache);
            assertThat(Layout.of(empty).groups()).isEmpty();
        }
        try (ViewedTrace grown = open(write(growing.path()))) {
            assertThat(Layout.of(grown).groups()).isNotEmpty();
        }
    }
}
