package dev.warpline.doctor;

import dev.warpline.analysis.Figures;
import dev.warpline.report.Secrets;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Text;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Values;
import dev.warpline.system.Words;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows a diagnosis. The other formats are for passing on, so they hold no secrets. */
public record DiagnosisPrinter(Diagnosis diagnosis, Terminal terminal, Map<String, String> environment) {
    private static final int MAX_OUTPUT_LINES = 12;
    private static final int MIN_SECRET_LENGTH = 6;

    /** The screen ends with {@code allClear} where nothing was found. */
    public void print(Output.Format format, String allClear) {
        switch (format) {
            case TABLE -> printScreen(allClear);
            case CSV -> printFindings(format);
            case MARKDOWN -> printMarkdown();
            case JSON -> printJson();
        }
    }

    private void printScreen(String allClear) {
        String last = "";
        for (Diagnosis.Item item : diagnosis.inventory) {
            line(String.format(Locale.ROOT, "%-17s%s", item.topic().equals(last) ? "" : item.topic(), item.text()));
            last = item.topic();
        }
        if (!diagnosis.proofs.isEmpty()) {
            line("");
            diagnosis.proofs.forEach(this::printProof);
        }
        List<Finding> findings = diagnosis.findings();
        boolean isFirst = diagnosis.inventory.isEmpty();
        for (Finding finding : findings) {
            terminal.out().print(isFirst ? "" : "\n");
            isFirst = false;
            terminal.say(
                    Words.of(finding.level()) + " " + finding.id() + ": ",
                    finding.place().isEmpty() ? finding.fact() : finding.place() + ": " + finding.fact());
            terminal.paragraph("Cause: " + finding.cause());
            terminal.paragraph("Fix: " + finding.fix());
            finding.paste().lines().forEach(pasted -> line("      " + pasted));
        }
        terminal.out().print(isFirst ? "" : "\n");
        line(findings.isEmpty() ? allClear : tally(findings));
    }

    private void printProof(Diagnosis.Proof proof) {
        if (proof.result() == Diagnosis.Result.SKIPPED) {
            line("skipped  " + proof.name() + ": " + proof.output());
            return;
        }
        boolean passed = proof.result() == Diagnosis.Result.PASSED;
        line(String.format(
                Locale.ROOT, "%-9s%s, %.2f s", passed ? "ok" : "FAILED", proof.name(), proof.timeNs() / 1e9));
        line("           $ " + proof.command());
        List<String> lines = passed ? List.of() : proof.output().lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            if (i < MAX_OUTPUT_LINES || i == lines.size() - 1) {
                line("           " + lines.get(i));
            } else if (i == MAX_OUTPUT_LINES) {
                line("           … (--format json has all of it)");
            }
        }
    }

    private static String tally(List<Finding> findings) {
        List<Finding.Level> levels = findings.stream().map(Finding::level).toList();
        return Stream.of(Finding.Level.values())
                .map(level -> Figures.count(Collections.frequency(levels, level), Words.of(level)))
                .collect(Collectors.joining(", ", "", "."));
    }

    private void line(String text) {
        terminal.out().println(Text.safe(text));
    }

    private void printJson() {
        terminal.out().print("{\n\"findings\": ");
        printFindings(Output.Format.JSON);
        terminal.out().print(",\n\"stock\": ");
        printRows(Output.Format.JSON, diagnosis.inventory, "topic", "text");
        terminal.out().print(",\n\"proofs\": ");
        printRows(Output.Format.JSON, diagnosis.proofs, "name", "result", "command", "output", "time_ns");
        terminal.out().println("}");
    }

    private void printMarkdown() {
        printFindings(Output.Format.MARKDOWN);
        printRows(Output.Format.MARKDOWN, diagnosis.inventory, "topic", "text");
        printRows(Output.Format.MARKDOWN, diagnosis.proofs, "name", "result", "command");
    }

    private void printFindings(Output.Format format) {
        printRows(format, diagnosis.findings(), "id", "level", "place", "fact", "cause", "fix", "paste");
    }

    private void printRows(Output.Format format, List<? extends Record> rows, String... names) {
        List<Column> columns = Stream.of(names)
                .map(name -> new Column(name, name, Unit.TEXT, false))
                .toList();
        Output output = format.open(columns, terminal);
        for (Record row : rows) {
            output.row(Stream.of(names)
                    .map(Values.of(row)::value)
                    .map(cell -> cell instanceof String text ? hide(text) : cell)
                    .toList());
        }
        output.end();
    }

    /** A compiler may repeat the value of any variable. */
    private String hide(String text) {
        String shown = text;
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            String value = variable.getValue();
            if (value.length() >= MIN_SECRET_LENGTH
                    && !value.startsWith("/")
                    && Secrets.hide(variable.getKey(), value).equals(Secrets.HIDDEN)) {
                shown = shown.replace(value, Secrets.HIDDEN);
            }
        }
        return Secrets.hideIn(shown);
    }
}
