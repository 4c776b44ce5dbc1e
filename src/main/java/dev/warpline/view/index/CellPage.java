package dev.warpline.view.index;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Neighbouring cells of one level of a lane, as columns. A column is stored as its least value, and each value's excess
 * over that in as few bytes as the greatest needs.
 */
final class CellPage {
    static final int MAX_CELLS = 128;

    private static final int START = 0;
    private static final int LENGTH = 1;
    private static final int LABEL = 2;
    /** An event's id, or a run's rank. */
    private static final int KEY = 3;

    private static final int COLUMNS_OF_EVENTS = 4;

    private static final int BUSY = 4;
    private static final int COUNT = 5;
    private static final int PICK = 6;
    private static final int FIRST_CHILD = 7;
    private static final int CHILDREN = 8;
    private static final int COLUMNS_OF_RUNS = 9;

    /** Most lanes of a trace with many threads are short. */
    private static final int FIRST_CAPACITY = 8;

    private final boolean holdsEvents;
    private final boolean readings;
    private final long[][] columns;
    /** The position of its first cell in the level. */
    private long first;

    private int size;

    CellPage(boolean holdsEvents, boolean readings) {
        this.holdsEvents = holdsEvents;
        this.readings = readings;
        columns = new long[holdsEvents ? COLUMNS_OF_EVENTS : COLUMNS_OF_RUNS][FIRST_CAPACITY];
    }

    /** Any page fits, with room to take its last value as a whole long. */
    static ByteBuffer newBuffer() {
        return ByteBuffer.allocate(COLUMNS_OF_RUNS * (1 + Long.BYTES * (1 + MAX_CELLS)) + Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    long first() {
        return first;
    }

    int size() {
        return size;
    }

    /** Empties it for the cells that follow. */
    void turn() {
        first += size;
        size = 0;
    }

    void add(long start, long end, int name, int flags, long key) {
        if (size == columns[START].length) {
            grow();
        }
        int place = size++;
        columns[START][place] = start;
        columns[LENGTH][place] = end - start;
        columns[LABEL][place] = (long) name << Cell.FLAG_BITS | flags;
        columns[KEY][place] = key;
    }

    void add(Cell run) {
        int place = size;
        add(run.start, run.end, run.name, run.flags, run.rank);
        columns[BUSY][place] = run.busy;
        columns[COUNT][place] = run.count;
        columns[PICK][place] = run.pick;
        columns[FIRST_CHILD][place] = run.firstChild;
        columns[CHILDREN][place] = run.children;
    }

    private void grow() {
        Arrays.setAll(columns, column -> Arrays.copyOf(columns[column], MAX_CELLS));
    }

    long gapBefore(int place) {
        return columns[START][place] - columns[START][place - 1] - columns[LENGTH][place - 1];
    }

    Cell get(int place, Cell cell) {
        cell.start = columns[START][place];
        cell.end = cell.start + columns[LENGTH][place];
        cell.name = (int) (columns[LABEL][place] >>> Cell.FLAG_BITS);
        cell.flags = flagsAt(place);
        cell.rank = rankAt(place);
        if (holdsEvents) {
            cell.id = columns[KEY][place];
            cell.busy = cell.end - cell.start;
            cell.count = 1;
            cell.pick = first + place;
        } else {
            cell.busy = columns[BUSY][place];
            cell.count = columns[COUNT][place];
            cell.pick = columns[PICK][place];
            cell.firstChild = columns[FIRST_CHILD][place];
            cell.children = (int) columns[CHILDREN][place];
        }
        return cell;
    }

    /** The cell that stands for some of these, one level up. */
    Cell parentOf(int from, int to, Cell parent) {
        long[] starts = columns[START];
        long[] lengths = columns[LENGTH];
        long[] busyTimes = holdsEvents ? lengths : columns[BUSY];
        long end = Long.MIN_VALUE;
        long busy = 0;
        long count = 0;
        int pick = from;
        long highest = Long.MIN_VALUE;
        for (int place = from; place < to; place++) {
            end = Math.max(end, starts[place] + lengths[place]);
            busy += busyTimes[place];
            count += holdsEvents ? 1 : columns[COUNT][place];
            long rank = rankAt(place);
            pick = rank > highest ? place : pick;
            highest = Math.max(highest, rank);
        }
        get(pick, parent);
        parent.start = starts[from];
        parent.end = end;
        parent.busy = busy;
        parent.count = count;
        parent.firstChild = first + from;
        parent.children = to - from;
        return parent;
    }

    private long rankAt(int place) {
        return holdsEvents && !readings ? Cell.rankOf(columns[LENGTH][place], flagsAt(place)) : columns[KEY][place];
    }

    private int flagsAt(int place) {
        return (int) columns[LABEL][place] & (1 << Cell.FLAG_BITS) - 1;
    }

    void write(ByteBuffer bytes) {
        for (long[] column : columns) {
            write(column, size, bytes);
        }
    }

    private static void write(long[] values, int count, ByteBuffer bytes) {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int i = 0; i < count; i++) {
            least = Math.min(least, values[i]);
            greatest = Math.max(greatest, values[i]);
        }
        int width = Long.BYTES - Long.numberOfLeadingZeros(greatest - least) / Byte.SIZE;
        int from = bytes.putLong(least).put((byte) width).position();
        // Each value overwrites the zeros at the end of the one before.
        for (int i = 0; width > 0 && i < count; i++) {
            bytes.putLong(from + i * width, values[i] - least);
        }
        bytes.position(from + count * width);
    }

    /** Takes the place of the cells that it held. */
    void read(ByteBuffer bytes, long firstPosition, int count) {
        first = firstPosition;
        size = count;
        if (size > columns[START].length) {
            grow();
        }
        for (long[] column : columns) {
            long least = bytes.getLong();
            int width = bytes.get();
            int from = bytes.position();
            long mask = width == Long.BYTES ? -1 : (1L << (Byte.SIZE * width)) - 1;
            for (int i = 0; i < count; i++) {
                column[i] = least + (bytes.getLong(from + i * width) & mask);
            }
            bytes.position(from + count * width);
        }
    }
}
