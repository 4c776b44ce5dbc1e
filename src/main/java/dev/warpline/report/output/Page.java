package dev.warpline.report.output;

import java.util.List;
import java.util.function.Consumer;

/** Headings, prose and short tables, for a terminal or as Markdown. Any text may be a user's. */
public interface Page {
    /** What the reader must see first. */
    void lead(String text);

    void prose(String text);

    /** @param aside a few words after the title, or none */
    void heading(String title, String aside);

    /** Of a list of which no more than {@code most} are shown. */
    default void heading(String title, int most, int all) {
        heading(title, all > most ? "(top " + most + " of " + all + ")" : "");
    }

    Output table(List<Column> columns);

    /** Lines that are laid out by hand, and are safe to show already. */
    void verbatim(Consumer<Terminal> lines);

    static Page of(Output.Format format, Terminal terminal) {
        return format == Output.Format.MARKDOWN ? new MarkdownPage(terminal) : new TerminalPage(terminal);
    }
}
