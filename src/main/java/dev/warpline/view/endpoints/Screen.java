package dev.warpline.view.endpoints;

import dev.warpline.report.Report;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Output;
import dev.warpline.report.output.Page;
import dev.warpline.report.output.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A report as the terminal lays it out, for one whose rows are meant for programs. */
public record Screen(List<Block> blocks) {
    private static final int WIDTH = 96;

    /** The parts of a {@link Page}. */
    public enum Kind {
        HEADING,
        PROSE,
        VERBATIM,
        TABLE
    }

    /** Text, or a table. */
    public record Block(Kind kind, String text, @Nullable ReportRows table) {}

    public static Screen of(ViewedTrace trace, Request request) {
        Report.Screen screen = ReportRows.report(request).screen();
        if (screen == null) {
            throw Request.wrong("screen");
        }
        Blocks page = new Blocks(new ArrayList<>(), trace.kernelLabels);
        return trace.analyse(request.filter(), scope -> {
            screen.print(scope, Report.Options.of(true, page::prose), page);
            return new Screen(page.all);
        });
    }

    private record Blocks(List<Block> all, Map<String, String> labels) implements Page {
        @Override
        public void lead(String text) {
            heading(text, "");
        }

        @Override
        public void prose(String text) {
            all.add(new Block(Kind.PROSE, text, null));
        }

        @Override
        public void heading(String title, String aside) {
            all.add(new Block(Kind.HEADING, (title + " " + aside).strip(), null));
        }

        @Override
        public Output table(List<Column> columns) {
            List<List<? extends @Nullable Object>> rows = new ArrayList<>();
            return new Output() {
                @Override
                public void row(List<? extends @Nullable Object> values) {
                    rows.add(values);
                }

                @Override
                public void end() {
                    all.add(new Block(Kind.TABLE, "", ReportRows.of(columns, rows, List.of(), labels)));
                }
            };
        }

        @Override
        public void verbatim(Consumer<Terminal> lines) {
            StringWriter text = new StringWriter();
            lines.accept(new Terminal(new PrintWriter(text), WIDTH, false));
            all.add(new Block(Kind.VERBATIM, text.toString(), null));
        }
    }
}
