package dev.warpline.counters;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.Scope;
import dev.warpline.importers.Imports;
import dev.warpline.importers.ncu.Ncu;
import dev.warpline.record.ChildStarter;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.Recording;
import dev.warpline.report.output.Text;
import dev.warpline.session.Session;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.system.Progress;
import dev.warpline.trace.Loss;
import dev.warpline.trace.ProcessInfo;
import dev.warpline.trace.Row;
import dev.warpline.trace.kernel.KernelLine;
import dev.warpline.trace.kernel.KernelMetric;
import dev.warpline.trace.kernel.KernelProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** Reads the counters of a trace's heaviest kernels in another run of its program, and adds them to the trace. */
public final class AnalyzeKernels implements AutoCloseable {
    private static final int MAX_QUOTE = 300;

    private final Request request;
    private final Consumer<String> activity;
    private final Consumer<String> warnings;
    private final Path folder =
            Files.createTempDirectory(Platform.temporaryFolder(System.getenv()), "warpline-counters-");
    private final Path output = folder.resolve("output");
    private volatile ChildStarter starter = new ChildStarter(output);

    /**
     * What the user asked for.
     *
     * @param export where to keep ncu's own report
     */
    public record Request(
            Optional<Ncu> ncu,
            List<String> command,
            List<Pattern> kernels,
            int top,
            long timeoutNs,
            @Nullable Path export) {}

    public AnalyzeKernels(Request request, Consumer<String> activity, Consumer<String> warnings) throws IOException {
        this.request = request;
        this.activity = activity;
        this.warnings = warnings;
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Records the program until it ends, or has used a GPU for this long. */
    public TraceFolder record(RecordOptions options, long lengthNs) throws IOException {
        if (request.ncu.isEmpty()) {
            throw NcuFailures.notFound();
        }
        activity.accept("Recording the program, for up to " + Figures.time(lengthNs) + " of its GPU work.");
        AtomicBoolean hasStarted = new AtomicBoolean();
        AtomicBoolean wasEnded = new AtomicBoolean();
        Recording.Result result =
                Recording.run(starter, options, request.command, Progress.NONE, new Recording.Listener() {
                    @Override
                    public void started(long pid) {}

                    @Override
                    public void usesGpu(ProcessInfo process) {
                        if (!hasStarted.getAndSet(true)) {
                            endAfter(lengthNs, wasEnded);
                        }
                    }
                });
        starter.kill();
        Optional.ofNullable(result.warning()).ifPresent(warnings);
        if (result.status() != 0 && !wasEnded.get()) {
            warnings.accept("The program failed with exit status " + result.status() + "." + lastWords());
        }
        return result.trace();
    }

    public void addCounters(Session session) throws IOException {
        Database trace = session.scope(Scope.Filter.NONE).database();
        Selection selection = Selection.of(trace, request.kernels, request.top, warnings);
        NcuRun run;
        try {
            run = collect(selection);
        } catch (Problem problem) {
            throw new Problem(
                    String.valueOf(problem.getMessage()),
                    problem.fix() + " " + selection.withoutCounters(trace),
                    problem);
        }
        if (request.export != null) {
            Files.copy(run.report(), request.export, StandardCopyOption.REPLACE_EXISTING);
        }
        Set<String> measured = add(run, session.folder());
        List<Selection.Kernel> missed = selection.kernels().stream()
                .filter(kernel -> !measured.contains(kernel.name()))
                .toList();
        if (!missed.isEmpty()) {
            warnings.accept("No launch of " + Selection.names(missed) + " was measured. This run may differ from the"
                    + " trace's, or the limit of " + Selection.MAX_LAUNCHES + " launches came first: use --kernel.");
        }
    }

    private NcuRun collect(Selection selection) throws IOException {
        NcuRun run = new NcuRun(request.ncu.orElseThrow(NcuFailures::notFound), folder);
        activity.accept("Reading the counters of " + Selection.names(selection.kernels())
                + " under ncu, which then ends the program.");
        List<String> options = Stream.concat(NcuRun.ANALYSIS.stream(), selection.ncuOptions().stream())
                .toList();
        starter = new ChildStarter(output);
        AtomicBoolean timedOut = new AtomicBoolean();
        endAfter(request.timeoutNs, timedOut);
        int status = starter.run(run.command(options, request.command), _ -> {});
        starter.kill();
        Optional<Problem> failure = timedOut.get()
                ? Optional.of(
                        new Problem(
                                "ncu was ended after " + Figures.time(request.timeoutNs) + ".",
                                "Raise --timeout. If a kernel waits for another, it hangs when replayed: choose others with --kernel."))
                : NcuFailures.in(run.log() + "\n" + String.join("\n", starter.lastLines()));
        if (!run.hasReport()) {
            throw failure.orElse(new Problem(
                    "The program ended" + (status == 0 ? "" : " with exit status " + status)
                            + " before it launched the trace's kernels." + lastWords(),
                    "Name the command that the trace was recorded from, or leave the trace out."));
        }
        failure.ifPresent(problem -> warnings.accept(problem.getMessage() + " " + problem.fix()));
        return run;
    }

    /** Gives the names of the kernels. No part is written unless the whole report can be read. */
    private Set<String> add(NcuRun run, TraceFolder trace) throws IOException {
        long now = System.currentTimeMillis();
        // Clear of the ids that earlier runs have added.
        long firstId = now * Selection.MAX_LAUNCHES;
        Set<String> names = new HashSet<>();
        TraceWriter writer = new TraceWriter(trace, "counters-" + UUID.randomUUID());
        Imports.readNcuReport(run.ncu(), run.report(), folder, row -> {
            switch (row) {
                case KernelProfile profile -> {
                    profile.profileId += firstId;
                    profile.process = Row.NULL;
                    profile.addedMs = now;
                    names.add(profile.name);
                }
                case KernelMetric metric -> metric.profileId += firstId;
                case KernelLine line -> line.profileId += firstId;
                case Loss loss -> loss.process = Row.NULL;
                default -> {
                    return;
                }
            }
            writer.add(row);
        });
        writer.close();
        return names;
    }

    private void endAfter(long nanoseconds, AtomicBoolean hasStruck) {
        ChildStarter current = starter;
        CompletableFuture.delayedExecutor(nanoseconds, TimeUnit.NANOSECONDS).execute(() -> {
            hasStruck.set(true);
            current.kill();
        });
    }

    private String lastWords() throws IOException {
        List<String> lines = starter.lastLines();
        return lines.isEmpty() ? "" : " It said: " + Text.cut(lines.getFirst(), MAX_QUOTE);
    }

    @Override
    public void close() {
        starter.kill();
        FileUtils.deleteQuietly(folder.toFile());
    }
}
