package dev.warpline.trace;

/**
 * A row of one table. The class is the schema: its public fields, in order, are the table's columns, with their names
 * in snake case.
 */
public interface Row {
    /** Stands for SQL's NULL in an integer column, so that rows need no boxing. */
    long NULL = Long.MIN_VALUE;
}
