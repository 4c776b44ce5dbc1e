package dev.warpline.report.output;

/**
 * A column of a report.
 *
 * @param key what a row calls its value: a column of the query, or a record's component
 * @param name its field in CSV and JSON, or empty if they leave it out
 * @param title its heading in a table, or empty if tables leave it out
 * @param optional whether a table leaves it out when it is empty or the terminal is narrow
 * @param sortKey the key of the column that orders it: its own, unless it holds a number that is put into words
 */
public record Column(String key, String name, String title, Unit unit, boolean optional, String sortKey) {
    public Column(String name, String title, Unit unit, boolean optional) {
        this(name, name, title, unit, optional, name);
    }

    public static Column of(String name, String title, Unit unit) {
        return new Column(name, title, unit, false);
    }

    public static Column optional(String name, String title, Unit unit) {
        return new Column(name, title, unit, true);
    }

    public static Column data(String name, Unit unit) {
        return new Column(name, "", unit, true);
    }

    public Column onlyInTables() {
        return new Column(key, "", title, unit, optional, sortKey);
    }

    public Column sortedBy(String other) {
        return new Column(key, name, title, unit, optional, other);
    }

    /** A value for a column of percentages. */
    public static double percent(long part, long whole) {
        return whole == 0 ? 0 : 100.0 * (double) part / (double) whole;
    }
}
