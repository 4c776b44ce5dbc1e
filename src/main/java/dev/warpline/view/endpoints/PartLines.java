package dev.warpline.view.endpoints;

import dev.warpline.analysis.Cause;
import dev.warpline.analysis.Scope;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Sql;
import dev.warpline.store.Values;
import dev.warpline.system.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One part of the wall time by line. Its rows add up to the overview's figure. */
public final class PartLines {
    private static final List<Column> COLUMNS = List.of(
            Column.of("total_ns", "Time", Unit.DURATION),
            Column.of("percent", "Share", Unit.PERCENT),
            Column.of("label", "Cause", Unit.TEXT),
            Column.of("location", "Line", Unit.PLACE),
            Column.of("source", "Source", Unit.TEXT));

    /** The smallest are joined. */
    private static final String LINES = """
            WITH summed AS (
              SELECT *, row_number() OVER (ORDER BY ns DESC, label, location) > 8 AS rest
              FROM (SELECT label, file || ':' || line AS location, trim(source) AS source, sum(total_ns) AS ns
                    FROM wall_time WHERE gpu IS NULL AND cause IN ($causes) GROUP BY ALL))
            SELECT sum(ns)::BIGINT, 1e2 * sum(ns) / sum(sum(ns)) OVER (), label,
                   if(rest, 'other lines', coalesce(location, 'none of yours')), if(rest, NULL, source)
            FROM summed GROUP BY rest, 3, 4, 5 ORDER BY rest, 1 DESC, 3, 4""";

    private PartLines() {}

    public static ReportRows of(ViewedTrace trace, Request request) {
        Cause.Part part = request.choice("part", Cause.Part.class);
        String causes = Arrays.stream(Cause.values())
                .filter(cause -> cause.part == part)
                .map(cause -> Sql.text(Words.of(cause)))
                .collect(Collectors.joining(", "));
        return trace.analyse(
                Scope.Filter.NONE,
                scope -> ReportRows.of(
                        COLUMNS,
                        new ArrayList<>(scope.database().list(Sql.fill(LINES, Map.of("causes", causes)), Values::all)),
                        List.of(),
                        Map.of()));
    }
}
