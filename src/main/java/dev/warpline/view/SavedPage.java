package dev.warpline.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.stacks.Stacks;
import dev.warpline.report.Report;
import dev.warpline.report.Reports;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.system.Words;
import dev.warpline.trace.GpuOp;
import dev.warpline.view.endpoints.Details;
import dev.warpline.view.endpoints.Flame;
import dev.warpline.view.endpoints.Histogram;
import dev.warpline.view.endpoints.Memory;
import dev.warpline.view.endpoints.Pictures;
import dev.warpline.view.endpoints.Request;
import dev.warpline.view.endpoints.Sources;
import dev.warpline.view.endpoints.ViewedTrace;
import dev.warpline.view.index.Index;
import dev.warpline.view.index.Lane;
import dev.warpline.view.index.LaneReader;
import dev.warpline.view.index.Track;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** One HTML file that holds the viewer and the responses to the requests that it is likely to ask. */
public final class SavedPage {
    /** Of each trace. Past it, the timeline is kept at a coarser zoom. */
    public static final int MAX_BOXES = 500_000;

    private static final int MAX_DETAILS = 20_000;
    private static final int MAX_HISTOGRAMS = 100;

    private final Api api;
    private final Map<String, String> responses = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();

    private SavedPage(Api api) {
        this.api = api;
    }

    /** Gives a sentence on each thing that was left out, which the page shows too. */
    public static List<String> write(Api api, Path file, Progress progress) throws IOException {
        return write(api, file, progress, MAX_BOXES);
    }

