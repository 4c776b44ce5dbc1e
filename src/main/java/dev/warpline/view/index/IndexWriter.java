package dev.warpline.view.index;

import dev.warpline.analysis.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/**
 * Takes events on the trace's clock, each track's in order of start, and writes an {@link Index}. Threads may share it
 * if each keeps to its own kinds of track.
 */
public final class IndexWriter implements AutoCloseable {
    /** Events that find no free row in their track share its last one. */
    private static final int MAX_ROWS = 48;

    private static final int MAX_STREAM_ROWS = 12;
    /** A GPU may start a kernel this long before the one ahead of it in the stream has ended. */
    private static final long STREAM_OVERLAP_NS = 5_000;

    final Span span;
    private final Path folder;
    private final PageFile pages;

    private final Map<List<Object>, Integer> numbers = new HashMap<>();
    private final Map<String, Slices.Sum> slices = new LinkedHashMap<>();
    private final Map<Track.Key, TrackWriter> tracks = new LinkedHashMap<>();
    /** By number. Tracks read it with no lock. */
    private volatile Tally[] tallies = new Tally[1];

    private static final class Tally {
        final Name name;
        final Slices.@Nullable Sum slices;
        long count;
        long totalNs;
        long first = Long.MAX_VALUE;
        long last = Long.MIN_VALUE;

        Tally(Name name, Slices.@Nullable Sum slices) {
            this.name = name;
            this.slices = slices;
        }

        void add(long start, long end) {
            count++;
            totalNs += Math.max(0, end - start);
            first = Math.min(first, start);
            last = Math.max(last, start);
            if (slices != null) {
                slices.add(start, end);
            }
        }

        Name total() {
            return new Name(name.text(), name.label(), name.style(), name.kind(), count, totalNs, first, last);
        }
    }

    public IndexWriter(Path folder, Span span) throws IOException {
        this.folder = folder;
        this.span = span;
        pages = new PageFile(folder.resolve(Index.PAGES));
    }

    /** The number of a name, which is new only the first time. */
    public synchronized int name(Track.Kind kind, String text, String label, String style) {
        return numbers.computeIfAbsent(List.of(kind, text, style), _ -> {
            int number = numbers.size();
            Slices.Sum sum = kind == Track.Kind.ACTIVITY || kind == Track.Kind.IDLE
                    ? slices.computeIfAbsent(style, _ -> new Slices.Sum(number, span.length()))
                    : null;
            Tally[] all = number < tallies.length ? tallies : Arrays.copyOf(tallies, 2 * number);
            all[number] = new Tally(new Name(text, label, style, kind, 0, 0, 0, 0), sum);
            tallies = all;
            return number;
        });
    }

    /** The same for a name that is drawn in full. */
    int name(Track.Kind kind, String text, String style) {
        return name(kind, text, text, style);
    }

    public synchronized TrackWriter track(Track.Key key) {
        return tracks.computeIfAbsent(key, _ -> new TrackWriter(key.kind()));
    }

    public synchronized void finish() throws IOException {
        List<Track> done = new ArrayList<>();
        List<Lane> lanes = new ArrayList<>();
        for (Map.Entry<Track.Key, TrackWriter> track : tracks.entrySet()) {
            LaneWriter[] rows = track.getValue().rows;
            if (rows.length > 0) {
                done.add(new Track(track.getKey(), lanes.size(), rows.length));
            }
            for (LaneWriter row : rows) {
                lanes.add(row.finish());
            }
        }
        List<Name> names =
                Arrays.stream(tallies, 0, numbers.size()).map(Tally::total).toList();
        List<Slices> sums = slices.values().stream()
                .map(sum -> sum.slices)
                .filter(sum -> names.get(sum.name()).count() > 0)
                .toList();
        Index.Catalogue catalogue = new Index.Catalogue(pages.length(), span.start(), span.end(), done, lanes, sums);
        Files.write(folder.resolve(Index.NAMES), Name.write(names));
        Files.write(folder.resolve(Index.CATALOGUE), JSON.std.asBytes(catalogue));
    }

    @Override
    public void close() throws IOException {
        pages.close();
    }

    /** Stacks a track's events in rows. */
    public final class TrackWriter {
        private final Track.Kind kind;
        private LaneWriter[] rows = {};

        private TrackWriter(Track.Kind kind) {
            this.kind = kind;
        }

        /** Into the first free row, which for nested ranges is their depth. Longer events must come first in a tie. */
        public void add(long start, long end, int name, int flags, long id) {
            boolean isStream = kind == Track.Kind.OPS;
            long freeBy = start - span.start() + (isStream ? Math.clamp((end - start) / 2, 0, STREAM_OVERLAP_NS) : 0);
            int last = Math.min(rows.length, (isStream ? MAX_STREAM_ROWS : MAX_ROWS) - 1);
            int row = 0;
            while (row < last && rows[row].end() > freeBy) {
                row++;
            }
            addTo(row, start, end, name, flags, id);
        }

        public void addTo(int row, long start, long end, int name, int flags, long id) {
            while (row >= rows.length) {
                rows = Arrays.copyOf(rows, rows.length + 1);
                rows[rows.length - 1] = new LaneWriter(pages, kind == Track.Kind.COUNTER);
            }
            rows[row].add(start - span.start(), end - span.start(), name, flags, id);
            tallies[name].add(start - span.start(), end - span.start());
        }
    }
}
