package dev.warpline.analysis.graph;

import dev.warpline.store.Database.Bounds;
import dev.warpline.trace.Row;
import java.util.ArrayList;
import java.util.List;

/** Finds rows by their ids. Ids are asked for in nearly their own order, so a search starts from the last one found. */
public final class IdIndex {
    private static final int MAX_BOUNDS = 256;

    private final int[] rows;
    /** In order, each with its row at the same place. */
    private final long[] ids;

    private int found;

    public IdIndex(long[] ids, int count) {
        rows = Order.by(ids, count);
        this.ids = Order.apply(rows, ids);
    }

    /** -1 if no row has the id. */
    public int rowOf(long id) {
        found = Order.firstAboveNear(found, ids, ids.length, id);
        return found > 0 && ids[found - 1] == id ? rows[found - 1] : -1;
    }

    /** Bounds that hold all the ids. Each process numbers its calls apart, so one for all would hold the whole trace's. */
    public List<Bounds> bounds(String column) {
        List<Bounds> bounds = new ArrayList<>();
        int first = Order.firstAboveNear(0, ids, ids.length, Row.NULL);
        double widest = first == ids.length ? 0 : ((double) ids[ids.length - 1] - ids[first]) / MAX_BOUNDS;
        for (int place = first; place < ids.length; place++) {
            if (place + 1 == ids.length || (double) ids[place + 1] - ids[place] > Math.max(widest, ids.length)) {
                bounds.add(new Bounds(column, ids[first], Math.max(ids[place], ids[place] + 1)));
                first = place + 1;
            }
        }
        return bounds;
    }
}