    static List<String> write(Api api, Path file, Progress progress, int maxBoxes) throws IOException {
        Page page = new Page();
        SavedPage saved = new SavedPage(api);
        saved.keep(Request.of("contents"));
        for (int trace = 0; trace < api.traces.size(); trace++) {
            progress.update("Saving the timeline", Double.NaN);
            saved.keepTimeline(trace, maxBoxes);
            progress.update("Saving the reports", Double.NaN);
            saved.keepPages(trace);
        }
        saved.put(
                Request.of("notes"),
                Stream.concat(api.warnings.stream(), saved.notes.stream()).toList());
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(Json.of(saved.responses));
        }
        Files.write(file, page.html(Base64.getEncoder().encodeToString(packed.toByteArray())));
        return saved.notes;
    }

    private void keepPages(int number) {
        ViewedTrace trace = api.traces.get(number);
        for (String name : List.of("layout", "usage", "steps", "overview", "ranks", "roofs")) {
            keep(Request.of(name, "trace", number));
        }
        Memory memory = Memory.of(trace);
        put(Request.of("memory", "trace", number), memory);
        for (int place = 0; place < memory.places().size(); place++) {
            keep(Request.of("memory-state", "trace", number, "place", place));
            for (String by : List.of("category", "line")) {
                keep(Request.of("memory-chart", "trace", number, "place", place, "by", by));
            }
        }
        keepFlames(number);
        if (number == 1) {
            keep(Request.of("changes"));
        }
        for (Report report : Reports.ALL) {
            keep(Request.of("report", "trace", number, "name", report.name()));
            if (report.has(Report.Trait.ROWS_FOR_PROGRAMS)) {
                keep(Request.of("screen", "trace", number, "name", report.name()));
            }
        }
        for (Cause.Part part : Cause.Part.values()) {
            keep(Request.of("part", "trace", number, "part", Words.of(part)));
        }
        List<Index.Place> linked = new ArrayList<>(keepHistograms(number));
        List<Sources.File> files = Sources.costs(trace);
        put(Request.of("lines", "trace", number), files);
        files.stream()
                .flatMap(file -> file.lines().stream())
                .forEach(line -> line.work().forEach(work -> linked.add(work.longest())));
        keepDetails(number, eventsAt(trace.index, linked));
        // Only the lines that the trace holds: a bug report should not carry whole files unasked.
        for (String file : Sources.files(trace)) {
            put(Request.of("source", "trace", number, "file", file), Sources.stored(trace, file));
        }
    }

    private void keepFlames(int number) {
        for (Flame.Measure measure : Flame.Measure.values()) {
            for (Flame.Frames frames : Flame.Frames.values()) {
                if (frames != Flame.Frames.IDLE || measure == Flame.Measure.WAIT) {
                    keep(Request.of(
                            "flame", "trace", number, "measure", Words.of(measure), "frames", Words.of(frames)));
                    for (String per : number == 1 ? List.of("step", "run") : List.<String>of()) {
                        keep(Request.of(
                                "flames", "measure", Words.of(measure), "frames", Words.of(frames), "per", per));
                    }
                }
            }
        }
    }

    /** Gives the launches that their bars lead to. */
    private List<Index.Place> keepHistograms(int number) {
        ViewedTrace trace = api.traces.get(number);
        List<Index.Place> examples = new ArrayList<>();
        trace.index.names.stream()
                .filter(name -> name.style().equals(GpuOp.KERNEL) && name.totalNs() > 0)
                .limit(MAX_HISTOGRAMS)
                .forEach(name -> {
                    Request request = Request.of("histogram", "trace", number, "kernel", name.text());
                    try {
                        Histogram histogram = Histogram.of(trace, request);
                        put(request, histogram);
                        histogram.bars().stream()
                                .map(Histogram.Bar::example)
                                .filter(Objects::nonNull)
                                .forEach(examples::add);
                    } catch (Problem problem) {
                        put(request, Api.Failure.of(problem));
                    }
                });
        return examples;
    }

    private static List<Details.Event> eventsAt(Index index, List<Index.Place> places) {
        return places.stream()
                .distinct()
                .map(at -> Details.Event.of(index.reader(at.lane()), at.lane(), at.position()))
                .toList();
    }

    private void keepTimeline(int number, int maxBoxes) {
        ViewedTrace trace = api.traces.get(number);
        Index index = trace.index;
        long pixelNs = finestPixel(index, maxBoxes);
        List<Integer> lanes = IntStream.range(0, index.lanes.size()).boxed().toList();
        responses.put(
                Request.of("picture", "trace", number).key(),
                Base64.getEncoder().encodeToString(Pictures.ofAll(index, lanes, pixelNs)));
        if (pixelNs > 0) {
            notes.add(String.format(
                    Locale.ROOT,
                    "%s has more than %,d events, so this file merges those shorter than %,.3f ms.",
                    trace.name,
                    maxBoxes,
                    pixelNs / 1e6));
        }
        List<Details.Event> events = new ArrayList<>();
        for (int lane : lanes) {
            LaneReader picks = index.reader(lane);
            index.reader(lane).picture(pixelNs, cell -> events.add(Details.Event.of(picks, lane, cell.pick)));
        }
        if (events.size() > MAX_DETAILS) {
            notes.add(String.format(
                    Locale.ROOT,
                    "This file has details and stacks for the %,d longest events of %s, GPU work first, and their launches.",
                    MAX_DETAILS,
                    trace.name));
        }
        events.sort(Comparator.comparing((Details.Event event) -> event.kind(index) != Track.Kind.STEPS)
                .thenComparing(event -> event.kind(index) != Track.Kind.OPS)
                .thenComparingLong(event -> -event.cell().busy));
        keepDetails(number, events.subList(0, Math.min(events.size(), MAX_DETAILS)));
    }

    private void keepDetails(int number, List<Details.Event> events) {
        ViewedTrace trace = api.traces.get(number);
        List<Details> details = new ArrayList<>(Details.all(trace, events));
        List<Index.Place> launches =
                details.stream().map(Details::launch).filter(Objects::nonNull).toList();
        details.addAll(Details.all(trace, eventsAt(trace.index, launches)));
        for (Details one : details) {
            Index.Place place = one.place();
            put(Request.of("event", "trace", number, "lane", place.lane(), "position", place.position()), one);
        }
        List<Long> stacks = details.stream()
                .map(Details::stack)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        Map<Long, List<Stacks.Frame>> frames = Stacks.withIds(trace.database(), stacks);
        stacks.forEach(id -> put(Request.of("stack", "trace", number, "id", id), frames.getOrDefault(id, List.of())));
    }

    private static long finestPixel(Index index, int maxBoxes) {
        if (index.lanes.stream().mapToLong(Lane::events).sum() <= maxBoxes) {
            return 0;
        }
        long pixelNs = Long.highestOneBit(Math.max(1, index.span.length() / 1024));
        while (pixelNs > 1 && boxes(index, pixelNs / 2) <= maxBoxes) {
            pixelNs /= 2;
        }
        return pixelNs;
    }

    private static long boxes(Index index, long pixelNs) {
        long[] count = {0};
        for (int lane = 0; lane < index.lanes.size(); lane++) {
            index.reader(lane).picture(pixelNs, _ -> count[0]++);
        }
        return count[0];
    }

    private void keep(Request request) {
        try {
            responses.put(request.key(), new String(api.respond(request), UTF_8));
        } catch (Problem problem) {
            put(request, Api.Failure.of(problem));
        }
    }

    private void put(Request request, Object response) {
        responses.put(request.key(), new String(Json.of(response), UTF_8));
    }
}
