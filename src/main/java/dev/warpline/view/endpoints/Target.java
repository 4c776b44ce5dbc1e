package dev.warpline.view.endpoints;

import dev.warpline.analysis.Scope;
import dev.warpline.store.Sql;
import dev.warpline.trace.IdSet;
import dev.warpline.view.index.Index;
import dev.warpline.view.index.Name;
import dev.warpline.view.index.SampleTracks;
import dev.warpline.view.index.Track.Kind;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The events that a search or a link means. */
sealed interface Target {
    Hits find(ViewedTrace trace);

    /** A link gives a {@code name}, a {@code layer}, or a {@code file} and a {@code line}. A user types {@code text}. */
    static Target of(Index index, Request request) {
        if (request.has("file") && !request.text("measure").equals("samples")) {
            return Work.ofLine(request.text("file"), request.number("line"));
        }
        if (request.has("layer")) {
            return Work.ofLayer(request.text("layer"), request.text("measure").equals("backward"));
        }
        if (request.has("file")) {
            String place = SampleTracks.titleEnding(request.text("file"), request.number("line"));
            return Names.exactly(Names.where(
                    index, name -> name.kind() == Kind.FRAMES && name.text().endsWith(place)));
        }
        if (request.has("name")) {
            return Names.exactly(Names.where(
                    index,
                    name -> name.text().equals(request.text("name"))
                            && (!request.has("style") || name.style().equals(request.text("style")))
                            && (!request.has("kind") || name.kind() == request.choice("kind", Kind.class))));
        }
        return Names.typed(index, request.wanted("text"));
    }

    /** @param near the names that hold a typed text, which is all of a chosen one */
    record Names(BitSet chosen, BitSet near) implements Target {
        private static final Set<Kind> UNSEARCHED = EnumSet.of(Kind.ACTIVITY, Kind.CRITICAL, Kind.COUNTER);

        static Names exactly(BitSet chosen) {
            return new Names(chosen, new BitSet());
        }

        static Names typed(Index index, String wanted) {
            BitSet holding = where(index, name -> Request.plain(name.label()).contains(wanted));
            // A kernel's template arguments name much that it is not, so its short name comes first.
            if (holding.isEmpty()) {
                return exactly(where(index, name -> Request.plain(name.text()).contains(wanted)));
            }
            BitSet whole = where(index, name -> Request.plain(name.label()).equals(wanted));
            if (whole.isEmpty()) {
                return exactly(holding);
            }
            holding.andNot(whole);
            return new Names(whole, holding);
        }

        private static BitSet where(Index index, Predicate<Name> matches) {
            BitSet numbers = new BitSet();
            for (int number = 0; number < index.names.size(); number++) {
                Name name = index.names.get(number);
                numbers.set(number, name.count() > 0 && !UNSEARCHED.contains(name.kind()) && matches.test(name));
            }
            return numbers;
        }

        @Override
        public Hits find(ViewedTrace trace) {
            List<Name> names = chosen.stream().mapToObj(trace.index.names::get).toList();
            return Hits.among(
                    trace.index,
                    names.stream().map(Name::kind).collect(Collectors.toSet()),
                    names.stream().mapToLong(Name::first).min().orElse(0),
                    names.stream().mapToLong(Name::last).max().orElse(0),
                    event -> chosen.get(event.name));
        }
    }

    /**
     * The GPU work of some stacks. That of a fused kernel is each of its parts'.
     *
     * @param stacks a query of their ids
     * @param pass a condition on {@code backward}
     */
    record Work(String stacks, String pass) implements Target {
        /** With what it calls. */
        static Work ofLine(String file, long line) {
            return new Work(
                    "SELECT stack_id FROM stack_frames WHERE NOT library AND file = " + Sql.text(file) + " AND line = "
                            + line,
                    "true");
        }

        /** With its children. */
        static Work ofLayer(String name, boolean backward) {
            return new Work(
                    "SELECT stack_id FROM stack_layers s JOIN layer_tree t ON t.name = s.layer WHERE list_contains(lineage,"
                            + " (SELECT id FROM layer_tree WHERE NOT outside AND name = " + Sql.text(name) + "))",
                    "coalesce(backward, false) = " + backward);
        }

        private String isOfIt() {
            return "coalesce(part, stack_id) IN (" + stacks + ")";
        }

        /** Its operations, and its share of their time. */
        Search.Match total(ViewedTrace trace) {
            String sql = """
                    SELECT sum(n), sum(share_ns) FROM (
                      SELECT any_value(n) AS n, sum(portion(ns, low, high)) AS share_ns
                      FROM (SELECT stack_id, count(*) AS n, sum(end_ns - start_ns) AS ns FROM gpu_ops
                            WHERE end_ns IS NOT NULL AND %s GROUP BY stack_id)
                           LEFT JOIN stack_shares USING (stack_id) WHERE %s GROUP BY stack_id)""".formatted(pass, isOfIt());
            return trace.analyse(
                    Scope.Filter.NONE,
                    scope -> scope.database()
                            .list(
                                    sql,
                                    row -> new Search.Match(
                                            null,
                                            "GPU work",
                                            "busy",
                                            Kind.OPS,
                                            row.numberOrZero(1),
                                            row.numberOrZero(2),
                                            true))
                            .getFirst());
        }

        @Override
        public Hits find(ViewedTrace trace) {
            String sql =
                    "SELECT op_id FROM gpu_ops LEFT JOIN stack_shares USING (stack_id) WHERE end_ns IS NOT NULL AND "
                            + pass + " AND " + isOfIt();
            IdSet ids = trace.analyse(Scope.Filter.NONE, scope -> {
                IdSet found = new IdSet();
                scope.database().scan(sql, row -> found.add(row[0]));
                return found;
            });
            return Hits.among(
                    trace.index, Set.of(Kind.OPS), Long.MIN_VALUE, Long.MAX_VALUE, event -> ids.contains(event.id));
        }
    }
}
