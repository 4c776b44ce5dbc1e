package dev.warpline.live;

import static dev.warpline.analysis.Figures.bytes;
import static dev.warpline.analysis.Figures.count;
import static dev.warpline.analysis.Figures.percent;
import static dev.warpline.analysis.Figures.share;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.Failure;
import dev.warpline.report.AdviceScreen;
import dev.warpline.report.Diagnostics;
import dev.warpline.report.Recommendation;
import dev.warpline.report.SplitBars;
import dev.warpline.report.Summary;
import dev.warpline.report.SummaryTables;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Page;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Text;
import dev.warpline.session.Follower.Status;
import dev.warpline.store.Values;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleFunction;

/** Lays a {@link RecentState} out in as many lines as a terminal has. */
public final class LiveScreen {
    private static final String BARS = "▁▂▃▄▅▆▇█";
    private static final int MAX_BARS = 30;
    private static final int LABEL = 8;
    private static final long MIN_BYTES = 1000;
    private static final long MIN_PAUSE_NS = 1_000_000_000;
    private static final Map<String, String> MEMORY = Map.of(
            "device", "on devices",
            "tensors", "in tensors",
            "host_tensors", "in CPU tensors",
            "resident", "resident");

    private static final Set<String> OF_WORK = Set.of("gpu_ns", "launches", "bytes", "backward_ns");

    /** From the fullest to the barest. */
    private static final List<Detail> DETAILS = List.of(
            new Detail(8, 3, true),
            new Detail(5, 3, true),
            new Detail(5, 2, true),
            new Detail(4, 1, true),
            new Detail(3, 1, true),
            new Detail(3, 1, false),
            new Detail(2, 1, false),
            new Detail(1, 1, false),
            new Detail(1, 0, false));

    private final RecentState state;
    private final Summary summary;
    private final Terminal terminal;
    private final Page page;

    private record Detail(int rows, int advice, boolean bars) {}

    private LiveScreen(RecentState state, Terminal terminal) {
        this.state = state;
        this.terminal = terminal;
        summary = state.summary();
        page = Page.of(Output.Format.TABLE, terminal);
    }

    /** @param columns 0 for a pipe or a file */
    public static List<String> lines(RecentState state, int columns, int height, boolean colour) {
        List<String> lines = List.of();
        for (Detail detail : DETAILS) {
            StringWriter text = new StringWriter();
            new LiveScreen(state, new Terminal(new PrintWriter(text), columns, colour)).print(detail);
            lines = text.toString().lines().toList();
            if (lines.size() <= height) {
                return lines;
            }
        }
        return lines.subList(0, height);
    }

    private void print(Detail detail) {
        title();
        if (state.windowNs() == 0) {
            page.prose(
                    state.status() == Status.ENDED ? "Nothing was recorded at its end." : "Nothing is being recorded.");
            return;
        }
        page.heading("The last " + time(state.windowNs()), estimates());
        steps();
        devices(Math.max(2, detail.rows));
        memory();
        if (state.knowsWork()) {
            terminal.out().println();
            page.prose(Recommendation.of(state.verdict()));
            SplitBars bars = new SplitBars(state.split(), state.windowNs(), List.of());
            if (detail.bars && bars.isKnown()) {
                bars.print(terminal);
            }
        }
        Set<String> hidden = state.knowsWork() ? Set.of("bytes", "backward_ns") : OF_WORK;
        SummaryTables.table(page, "Your lines", Summary.LINES, state.lines(), detail.rows, hidden);
        if (state.knowsWork()) {
            SummaryTables.table(
                    page, "Kernels", Summary.KERNELS, summary.kernels(), detail.rows, Set.of("min_ns", "max_ns"));
            AdviceScreen.printTop(summary.advice(), detail.advice, page);
        }
    }

    private String estimates() {
        return state.tracedShare() < 1 && state.knowsWork()
                ? "(the GPU's figures are estimates, from " + percent(100 * state.tracedShare()) + " of it)"
                : "";
    }

