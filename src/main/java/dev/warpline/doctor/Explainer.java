package dev.warpline.doctor;

import dev.warpline.importers.Imports;
import dev.warpline.importers.SmallText;
import dev.warpline.store.Database;
import dev.warpline.system.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Recognises known errors in what programs have printed. */
public final class Explainer {
    private static final int MAX_LOG_BYTES = 64 << 20;
    private static final int MAX_LOG_LINES = 2_000_000;
    private static final String PASS_ON_END = "Pass on its end: tail -n 10000 LOG | warpline doctor --explain -";

    private Explainer() {}

    /** Reads a file, or for - standard input. */
    public static Diagnosis explain(Path log) {
        boolean isPiped = log.toString().equals("-");
        String text;
        try (InputStream in = isPiped ? System.in : Files.newInputStream(log)) {
            byte[] bytes = in.readNBytes(MAX_LOG_BYTES + 1);
            if (bytes.length > MAX_LOG_BYTES) {
                throw new Problem(log + " is larger than 64 MB, the limit for a log.", PASS_ON_END);
            }
            text = SmallText.decode(bytes);
            if (text.chars().filter(letter -> letter == '\n').count() > MAX_LOG_LINES) {
                throw new Problem(log + " has more than 2,000,000 lines, the limit for a log.", PASS_ON_END);
            }
        } catch (IOException e) {
            throw Problem.unreadable(log, e, "Name a file that holds the output, or give - and paste it.");
        }
        Diagnosis diagnosis = new Diagnosis();
        if (text.startsWith("SQLite format 3") && !isPiped) {
            explainProfile(log, diagnosis);
        } else {
            String name = isPiped ? "stdin" : log.toString();
            Recogniser.recognise(text)
                    .forEach(seen -> diagnosis.add(seen.finding().at(name + ":" + seen.line())));
        }
        return diagnosis;
    }

    private static void explainProfile(Path file, Diagnosis diagnosis) {
        try (Database database = Database.open(Imports.open(file, (_, _) -> {}))) {
            if (database.number("SELECT count(*) FROM gpu_ops") == 0) {
                diagnosis.add(
                        Fault.found("P6", "This profile holds no GPU work.").at(file));
            }
        }
    }

    /** The faults in a tool's output, without the vague ones. */
    public static List<Finding> knownIn(String output) {
        return Recogniser.recognise(output).stream()
                .filter(seen -> !seen.fault().isVague())
                .map(Recogniser.Sighting::finding)
                .toList();
    }

    /** A proof never fails without a finding. */
    public static void explainFailure(String title, ProcessResult result, Diagnosis diagnosis) {
        List<Finding> known = knownIn(result.output());
        known.stream().filter(finding -> !diagnosis.has(finding.id())).forEach(diagnosis::add);
        if (known.stream().noneMatch(finding -> finding.level() == Finding.Level.ERROR)) {
            diagnosis.add(Fault.found("X1", "\"" + title + "\" failed: " + result.failure() + "."));
        }
    }
}
