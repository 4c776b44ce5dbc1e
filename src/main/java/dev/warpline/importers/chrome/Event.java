package dev.warpline.importers.chrome;

import dev.warpline.importers.Decimals;
import dev.warpline.trace.Row;
import org.jspecify.annotations.Nullable;

/** A trace event as a dialect sees it. Pairs of begin and end have become spans. */
final class Event {
    static final char SPAN = 'X';
    static final char ASYNC_SPAN = 'b';
    static final char INSTANT = 'i';
    static final char COUNTER = 'C';
    static final char FLOW_START = 's';
    static final char FLOW_END = 'f';

    // A record's layout. The first three sort it; pairs of an Arg's ordinal and a value follow the fixed fields.
    static final int START = 0;
    static final int NEGATED_END = 1;
    static final int SEQUENCE = 2;
    static final int PHASE = 3;
    static final int LANE = 4;
    static final int NAME = 5;
    static final int CATEGORY = 6;
    static final int FIXED = 7;

    final char phase;
    final Lane lane;
    final String name;
    /** In lower case. */
    final String category;

    final long startNs;
    /** {@link Row#NULL} for a span that never ended. */
    final long endNs;

    private final long[] record;
    private final Texts texts;

    Event(long[] record, Lane lane, Texts texts, long baseNs) {
        this.record = record;
        this.lane = lane;
        this.texts = texts;
        phase = (char) record[PHASE];
        name = texts.get(record[NAME]);
        category = texts.get(record[CATEGORY]);
        startNs = Decimals.sum(record[START], baseNs);
        endNs = phase == SPAN || phase == ASYNC_SPAN ? Decimals.sum(-record[NEGATED_END], baseNs) : startNs;
    }

    /** It rises in the order of the file. */
    long position() {
        return record[SEQUENCE];
    }

    /** Equal only for equal names. */
    long nameId() {
        return record[NAME];
    }

    long number(Arg arg) {
        return find(record, arg);
    }

    long number(Arg arg, long otherwise) {
        long value = number(arg);
        return value == Row.NULL ? otherwise : value;
    }

    @Nullable
    String text(Arg arg) {
        long id = number(arg);
        return id == Row.NULL ? null : texts.get(id);
    }

    String text(Arg arg, String otherwise) {
        String text = text(arg);
        return text == null ? otherwise : text;
    }

    static long find(long[] record, Arg arg) {
        for (int i = FIXED; i < record.length; i += 2) {
            if (record[i] == arg.ordinal()) {
                return record[i + 1];
            }
        }
        return Row.NULL;
    }
}
