package dev.warpline.view.index;

import dev.warpline.analysis.Span;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/** A trace's timeline at every level of detail: a small catalogue in memory, and pages that are read on demand. */
public final class Index implements AutoCloseable {
    static final String CATALOGUE = "catalogue";
    static final String NAMES = "names";
    static final String PAGES = "pages";

    /** On the trace's own clock. All other times here count from its start. */
    public final Span span;

    public final List<Name> names;
    public final List<Track> tracks;
    public final List<Lane> lanes;
    /** Of the devices' activity, and then of each cause of idleness. */
    public final List<Slices> slices;

    private final Map<Track.Key, Track> byKey = new HashMap<>();
    private final List<Track> byLane = new ArrayList<>();
    private final FileChannel pages;

    /** Where an event is. */
    public record Place(int lane, long position, long start, long end, String label) {}

    /** All but the names and the pages, as it is stored. */
    record Catalogue(long pageBytes, long start, long end, List<Track> tracks, List<Lane> lanes, List<Slices> slices) {}

    /** @throws IOException if it is missing or damaged */
    public Index(Path folder) throws IOException {
        Catalogue catalogue;
        try {
            catalogue = JSON.std.beanFrom(Catalogue.class, Files.readAllBytes(folder.resolve(CATALOGUE)));
        } catch (JacksonException e) {
            throw new IOException("the index is damaged", e);
        }
        if (catalogue.pageBytes != Files.size(folder.resolve(PAGES))) {
            throw new IOException("the index is cut short");
        }
        span = new Span(catalogue.start, catalogue.end);
        names = Name.read(Files.readAllBytes(folder.resolve(NAMES)));
        tracks = catalogue.tracks;
        lanes = catalogue.lanes;
        slices = catalogue.slices;
        for (Track track : tracks) {
            byKey.put(track.key(), track);
            byLane.addAll(Collections.nCopies(Math.clamp(track.lanes(), 0, lanes.size()), track));
        }
        pages = FileChannel.open(folder.resolve(PAGES));
    }

    public LaneReader reader(int lane) {
        return new LaneReader(pages, lanes.get(lane));
    }

    public Track trackOf(int lane) {
        return byLane.get(lane);
    }

    public @Nullable Track track(Track.Key key) {
        return byKey.get(key);
    }

    public List<Track> tracks(Track.Kind kind) {
        return tracks.stream().filter(track -> track.key().kind() == kind).toList();
    }

    public Place place(int lane, Cell event) {
        return new Place(
                lane, event.pick, event.start, event.end, names.get(event.name).label());
    }

    /** The event of a track that has this start and this id. */
    public @Nullable Place find(Track.Key key, long start, long id) {
        Track track = byKey.get(key);
        List<Place> found = new ArrayList<>();
        for (int row = 0; track != null && row < track.lanes() && found.isEmpty(); row++) {
            int lane = track.firstLane() + row;
            reader(lane).events(start, start, event -> {
                if (event.start == start && event.id == id) {
                    found.add(place(lane, event));
                }
                return found.isEmpty();
            });
        }
        return found.isEmpty() ? null : found.getFirst();
    }

    /** The same for one with no start of its own. Nothing follows it in its lane. */
    @Nullable
    Place findUnfinished(Track.Kind kind, long id) {
        for (int lane = 0; lane < lanes.size(); lane++) {
            if (trackOf(lane).key().kind() == kind && lanes.get(lane).events() > 0) {
                Cell last = reader(lane).event(lanes.get(lane).events() - 1);
                if (last.id == id && (last.flags & Cell.UNFINISHED) != 0) {
                    return place(lane, last);
                }
            }
        }
        return null;
    }

    @Override
    public void close() throws IOException {
        pages.close();
    }
}
