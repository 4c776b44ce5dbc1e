package dev.warpline.view.endpoints;

import dev.warpline.system.Protobuf;
import dev.warpline.view.index.Cell;
import dev.warpline.view.index.Index;
import dev.warpline.view.index.Name;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/** What lanes look like at one zoom, as integers that ui/src/timeline/picture.ts reads. */
public final class Pictures {
    private static final long MAX_PIXELS = 32_768;

    private Pictures() {}

    /** Gives what is drawn of a lane. */
    @FunctionalInterface
    private interface Painter {
        void picture(int lane, long from, long to, long pixelNs, Consumer<Cell> cells);
    }

    public static byte[] of(ViewedTrace trace, Request request) {
        return of(trace.index, request, everything(trace.index));
    }

    /** Only what a search finds, which longer events would hide in a merged pixel. */
    public static byte[] ofHits(ViewedTrace trace, Request request) {
        return of(trace.index, request, trace.hits(Target.of(trace.index, request))::picture);
    }

    public static byte[] ofAll(Index index, List<Integer> lanes, long pixelNs) {
        return of(index, lanes, Long.MIN_VALUE, Long.MAX_VALUE, pixelNs, everything(index));
    }

    private static Painter everything(Index index) {
        return (lane, from, to, pixelNs, cells) -> index.reader(lane).picture(from, to, pixelNs, cells);
    }

    private static byte[] of(Index index, Request request, Painter painter) {
        long from = request.number("from");
        long to = request.number("to");
        long pixelNs = request.number("pixel");
        if (pixelNs < 1 || ((double) to - (double) from) / pixelNs > MAX_PIXELS) {
            throw Request.wrong("pixel");
        }
        return of(index, request.lanes(index), from, to, pixelNs, painter);
    }

    private static byte[] of(Index index, List<Integer> lanes, long from, long to, long pixelNs, Painter painter) {
        Protobuf out = new Protobuf().put(pixelNs).put(lanes.size());
        BitSet names = new BitSet();
        for (int lane : lanes) {
            boolean readings = index.lanes.get(lane).readings();
            Cell before = new Cell();
            out.put(lane).put(readings ? 1 : 0);
            painter.picture(lane, from, to, pixelNs, cell -> {
                out.put(cell.count).putSigned(cell.start - before.start).put(cell.end - cell.start);
                out.put(4L * cell.name + cell.flags).put(cell.pick - before.pick);
                if (readings) {
                    out.put(Integer.toUnsignedLong(Float.floatToIntBits((float) cell.reading())));
                } else if (cell.count > 1) {
                    out.put(cell.busy);
                }
                names.set(cell.name);
                before.start = cell.start;
                before.pick = cell.pick;
            });
            out.put(0);
        }
        out.put(names.cardinality());
        names.stream().forEach(number -> {
            Name name = index.names.get(number);
            out.put(number).putText(name.label()).putText(name.style());
        });
        return out.toArray();
    }
}
