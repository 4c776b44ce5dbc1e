package dev.warpline.cli;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.advice.Candidate;
import dev.warpline.cli.console.Console;
import dev.warpline.cli.options.FormatOption;
import dev.warpline.cli.options.SettingFlags;
import dev.warpline.cli.options.TimeConverter;
import dev.warpline.fixes.TryFixes;
import dev.warpline.record.RecordOptions;
import dev.warpline.record.StepClock;
import dev.warpline.record.settings.Settings;
import dev.warpline.report.Spelling;
import dev.warpline.session.Session;
import dev.warpline.system.CommandLines;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "try-fixes",
        description = "Measure candidate fixes on a few steps of a program, with no change to its code.",
        customSynopsis = "warpline try-fixes [OPTIONS] [--] PROGRAM [ARGS...]")
final class TryFixesCommand implements Subcommand {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask. The program will run several times, with its side effects.")
    private boolean yes;

    @Option(
            names = "--budget",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "The most that all runs may take together (default 5m).")
    private long budgetNs = Duration.ofMinutes(5).toNanos();

    @Option(names = "--candidate-env", paramLabel = "K=V", description = "Try this variable too. May be repeated.")
    private List<String> variables = new ArrayList<>();

    @Option(
            names = "--only",
            paramLabel = "KEY",
            split = ",",
            description = "Of Warpline's own candidates, try only these, as in tf32,bf16.")
    private List<String> only = new ArrayList<>();

    @Option(names = "--steps", paramLabel = "N", description = "Time this many steps (default: a few seconds' worth).")
    private @Nullable Integer steps;

    @Mixin
    private final FormatOption output = new FormatOption();

    @Parameters(arity = "1..*", paramLabel = "PROGRAM", hidden = true)
    private List<String> command = List.of();

    @Override
    public int run(Console console) throws IOException {
        check();
        List<Candidate> own = variables.stream().map(Candidate::ofVariable).toList();
        RecordOptions settings = SettingFlags.fromFiles(Settings.FileUse.ALL, console);
        if (!yes && !agrees(console)) {
            console.tell("Nothing was run.");
            return 1;
        }
        Session.startEngine();
        TryFixes.Request request =
                new TryFixes.Request(command, settings, own, only, budgetNs, steps == null ? 0 : steps);
        TryFixes.run(request, output.format, console.out, activity -> {
            console.tell(activity);
            console.progress.countSeconds("Running");
        });
        return 0;
    }

    private void check() {
        if (Platform.IS_WINDOWS || Platform.IS_MAC) {
            throw new Problem(
                    "try-fixes works on Linux only.", "Make the change by hand, and compare with `warpline diff`.");
        }
        if (steps != null && (steps < TryFixes.MIN_STEPS || steps > StepClock.MAX_TIMED_STEPS)) {
            throw new Problem.Usage(
                    "--steps " + steps + " is out of range.",
                    "Give " + TryFixes.MIN_STEPS + " to " + StepClock.MAX_TIMED_STEPS + ".");
        }
        if (budgetNs <= 0) {
            throw new Problem.Usage("--budget leaves no time.", "Write it like --budget 5m.");
        }
        List<String> keys = Candidate.keys();
        for (String key : only) {
            if (!keys.contains(key)) {
                throw new Problem.Usage("There is no candidate named " + key + ".", Spelling.choices(key, keys));
            }
        }
    }

    private boolean agrees(Console console) throws IOException {
        String warning = CommandLines.quote(command) + " will run several times, for up to " + Figures.time(budgetNs)
                + " in all, with its side effects: it may overwrite its checkpoints and logs.";
        Path input = Path.of("/proc/self/fd/0");
        boolean isTerminal = Files.isSymbolicLink(input)
                && Files.readSymbolicLink(input).toString().matches("/dev/(pts/|tty|console).*");
        if (!isTerminal || console.err.columns() == 0) {
            throw new Problem.Usage(warning, "There is no terminal to ask at, so add --yes before the program.");
        }
        console.tell(warning);
        console.err.out().print("Go on? [y/N] ");
        console.err.out().flush();
        String answer = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).readLine();
        return answer != null && answer.strip().matches("(?i)y|yes");
    }
}
