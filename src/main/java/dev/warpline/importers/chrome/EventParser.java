package dev.warpline.importers.chrome;

import static dev.warpline.trace.Row.NULL;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.json.LenientJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/** Gathers the members of one trace event, in whatever order they come, and adds it to a document. */
final class EventParser {
    static final Set<String> KEYS = Set.of("ph", "name", "cat", "pid", "tid", "ts", "dur", "args", "id", "s", "bp");

    private static final int MAX_SERIES = 256;
    private static final int NS_DIGITS = 3;

    private final LenientJson json;
    private final TraceBuilder trace;
    private final List<Series> series = new ArrayList<>();
    private final EventRecord record = new EventRecord();
    private final Map<String, String> categories = new LRUMap<>(16, 16);
    private int members;
    private boolean repeated;
    private @Nullable String phase;
    private String name = "";
    private String category = "";
    private String pid = "";
    private String tid = "";
    private @Nullable String id;
    private long start;
    private long duration;

    private record Series(String name, double value) {}

    EventParser(LenientJson json, TraceBuilder trace) {
        this.json = json;
        this.trace = trace;
    }

    void begin() {
        record.clear();
        members = 0;
        repeated = false;
        series.clear();
        phase = null;
        name = "";
        category = "";
        pid = "";
        tid = "";
        id = null;
        start = NULL;
        duration = NULL;
    }

    /** Reads the member's value if the key is an event's. */
    boolean member(String key, Document document) throws IOException {
        members++;
        switch (key) {
            case "ph" -> {
                // Two events have run together.
                repeated |= phase != null;
                phase = json.text();
            }
            case "name" -> name = Objects.toString(json.textAmong(KEYS), "");
            case "cat" -> category = lowerCase(Objects.toString(json.text(), ""));
            case "pid" -> pid = laneId();
            case "tid" -> tid = laneId();
            case "ts" -> start = json.number(NS_DIGITS);
            case "dur" -> duration = json.number(NS_DIGITS);
            case "id" -> id = json.text();
            case "id2" -> scopedId();
            case "args" -> args(document);
            default -> {
                return false;
            }
        }
        return true;
    }

    boolean hasPhase() {
        return phase != null;
    }

    void finish(Document document) throws IOException {
        if (phase == null || phase.length() != 1 || repeated) {
            if (members > 0) {
                trace.lose(Damage.BAD_RECORD, json.place());
            }
            return;
        }
        switch (phase.charAt(0)) {
            case 'M' -> metadata(document);
            case 'X' -> span(document);
            case 'B', 'E' -> half(document, phase.charAt(0));
            case 'b', 'S' -> half(document, 'b');
            case 'e', 'F' -> half(document, 'e');
            case 'i', 'I', 'n', 'R' -> add(document, Event.INSTANT, -start);
            case 'C' -> counter(document);
            case 's' -> flow(document, Event.FLOW_START);
            case 't', 'f' -> flow(document, Event.FLOW_END);
            // Objects, memory dumps, clock syncs and steps of asynchronous spans: nothing that takes time.
            case 'N', 'O', 'D', 'V', 'v', 'c', 'T', 'p', '(', ')' -> {
                if (duration != NULL) {
                    trace.lose(Damage.UNKNOWN_EVENT, json.place());
                }
            }
            default -> trace.lose(Damage.UNKNOWN_EVENT, json.place());
        }
    }

    private void span(Document document) throws IOException {
        // PyTorch's exporter in Python has each of these last until the trace ends.
        if (category.equals("cpu_instant_event")) {
            add(document, Event.INSTANT, -start);
            return;
        }
        document.fromRocprof |= record.has(Arg.BEGIN_NS);
        document.fromOnnxRuntime |= OnnxRuntime.isOwn(category, name);
        add(document, Event.SPAN, -Decimals.sum(start, duration));
    }

    private void half(Document document, char half) throws IOException {
        link();
        if (hasStart()) {
            document.halves.add(pack(document, half, 0));
        }
    }

    /** Other flows restate the correlation ids, and are a third of a Kineto file. */
    private void flow(Document document, char end) throws IOException {
        if (category.equals(Kineto.BACKWARD_FLOW) || name.equals(Rocprof.LAUNCH_FLOW)) {
            link();
            add(document, end, Long.MAX_VALUE);
        }
    }

    private void counter(Document document) throws IOException {
        String counter = id == null ? name : name + " " + id;
        for (Series one : series) {
            name = series.size() == 1 && (one.name.isEmpty() || one.name.equals("value") || one.name.equals(counter))
                    ? counter
                    : counter + " " + one.name;
            record.clear();
            record.put(Arg.READING.ordinal(), Double.doubleToLongBits(one.value + 0.0));
            add(document, Event.COUNTER, -start);
        }
    }

    private void metadata(Document document) {
        long text = record.get(Arg.NAME);
        if (name.equals("process_name") && text != NULL) {
            document.lane(pid, tid).group.name = document.texts.get(text);
        } else if (name.equals("thread_name") && text != NULL) {
            document.lane(pid, tid).name = document.texts.get(text);
        }
        document.fromClIntercept |= name.equals("clintercept_start_time");
    }

    private void add(Document document, char kind, long order) throws IOException {
        if (hasStart()) {
            document.events.add(pack(document, kind, order));
        }
    }

    private boolean hasStart() {
        if (start == NULL) {
            trace.lose(Damage.NO_TIME, json.place());
        }
        return start != NULL;
    }

    private long[] pack(Document document, char kind, long order) throws IOException {
        return record.pack(document, document.lane(pid, tid), kind, category, name, start, order);
    }

    private void link() {
        if (id != null) {
            record.put(
                    Arg.LINK.ordinal(), id.chars().asLongStream().reduce(0, (hash, c) -> (hash ^ c) * 0x100000001b3L));
        }
    }

    private void scopedId() throws IOException {
        if (json.enter('{')) {
            while (json.nextKey() != null) {
                id = json.text();
            }
        }
    }

    private void args(Document document) throws IOException {
        if (!json.enter('{')) {
            return;
        }
        boolean mayBeCounter = phase == null || phase.equals("C");
        for (String key = json.nextKey(); key != null; key = json.nextKey()) {
            Arg arg = "C".equals(phase) ? null : Arg.of(key);
            if (arg == null) {
                if (mayBeCounter) {
                    addSeries(key, json.real());
                } else {
                    json.skip();
                }
            } else if (arg.type == Arg.Type.NUMBER) {
                long value = json.number(0);
                record.put(arg.ordinal(), value);
                if (mayBeCounter && value != NULL) {
                    addSeries(key, (double) value);
                }
            } else if (arg.type != Arg.Type.SHAPE) {
                String text = arg.type == Arg.Type.LIST ? json.plainList() : json.text();
                record.put(arg.ordinal(), text == null ? NULL : document.texts.idOf(text));
            } else if (json.enter('[')) {
                for (int axis = 0; json.nextElement(); axis++) {
                    long size = json.number(0);
                    record.put(arg.ordinal() + axis, axis < 3 ? size : NULL);
                }
            }
        }
    }

    private void addSeries(String key, double value) {
        if (Double.isFinite(value) && series.size() < MAX_SERIES) {
            series.add(new Series(key, value));
        }
    }

    /** A table library that has rewritten the file turns 7 into 7.0. */
    private String laneId() throws IOException {
        String text = Objects.toString(json.text(), "");
        return text.endsWith(".0") ? text.substring(0, text.length() - 2) : text;
    }

    private String lowerCase(String text) {
        return categories.computeIfAbsent(text, spelling -> spelling.strip().toLowerCase(Locale.ROOT));
    }
}
