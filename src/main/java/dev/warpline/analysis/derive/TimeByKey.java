package dev.warpline.analysis.derive;

import dev.warpline.analysis.graph.Numbering;
import dev.warpline.analysis.stacks.OpenRange;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums pieces of time by a key that is a few ints, with no object per piece. */
final class TimeByKey {
    /** The pieces of one key. */
    static final class Entry {
        final int kind;
        final int name;
        final int site;
        final @Nullable String range;
        long totalNs;
        long count;
        long longestNs;

        Entry(int kind, int name, int site, @Nullable String range) {
            this.kind = kind;
            this.name = name;
            this.site = site;
            this.range = range;
        }
    }

    private final Long2ObjectMap<Entry> entries = Numbering.sparseMap();

    private final Map<String, Integer> labels = new HashMap<>();

    void add(int kind, int name, int site, long nanoseconds) {
        add(kind, name, site, null, nanoseconds);
    }

    void add(int kind, int name, int site, @Nullable OpenRange range, long nanoseconds) {
        Entry entry = entry(kind, name, site, range);
        entry.totalNs += nanoseconds;
        entry.count++;
        entry.longestNs = Math.max(entry.longestNs, nanoseconds);
    }

    /** Moves time from one site to another. Its piece still counts at the first. */
    void move(int kind, int name, int from, int to, long nanoseconds) {
        entry(kind, name, from, null).totalNs -= nanoseconds;
        entry(kind, name, to, null).totalNs += nanoseconds;
    }

    private Entry entry(int kind, int name, int site, @Nullable OpenRange range) {
        String label = range == null ? null : range.name.label();
        int place = label == null ? -1 : labels.computeIfAbsent(label, _ -> labels.size());
        long key = Numbering.pair(Numbering.pair(place, kind), (long) name << 32 | site);
        Entry entry = entries.get(key);
        if (entry == null) {
            entry = new Entry(kind, name, site, label);
            entries.put(key, entry);
        }
        return entry;
    }

    Stream<Entry> entries() {
        return entries.values().stream().filter(entry -> entry.totalNs > 0);
    }
}
