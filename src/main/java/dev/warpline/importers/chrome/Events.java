package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import java.io.IOException;
import java.util.Map;

/**
 * Takes trace events from a binary format, and gives them the meaning that they have in JSON. An event's arguments come
 * first, by their names in JSON, and then the call that adds it. Times are in nanoseconds.
 */
public final class Events implements AutoCloseable {
    private final Document document;
    private final TraceBuilder trace;
    private final EventRecord record = new EventRecord();
    private boolean fromRocprofv3;

    /** An event's pid and tid. */
    public record Place(String pid, String tid) {}

    public Events(Source source, TraceBuilder trace) throws IOException {
        this.trace = trace;
        document = new Document(source, trace);
    }

    /** Keeps a text outside the heap, for {@link #text}. */
    public long idOf(String text) throws IOException {
        return document.texts.idOf(text);
    }

    public String text(long id) {
        return document.texts.get(id);
    }

    public void nameProcess(Place place, String name) {
        lane(place).group.name = name;
    }

    public void nameThread(Place place, String name) {
        lane(place).name = name;
    }

    public void fact(String key, String value) {
        document.facts.putIfAbsent(key, value);
    }

    public void device(Map<String, String> properties) {
        TraceBuilder.checkLanes(document.devices.size());
        document.devices.add(properties);
    }

    /** Forgets the arguments that were given so far. */
    public void clear() {
        record.clear();
    }

    public static boolean isUsed(String key) {
        return Arg.of(key) != null;
    }

    public void arg(String key, long value) throws IOException {
        Arg arg = Arg.of(key);
        if (arg != null && arg.type == Arg.Type.NUMBER) {
            record.put(arg.ordinal(), value);
        } else if (arg != null && value != NULL) {
            arg(key, Long.toString(value));
        }
    }

    /** A list is given as JSON. */
    public void arg(String key, String value) throws IOException {
        Arg arg = Arg.of(key);
        if (arg == null) {
            return;
        }
        switch (arg.type) {
            case NUMBER -> record.put(arg.ordinal(), Decimals.whole(value));
            case TEXT, LIST -> record.put(arg.ordinal(), idOf(value));
            case SHAPE -> {
                String[] sizes = value.replace('[', ' ').replace(']', ' ').split(",", 4);
                for (int axis = 0; axis < Math.min(sizes.length, 3); axis++) {
                    record.put(arg.ordinal() + axis, Decimals.whole(sizes[axis].strip()));
                }
            }
        }
    }

    public void span(Place place, String category, String name, long startNs, long durationNs) throws IOException {
        add(place, Event.SPAN, category, name, startNs, -Decimals.sum(startNs, durationNs));
    }

    public void instant(Place place, String category, String name, long timeNs) throws IOException {
        add(place, Event.INSTANT, category, name, timeNs, -timeNs);
    }

    public void counter(Place place, String name, long timeNs, double value) throws IOException {
        if (Double.isFinite(value)) {
            record.put(Arg.READING.ordinal(), Double.doubleToLongBits(value + 0.0));
            add(place, Event.COUNTER, "", name, timeNs, -timeNs);
        }
    }

    /**
     * @param phase B or E on a thread, or b or e of an asynchronous span
     * @param id of the asynchronous span; for B and E, how many of that phase the thread has had
     */
    public void half(Place place, char phase, long id, String category, String name, long timeNs) throws IOException {
        record.put(Arg.LINK.ordinal(), id);
        add(place, phase, category, name, timeNs, 0);
    }

    /** Says that a thread's nth E ends its nth B. */
    public void endInOrder() {
        document.endsInOrder = true;
    }

    public boolean isEmpty() {
        return document.size() == 0;
    }

    /** Turns the events into rows, as those of JAX and TensorFlow. */
    public void playXla(long baseNs) throws IOException {
        play(new Xla(document, trace), baseNs);
    }

    /** Turns the events into rows, by what their categories say. */
    public void play() throws IOException {
        play(fromRocprofv3 ? new Rocprofv3(document, trace) : new Kineto(document, trace), 0);
    }

    @Override
    public void close() throws IOException {
        document.close();
    }

    private void play(Dialect dialect, long baseNs) throws IOException {
        document.play(baseNs, dialect::accept);
        dialect.finish();
    }

    private void add(Place place, char kind, String category, String name, long startNs, long order)
            throws IOException {
        if (startNs == NULL) {
            trace.lose(Damage.NO_TIME, name);
            return;
        }
        fromRocprofv3 |= Rocprofv3.isOwn(category);
        boolean isWhole = kind == Event.SPAN || kind == Event.INSTANT || kind == Event.COUNTER;
        (isWhole ? document.events : document.halves)
                .add(record.pack(document, lane(place), kind, category, name, startNs, order));
    }

    private Lane lane(Place place) {
        return document.lane(place.pid, place.tid);
    }
}
