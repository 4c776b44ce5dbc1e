package dev.warpline.report;

import dev.warpline.analysis.Scope;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Unit;
import dev.warpline.system.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Every report there is: the files in {@code sql/}, and the few that can't be SQL. */
public final class Reports {
    /** What is shown when no report is named. */
    public static final Report DEFAULT = Summary.REPORT;

    public static final List<Report> ALL = Stream.concat(
                    SqlReport.all().stream(),
                    Stream.of(DEFAULT, AdviceReport.REPORT, WhatIfReport.REPORT, TreeReport.REPORT, ModelReport.REPORT))
            .sorted(Comparator.comparingInt(Report::place))
            .toList();

    private Reports() {}

    public static Optional<Report> named(String name) {
        return ALL.stream().filter(report -> report.name().equals(name)).findFirst();
    }

    public static Report required(String name) {
        List<String> names = ALL.stream().map(Report::name).toList();
        return named(name)
                .orElseThrow(() ->
                        new Problem.Usage("There is no report named " + name + ".", Spelling.choices(name, names)));
    }

    /** The notes of a file in {@code sql/shared/}, for a page that is no report. */
    public static List<String> notes(String shared, Scope scope) {
        List<String> notes = new ArrayList<>();
        SqlReport.addNotes(shared, scope, Report.Options.of(true, notes::add));
        return notes;
    }

    public static void printList(Output.Format format, Terminal terminal) {
        Output output = format.open(
                List.of(Column.of("name", "Report", Unit.TEXT), Column.of("question", "Answers", Unit.TEXT)), terminal);
        ALL.forEach(report -> output.row(List.of(report.name(), report.question())));
        output.end();
    }
}