    private void title() {
        String standing = switch (state.status()) {
            case RECORDING -> "recording for ";
            case SILENT -> "no answer from the recorder; stored up to ";
            case ENDED -> (summary.failures().isEmpty() ? "ended" : Failure.describe(summary.failures())) + " after ";
        };
        Duration elapsed = Duration.ofNanos(state.elapsedNs());
        standing += String.format(
                Locale.ROOT, "%d:%02d:%02d", elapsed.toHours(), elapsed.toMinutesPart(), elapsed.toSecondsPart());
        int room = Math.max(1, terminal.proseColumns() - standing.length() - 2);
        terminal.out()
                .println(terminal.bold(Text.fit(Text.safe(summary.command()), room, false)) + "  "
                        + (state.status() == Status.RECORDING
                                ? terminal.accent(standing)
                                : terminal.warning(standing)));
        for (Diagnostics.Loss loss : state.losses()) {
            terminal.say("warning: ", loss.sentence());
        }
    }

    private void steps() {
        RecentSteps steps = state.steps();
        if (steps == null) {
            row("Step", List.of(state.knowsWork() ? "no loop seen" : "not known"));
            return;
        }
        List<String> facts = new ArrayList<>(List.of((steps.estimated() ? "about " : "") + time(steps.stepNs())));
        long slowestNs = steps.slowestNs();
        if (state.status() != Status.ENDED && steps.sinceLastNs() > Math.max(3 * slowestNs, MIN_PAUSE_NS)) {
            facts.add("none for " + time(steps.sinceLastNs()));
        }
        facts.addAll(List.of(
                history(steps.timesNs(), slowestNs), "slowest " + time(slowestNs), count(steps.count(), "step")));
        row("Step", facts);
    }

    /** Each bar is the slowest of its steps, so that none hides. */
    private static String history(List<Long> steps, long slowestNs) {
        int bars = Math.min(MAX_BARS, steps.size());
        StringBuilder history = new StringBuilder();
        for (int i = 0; i < bars; i++) {
            long ns = Collections.max(steps.subList(i * steps.size() / bars, (i + 1) * steps.size() / bars));
            history.append(BARS.charAt((int) (ns * BARS.length() / (slowestNs + 1))));
        }
        return history.toString();
    }

    private void devices(int most) {
        if (!state.knowsWork()) {
            row(
                    "GPU",
                    List.of(
                            state.tracedShare() == 0
                                    ? "not traced"
                                    : "traced for only " + percent(100 * state.tracedShare()) + " of the time"));
        } else if (state.devices().size() != 1) {
            String busy = share(summary.busyNs(), state.windowNs()) + " busy";
            row("GPU", List.of(state.usesGpu() ? busy : "no work seen"));
        }
        for (Values device : state.devices().stream().limit(most).toList()) {
            List<String> facts = new ArrayList<>();
            add(facts, device, "busy", ratio -> percent(100 * ratio) + " busy");
            add(facts, device, "tensor", ratio -> "tensor cores " + percent(100 * ratio));
            add(facts, device, "sm", ratio -> "SMs " + percent(100 * ratio));
            add(facts, device, "dram", ratio -> "DRAM " + percent(100 * ratio));
            add(facts, device, "used_bytes", used -> bytes(used) + " of " + bytes(device.real("total_bytes")));
            add(facts, device, "watts", watts -> Math.round(watts) + " W");
            facts.add(Text.safe(device.textOrEmpty("name")));
            row("GPU " + device.text("device"), facts);
        }
        if (state.devices().size() > most) {
            row("", List.of("and " + count(state.devices().size() - most, "other")));
        }
    }

    private static void add(List<String> facts, Values device, String column, DoubleFunction<String> words) {
        if (device.value(column) != null) {
            facts.add(words.apply(device.real(column)));
        }
    }

    private void memory() {
        List<String> facts = state.memory().stream()
                .filter(held -> held.bytes() >= MIN_BYTES)
                .map(held -> bytes(held.bytes()) + " " + MEMORY.getOrDefault(held.kind(), Text.safe(held.kind())))
                .toList();
        if (!facts.isEmpty()) {
            row("Memory", facts);
        }
    }

    /** The facts that fit, most important first. */
    private void row(String label, List<String> facts) {
        String head = Text.pad(label + " ", LABEL, false);
        int room = Math.max(1, terminal.proseColumns() - head.length());
        List<String> shown = new ArrayList<>(facts);
        while (shown.size() > 1 && Text.width(String.join("   ", shown)) > room) {
            shown.removeLast();
        }
        terminal.out().println(terminal.bold(head) + Text.fit(String.join("   ", shown), room, false));
    }
}
