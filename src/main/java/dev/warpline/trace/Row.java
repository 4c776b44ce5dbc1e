package dev.warpline.trace;

import java.io.Serializable;

/**
 * A row of one table. The class is the schema: its public fields, in order, are the table's columns, with their names
 * in snake case.
 */
public interface Row extends Serializable {
    /** Stands for SQL's NULL in an integer column, so that rows need no boxing. */
    long NULL = Long.MIN_VALUE;
}
