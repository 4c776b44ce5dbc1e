package dev.warpline.report;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.advice.Findings;
import dev.warpline.analysis.derive.Derived;
import dev.warpline.report.output.Column;
import dev.warpline.report.output.Sentence;
import dev.warpline.report.output.Unit;
import dev.warpline.store.Engine;
import dev.warpline.store.Sql;
import dev.warpline.store.SqlFiles;
import dev.warpline.store.Values;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A report that is a file in {@code sql/}, named as the report is. Lines of the form {@code -- key: text} describe it:
 *
 * <pre>
 * -- question: Which kernels take the GPU's time?
 * -- place: 120                             where it comes in the list
 * -- portable: op_kinds                     Spark can run it too, after it has derived these tables
 * -- trait: LISTS_KERNELS                   a Report.Trait
 * -- column: total_ns DURATION Time         its name in the query, its Unit, and its heading
 * -- optional: min_ns DURATION Min          a table may leave it out
 * -- data: kind TEXT                        only in CSV and JSON
 * -- shown: memory TEXT Memory              only in tables, which may leave it out
 * -- always shown: label TEXT Cause         only in tables
 * -- hidden: grid_size COUNT                in no output: it only orders another
 * -- sorted by: roof_percent                the column that orders the one before this line
 * -- note: Idle for {idle_ns DURATION}.     a Sentence, said once for each row of the query that follows
 * -- evidence: job_stragglers               a note with the evidence of each finding in that table
 * -- if empty: The trace has no copies.     said when the report has no rows
 * -- include: missing-data                  the lines of sql/shared/missing-data.sql
 * </pre>
 *
 * <p>In a query {@code $origin} is the start of the trace, {@code $wall} the length of the scope, {@code $brief}
 * whether people will read the rows, {@code $sorted} whether they will be put in another order, and {@code $all_frames} whether library frames stand by themselves.
 */
final class SqlReport implements Report.Portable {
    private static final String FOLDER = "sql/";
    private static final Pattern KEY = Pattern.compile(
            "-- (question|place|portable|trait|column|optional|data|shown|always shown|hidden|sorted by|note|evidence|if empty|include): (.*)");

    private record Note(Function<Values, String> sentence, StringBuilder sql) {}

    private final List<Column> columns = new ArrayList<>();
    private final Set<Report.Trait> traits = EnumSet.noneOf(Report.Trait.class);
    private final StringBuilder sql = new StringBuilder();
    private final List<Note> notes = new ArrayList<>();
    private final List<String> portableTables = new ArrayList<>();
    private String question = "";
    private int place;
    private @Nullable String ifEmpty;

    private SqlReport(String text) {
        read(text);
    }

    static List<Report> all() {
        return SqlFiles.list(SqlReport.class, FOLDER).stream()
                .map(SqlReport::named)
                .toList();
    }

    static Report named(String name) {
        return parse(name, file(name));
    }

    static Report parse(String name, String text) {
        SqlReport file = new SqlReport(text);
        Report.Rows<Values> rows = file.portableTables.isEmpty() ? file::runHere : file;
        return new Report(name, file.question, file.place, file.columns, rows, null, file.traits);
    }

    /** The notes of a shared file, for a report that is no file. */
    static void addNotes(String shared, Scope scope, Report.Options options) {
        new SqlReport(file("shared/" + shared))
                .addNotes(scope.database(), query -> Sql.fill(query, Map.of("origin", scope.origin())), options);
    }

    private static String file(String name) {
        return SqlFiles.read(SqlReport.class, FOLDER + name);
    }

    private void read(String lines) {
        for (String line : lines.lines().toList()) {
            Matcher key = KEY.matcher(line);
            if (!key.matches()) {
                (notes.isEmpty() ? sql : notes.getLast().sql).append(line).append('\n');
                continue;
            }
            String text = key.group(2);
            switch (key.group(1)) {
                case "question" -> question = text;
                case "place" -> place = Integer.parseInt(text);
                case "portable" -> portableTables.addAll(List.of(text.split(" ")));
                case "trait" -> traits.add(Report.Trait.valueOf(text));
                case "sorted by" -> columns.add(columns.removeLast().sortedBy(text));
                case "note" -> notes.add(new Note(row -> Sentence.of(text, row::value), new StringBuilder()));
                case "evidence" ->
                    notes.add(new Note(
                            row -> new Recommendation(row.as(Findings.class).finding()).evidence(),
                            new StringBuilder("SELECT * FROM " + text)));
                case "if empty" -> ifEmpty = text;
                case "include" -> read(file("shared/" + text));
                default -> addColumn(key.group(1), text.split(" ", 3));
            }
        }
    }

    private void addColumn(String kind, String[] words) {
        boolean optional = !kind.equals("column") && !kind.equals("always shown");
        Column column = new Column(words[0], words.length > 2 ? words[2] : "", Unit.valueOf(words[1]), optional);
        columns.add(kind.endsWith("shown") || kind.equals("hidden") ? column.onlyInTables() : column);
    }

    @Override
    public void produce(Scope scope, Report.Options options, Consumer<Values> rows) {
        runHere(scope, options, rows);
    }

    private void runHere(Scope scope, Report.Options options, Consumer<Values> rows) {
        run(scope.database(), scope.origin(), scope.span().length(), options, rows);
    }

    @Override
    public void produce(Engine engine, long origin, Report.Options options, Consumer<Values> rows) {
        Derived.keepIn(engine, portableTables);
        run(engine, origin, 0, options, rows);
    }

    private void run(Engine engine, long origin, long wall, Report.Options options, Consumer<Values> rows) {
        UnaryOperator<String> filled = query -> Sql.fill(
                query,
                Map.of(
                        "origin",
                        origin,
                        "wall",
                        wall,
                        "all_frames",
                        options.allFrames(),
                        "sorted",
                        options.order().sort() != null,
                        "brief",
                        options.brief()));
        // First, since a reader may stop before the last row.
        addNotes(engine, filled, options);
        AtomicBoolean hasRows = new AtomicBoolean();
        engine.forEach(filled.apply(sql.toString()), rows.andThen(_ -> hasRows.setPlain(true)));
        if (ifEmpty != null && !hasRows.get()) {
            options.notes().accept(ifEmpty);
        }
    }

    private void addNotes(Engine engine, UnaryOperator<String> filled, Report.Options options) {
        for (Note note : notes) {
            engine.forEach(
                    filled.apply(note.sql.toString()), row -> options.notes().accept(note.sentence.apply(row)));
        }
    }
}
