package dev.warpline.analysis.graph;

/** Finds rows by their ids. Ids are asked for in nearly their own order, so a search starts from the last one found. */
public final class IdIndex {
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

    private long idAt(int place) {
        return ids[order[place]];
    }
}
