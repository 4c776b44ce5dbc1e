package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.Span;
import dev.warpline.analysis.graph.Site;
import dev.warpline.analysis.graph.Sites;
import dev.warpline.store.Database;
import java.util.List;
import java.util.Objects;

/**
 * The samples of one thread in one state and stack.
 *
 * @param ns in a step
 * @param communicates whether the thread is one of Gloo's, which run collectives on the CPU
 * @param startsUp whether its process was importing or compiling
 * @param seen from the first to the last
 */
record Activity(
        Site site,
        double ns,
        long process,
        long thread,
        boolean isMain,
        boolean communicates,
        String state,
        String inside,
        boolean startsUp,
        Span seen)
        implements Timed {
    static List<Activity> read(Database database, Period period, Sites sites) {
        return database.list(
                period.query("samples"),
                row -> new Activity(
                        sites.get(sites.ofStack(row.number("stack_id"))),
                        row.real("ns") / (double) period.steps(),
                        row.number("process"),
                        row.number("thread"),
                        row.flag("is_main"),
                        row.flag("communicates"),
                        row.textOrEmpty("state"),
                        row.textOrEmpty("inside"),
                        row.flag("starts_up"),
                        new Span(row.number("first_ns"), row.number("last_ns"))));
    }

    static Span spanOf(List<Activity> rows) {
        return new Span(
                rows.stream().mapToLong(one -> one.seen().start()).min().orElseThrow(),
                rows.stream().mapToLong(one -> one.seen().end()).max().orElseThrow());
    }

    /** The text of its line, or empty. */
    String source() {
        return Objects.requireNonNullElse(site.source(), "");
    }

    boolean isReady() {
        return state.equals("running") || state.equals("runnable");
    }

    boolean isInside(String part) {
        return inside.contains(part);
    }
}
