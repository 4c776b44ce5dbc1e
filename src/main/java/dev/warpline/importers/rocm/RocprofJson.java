package dev.warpline.importers.rocm;

import dev.warpline.importers.Damage;
import dev.warpline.importers.Decimals;
import dev.warpline.importers.Source;
import dev.warpline.importers.TraceBuilder;
import dev.warpline.importers.json.BrokenJson;
import dev.warpline.importers.json.JsonFields;
import dev.warpline.importers.json.JsonWalk;
import dev.warpline.importers.json.LenientJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOConsumer;

/** What {@code rocprofv3 --output-format json} writes: a list with an entry for each process. */
public final class RocprofJson {
    private static final String TOP = "rocprofiler-sdk-tool";
    private static final Pattern SIGN = Pattern.compile("\"" + TOP + "\"\\s*+:\\s*+[\\[{]");
    private static final Set<String> FIRST_KEYS = Set.of("size", "key", "dispatch_data");
    private static final int MAX_WORDS = 10_000;

    private final Source source;
    private final TraceBuilder trace;
    private final JsonWalk walk;
    private final LenientJson json;
    private final RocprofRun run;
    private int processes;

    private RocprofJson(Source source, TraceBuilder trace, JsonWalk walk, RocprofRun run) {
        this.source = source;
        this.trace = trace;
        this.walk = walk;
        this.run = run;
        json = walk.json;
    }

    public static boolean recognises(Source source) throws IOException {
        return SIGN.matcher(source.textHead()).find();
    }

    public static void read(Source source, TraceBuilder trace) throws IOException {
        try (JsonWalk walk = new JsonWalk(source, trace);
                RocprofRun run = new RocprofRun(source, trace)) {
            walk.documents(new RocprofJson(source, trace, walk, run)::document);
            if (!run.finish()) {
                walk.refuseIfBroken();
            }
        }
    }

    private void document() throws IOException {
        walk.members(key -> {
            if (!key.equals(TOP)) {
                trace.lose(Damage.STRAY_TEXT, json.place());
                json.skip();
            } else if (json.peek() == '[') {
                walk.elements(this::process);
            } else {
                process();
            }
        });
    }

    private void process() throws IOException {
        RocprofProcess process = run.process(Integer.toString(processes++));
        try (JsonRecords records = new JsonRecords(process, source, trace)) {
            try {
                walk.members(key -> section(key, process, records));
            } finally {
                // What came before a cut is kept.
                records.play();
            }
        }
    }

    private void section(String key, RocprofProcess process, JsonRecords records) throws IOException {
        switch (key) {
            case "metadata" -> metadata(process);
            case "agents" -> list(records::agent);
            case "kernel_symbols" -> list(records::symbol);
            case "strings" -> walk.members(table -> strings(table, records));
            case "buffer_records" ->
                walk.members(name -> list(name.startsWith("pc_sample") ? this::sample : records::add));
            case "callback_records" ->
                walk.members(name -> list(name.equals("counter_collection") ? records::addCounted : _ -> {}));
            default -> json.skip();
        }
    }

    private void sample(Map<String, String> unused) {
        trace.notice("other_records", "Samples of the GPU's program counter are not read.");
    }

    private void metadata(RocprofProcess process) throws IOException {
        Map<String, Long> numbers = new HashMap<>();
        walk.members(key -> {
            switch (key) {
                case "node" -> process.info.host = JsonFields.of(json).get("hostname");
                case "command" -> process.info.command = String.join(" ", words());
                case "pid" -> process.info.pid = json.number(0);
                case "init_time", "fini_time" -> numbers.put(key, Decimals.whole(json.text()));
                default -> json.skip();
            }
        });
        process.lasted(numbers.getOrDefault("init_time", 0L), numbers.getOrDefault("fini_time", 0L));
    }

    private void strings(String table, JsonRecords records) throws IOException {
        switch (table) {
            case "marker_api" -> list(records::message);
            case "buffer_records" -> walk.elements(() -> kind(records));
            default -> json.skip();
        }
    }

    private void kind(JsonRecords records) throws IOException {
        StringBuilder name = new StringBuilder();
        List<String> operations = new ArrayList<>();
        walk.members(key -> {
            switch (key) {
                case "kind" -> name.append(json.text());
                case "operations" -> operations.addAll(words());
                default -> json.skip();
            }
        });
        records.kind(name.toString(), operations);
    }

    private List<String> words() throws IOException {
        List<String> words = new ArrayList<>();
        walk.elements(() -> {
            String word = Objects.toString(json.text(), "");
            if (words.size() < MAX_WORDS) {
                words.add(word);
            }
        });
        return words;
    }

    /** A damaged record costs only itself. */
    private void list(IOConsumer<Map<String, String>> handler) throws IOException {
        int depth = json.depth() + 1;
        walk.elements(() -> {
            try {
                handler.accept(JsonFields.of(json));
            } catch (BrokenJson e) {
                if (e.cutShort()) {
                    throw e;
                }
                walk.broken(e);
                json.skipToRecord(FIRST_KEYS, depth);
            }
        });
    }
}
