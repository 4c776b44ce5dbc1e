package dev.warpline.store;

import dev.warpline.trace.Row;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts text into SQL as text. */
public final class Sql {
    private static final Pattern PARAMETER = Pattern.compile("\\$(\\w+)");

    private Sql() {}

    /** Fills in each {@code $name} that has a value: a number, a boolean, or SQL, which is not searched in turn. */
    public static String fill(String sql, Map<String, ?> values) {
        return PARAMETER
                .matcher(sql)
                .replaceAll(name -> Matcher.quoteReplacement(
                        switch (values.get(name.group(1))) {
                            case null -> name.group();
                            case Long number -> number == Row.NULL ? "NULL" : "(" + number + ")";
                            case Object value -> value.toString();
                        }));
    }

    /** The condition that a column has this value, which may be {@link Row#NULL}. */
    public static String is(String column, long value) {
        return column + (value == Row.NULL ? " IS NULL" : " = " + value);
    }

    public static String text(String value) {
        return "'" + value.replace("'", "''").replace("\0", "' || chr(0) || '") + "'";
    }

    /** A path that names one file, though DuckDB reads every path as a pattern. */
    public static String literalPath(String path) {
        return text(path.replaceAll("[*?\\[]", "[$0]"));
    }

    /** The condition {@code from <= column < to}. */
    public static String between(String column, long from, long to) {
        return column + " >= " + from + " AND " + column + " < " + to;
    }
}
