package dev.warpline.view.index;

import com.google.protobuf.CodedInputStream;
import dev.warpline.store.parquet.Bytes;
import java.io.IOException;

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

    /** Works out the other fields of a single event. */
    void complete(long position, boolean isReading) {
        busy = end - start;
        count = 1;
        pick = position;
        rank = isReading ? id : (flags & NOTABLE) == 0 ? busy : NOTABLE_RANK + busy;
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

    /** Writes differences from the cell before, which is a blank one at the start of a page. */
    void write(Bytes page, Cell before, boolean isEvent) {
        page.zigzag(start - before.start);
        page.varint(end - start);
        page.varint((long) name << FLAG_BITS | flags);
        if (isEvent) {
            page.zigzag(id - before.id);
        } else {
            page.varint(busy);
            page.varint(count);
            page.varint(pick - before.pick);
            page.zigzag(rank);
            page.varint(firstChild - before.firstChild);
            page.varint(children);
        }
    }

    void read(CodedInputStream page, Cell before, boolean isEvent) throws IOException {
        start = before.start + page.readSInt64();
        end = start + page.readUInt64();
        long label = page.readUInt64();
        name = (int) (label >>> FLAG_BITS);
        flags = (int) label & (1 << FLAG_BITS) - 1;
        if (isEvent) {
            id = before.id + page.readSInt64();
        } else {
            busy = page.readUInt64();
            count = page.readUInt64();
            pick = before.pick + page.readUInt64();
            rank = page.readSInt64();
            firstChild = before.firstChild + page.readUInt64();
            children = (int) page.readUInt64();
        }
    }
}
