package dev.warpline.nvprof;

import dev.warpline.report.output.Text;
import dev.warpline.system.Problem;
import java.io.PrintWriter;

/** Where the profiler's text goes. Banners carry a prefix that names the process; table rows do not. */
record Printer(PrintWriter out, String prefix) {
    static final String NO_PROCESS = "======== ";

    Printer forProcess(long pid) {
        return new Printer(out, "==" + pid + "== ");
    }

    void banner(String text) {
        line(prefix + text);
    }

    void warning(String text) {
        banner("Warning: " + text);
    }

    void error(Problem problem) {
        ("Error: " + problem.getMessage()).lines().forEach(this::banner);
        banner(problem.fix());
    }

    /** A blank line, then a banner. */
    void section(String title) {
        line("");
        banner(title);
    }

    void line(String text) {
        out.append(Text.safe(text)).append('\n');
    }

    /** nvprof quotes all text, whether it needs it or not. */
    static String quoted(String text) {
        return '"' + Text.withoutFormula(text).replace("\"", "\"\"") + '"';
    }
}
