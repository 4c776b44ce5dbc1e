package dev.warpline.analysis.graph;

import dev.warpline.store.Database.Bounds;
import dev.warpline.trace.Row;
import java.util.ArrayList;
import java.util.List;

/** Finds rows by their ids. Ids are asked for in nearly their own order, so a search starts from the last one found. */
public final class IdIndex {
    private static final int MAX_BOUNDS = 256;

    private final long[] ids;
    private final int[] order;
    private int last;

    public IdIndex(long[] ids, int count) {
        this.ids = ids;
        order = Order.by(ids, count);
    }

    /** -1 if no row has the id. */
    public int rowOf(long id) {
        if (order.length == 0) {
            return -1;
        }
        int from = last;
        int to = last;
        for (long stride = 1; from > 0 && idAt(from) > id; stride *= 2) {
            from = (int) Math.max(0, from - stride);
        }
        for (long stride = 1; to < order.length - 1 && idAt(to) < id; stride *= 2) {
            to = (int) Math.min(order.length - 1, to + stride);
        }
        last = idAt(to) == id ? to : Math.max(0, Order.firstAbove(this::idAt, from, to + 1, id) - 1);
        return idAt(last) == id ? order[last] : -1;
    }

    /** Bounds that hold all the ids. Each process numbers its calls apart, so one for all would hold the whole trace's. */
    public List<Bounds> bounds(String column) {
        List<Bounds> bounds = new ArrayList<>();
        int first = Order.firstAbove(this::idAt, 0, order.length, Row.NULL);
        double widest = first == order.length ? 0 : ((double) idAt(order.length - 1) - idAt(first)) / MAX_BOUNDS;
        for (int place = first; place < order.length; place++) {
            if (place + 1 == order.length || (double) idAt(place + 1) - idAt(place) > Math.max(widest, order.length)) {
                bounds.add(new Bounds(column, idAt(first), Math.max(idAt(place), idAt(place) + 1)));
                first = place + 1;
            }
        }
        return bounds;
    }

    private long idAt(int place) {
        return ids[order[place]];
    }
}
