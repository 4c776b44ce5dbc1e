package dev.warpline.store;

/** Puts text into SQL as text. */
public final class Sql {
    private Sql() {}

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
