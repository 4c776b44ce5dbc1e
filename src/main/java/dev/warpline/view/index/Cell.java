package dev.warpline.view.index;

/** One event, or a run of events that one of them stands for. Times count from the start of the trace. */
public final class Cell {
    /** A kernel that is rare, or far slower than usual. It stands for any run that it is in. */
    public static final int NOTABLE = 1;

    public static final int UNFINISHED = 2;
    static final int FLAG_BITS = 2;

    private static final long NOTABLE_RANK = 1L << 61;

    public long start;
    public long end;
    /** The sum of the events' lengths. */
    public long busy;

    public long count;
    /** The position in its lane of the event that stands for the run: the one of highest rank. */
    public long pick;

    public int name;
    public int flags;
    /** Of a single event: its key in its table. */
    public long id;

    long rank;
    /** Of a run in the index: where its parts lie, one level down. */
    long firstChild;

    int children;

    /** A reading is kept as an id that sorts as the readings do, so the highest of a run stands for it. */
    static long idOfReading(double value) {
        long bits = Double.doubleToLongBits(value);
        return bits ^ (bits >> 63 >>> 1);
    }

    /** The highest reading, in a counter's lane. */
    public double reading() {
        return Double.longBitsToDouble(rank ^ (rank >> 63 >>> 1));
    }

    static long rankOf(long length, int flags) {
        return (flags & NOTABLE) == 0 ? length : NOTABLE_RANK + length;
    }

    Cell set(Cell other) {
        start = other.start;
        end = other.end;
        busy = other.busy;
        count = other.count;
        firstChild = other.firstChild;
        children = other.children;
        standFor(other);
        return this;
    }

    public Cell copy() {
        return new Cell().set(this);
    }

    void absorb(Cell later) {
        end = Math.max(end, later.end);
        busy += later.busy;
        count += later.count;
        if (later.rank > rank) {
            standFor(later);
        }
    }

    private void standFor(Cell other) {
        pick = other.pick;
        name = other.name;
        flags = other.flags;
        id = other.id;
        rank = other.rank;
    }
}
