package dev.warpline.importers.chrome;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.json.BrokenJson;
import dev.warpline.importers.json.JsonWalk;
import dev.warpline.importers.json.LenientJson;
import dev.warpline.system.Problem;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Chrome's trace event JSON: a list of events, an object that holds one, or one event a line. */
public final class ChromeJson {
    private static final String EVENTS = "traceEvents";
    private static final int MAX_FACTS = 10_000;
    private static final int MAX_FACT_LENGTH = 256;
    private static final Pattern SIGN = Pattern.compile("\"traceEvents\"\\s*+:|\"ph\"\\s*+:\\s*+\"");
    private static final Pattern START = Pattern.compile("\\s*+(?:\\{\\s*+\"schemaVersion\"|\\[\\s*+]?\\s*+$)");
    private final Source source;
    private final TraceBuilder trace;
    private final JsonWalk walk;
    private final LenientJson json;
    private final EventParser event;
    private boolean sawList;
    private boolean cut;
    private long played;
    private String firstDamage = "";

    private ChromeJson(Source source, TraceBuilder trace, JsonWalk walk) {
        this.source = source;
        this.trace = trace;
        this.walk = walk;
        json = walk.json;
        event = new EventParser(json, trace);
    }

    public static boolean recognises(Source source) throws IOException {
        return SIGN.matcher(source.textHead()).find()
                || START.matcher(source.textHead()).lookingAt();
    }

    public static void read(Source source, TraceBuilder trace) throws IOException {
        try (JsonWalk walk = new JsonWalk(source, trace)) {
            new ChromeJson(source, trace, walk).all();
        }
    }

    private static Dialect dialectOf(Document document, TraceBuilder trace) {
        if (document.fromClIntercept) {
            return new ClIntercept(document, trace);
        }
        if (document.fromRocprof) {
            return new Rocprof(document, trace);
        }
        if (!document.facts.containsKey("schemaVersion")) {
            if (document.fromOnnxRuntime) {
                return new OnnxRuntime(document, trace);
            }
            if (document.groups().stream().anyMatch(TensorFlowTimeline::isOwn)) {
                return new TensorFlowTimeline(document, trace);
            }
            if (document.groups().stream().anyMatch(Xla::isOwn)) {
                return new Xla(document, trace);
            }
        }
        return new Kineto(document, trace);
    }

    /** Traces that were joined end to end keep their own clocks and pids. */
    private void all() throws IOException {
        boolean anyList = false;
        while (json.nextDocument()) {
            try (Document document = new Document(source, trace)) {
                sawList = false;
                do {
                    topLevel(document);
                } while (!sawList && json.nextDocument());
                anyList |= sawList;
                play(document);
            }
        }
        if (played == 0 && (cut || !anyList || !firstDamage.isEmpty() || trace.hasLost(Damage.BAD_RECORD))) {
            throw new Problem(
                    source.name()
                            + (cut
                                    ? " is cut short at " + json.place() + ", before its first event."
                                    : " holds no trace event that can be read" + firstDamage + "."),
                    JsonWalk.FIX);
        }
        if (played == 0) {
            trace.noteNoEvents(source);
        }
    }

    private void play(Document document) throws IOException {
        if (document.size() > 0) {
            played += document.size();
            trace.startRun();
            Dialect dialect = dialectOf(document, trace);
            long base = Decimals.whole(document.facts.get("baseTimeNanoseconds"));
            document.play(base == Row.NULL ? 0 : base, dialect::accept);
            dialect.finish();
        }
    }

    private void topLevel(Document document) throws IOException {
        try {
            if (json.peek() == '[') {
                events(document, true);
            } else if (json.enter('{')) {
                members(document);
            }
        } catch (BrokenJson e) {
            broken(e);
            if (!e.cutShort() && document.size() == 0 && !sawList && json.skipToMember(EVENTS)) {
                resume(document);
            }
        }
    }

    private void resume(Document document) throws IOException {
        try {
            events(document, false);
            members(document);
        } catch (BrokenJson e) {
            broken(e);
        }
    }

    private void members(Document document) throws IOException {
        event.begin();
        for (String key = json.nextKey(); key != null; key = json.nextKey()) {
            if (key.equals(EVENTS)) {
                events(document, false);
                event.begin();
            } else if (key.equals("deviceProperties") || key.equals("computeProperties")) {
                devices(document);
            } else if (!event.member(key, document)) {
                fact(key, document.facts);
            }
        }
        if (event.hasPhase()) {
            event.finish(document);
        } else if (!sawList) {
            trace.lose(Damage.STRAY_TEXT, json.place());
        }
    }

    /** @param mayStayOpen the format lets a list at the top level go without its closing bracket */
    private void events(Document document, boolean mayStayOpen) throws IOException {
        if (!json.enter('[')) {
            return;
        }
        long before = document.size();
        int depth = json.depth();
        while (json.nextRecord()) {
            if (json.peek() < 0) {
                sawList = true;
                if (mayStayOpen) {
                    return;
                }
                throw new BrokenJson(true);
            }
            if (json.peek() == '{') {
                record(document, depth);
            } else {
                String place = json.place();
                trace.lose(json.skipToRecord(EventParser.KEYS, depth) ? Damage.BAD_RECORD : Damage.STRAY_TEXT, place);
            }
        }
        sawList |= !mayStayOpen || document.size() > before || json.peek() < 0;
    }

    private void record(Document document, int depth) throws IOException {
        try {
            json.enter('{');
            event.begin();
            for (String key = json.nextKey(); key != null; key = json.nextKey()) {
                if (!event.member(key, document)) {
                    json.skip();
                }
            }
            event.finish(document);
        } catch (BrokenJson e) {
            broken(e);
            json.skipToRecord(EventParser.KEYS, depth);
        }
    }

    private void broken(BrokenJson failure) throws IOException {
        if (!cut) {
            trace.lose(failure.cutShort() ? Damage.CUT_SHORT : Damage.BAD_RECORD, json.place());
        }
        if (firstDamage.isEmpty()) {
            firstDamage = ": the JSON breaks at " + json.place();
        }
        if (failure.cutShort()) {
            cut = true;
            json.skipToRecord(Set.of(), 0);
        }
    }

    private void devices(Document document) throws IOException {
        walk.elements(() -> {
            Map<String, String> properties = new HashMap<>();
            scalars("", properties);
            if (document.devices.size() < MAX_FACT_LENGTH) {
                document.devices.add(properties);
            }
        });
    }

    private void fact(String key, Map<String, String> facts) throws IOException {
        if (json.peek() == '{') {
            scalars(key + ".", facts);
        } else {
            scalar(key, facts);
        }
    }

    private void scalars(String prefix, Map<String, String> into) throws IOException {
        walk.members(key -> scalar(prefix + key, into));
    }

    private void scalar(String key, Map<String, String> into) throws IOException {
        String value = json.text();
        if (value != null && key.length() + value.length() <= MAX_FACT_LENGTH && into.size() < MAX_FACTS) {
            into.put(key, value);
        }
    }
}
