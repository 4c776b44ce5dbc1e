package dev.warpline.store;

import dev.warpline.system.Problem;
import dev.warpline.trace.Range;
import dev.warpline.trace.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Which files are a trace's parts, which parts are missing, and which files only look like parts. A writer's {@link
 * PartList} decides. Where there is none, as in a trace of 0.1.0, the files' names and numbers do.
 */
public final class PartInventory {
    /** A recorder's id, or a word with a number or UUID. A merge of 0.1.0 put numbers in front. */
    private static final Pattern WRITER = Pattern.compile(
            "(?:\\d+-){0,99}(?:\\p{XDigit}{16}|[a-z]+\\d*(?:-\\d{1,9}|-\\p{XDigit}{8}-[-\\p{XDigit}]{27})?)");

    private static final Pattern OLD_MERGED_PART = Pattern.compile("(?:\\d+-){1,99}merged\\.parquet");
    private static final Pattern PLAIN_NAME = Pattern.compile("\\w[\\w-]*\\.parquet");
    private static final String ADVICE = ", and reports lack their rows. If this is a copy, copy the trace again.";

    private final Map<Table, List<Path>> parts = new EnumMap<>(Table.class);
    private final Map<String, PartList> listed = new HashMap<>();
    private final Map<String, PartList> unlisted = new HashMap<>();
    private final Set<String> unfinished = new HashSet<>();
    private final Set<String> previewed = new HashSet<>();
    private final Map<String, Integer> missingByTable = new TreeMap<>();
    private final List<String> strays = new ArrayList<>();
    private boolean hasRewrittenParts;

    /** Of no trace. */
    PartInventory() {}

    public static PartInventory of(TraceFolder trace) {
        if (trace.snapshot() != null) {
            return trace.snapshot().inventory;
        }
        PartInventory inventory = new PartInventory();
        try {
            // In this order, since a recorder writes parts, then its list, and then that it has ended.
            Map<String, Boolean> recorders = recorders(trace);
            for (Path file : Folders.list(trace.partLists(), ".json")) {
                PartList list = PartList.read(file);
                if (list != null) {
                    inventory.listed.put(list.writer, list);
                } else {
                    inventory.strays.add("parts/" + file.getFileName());
                }
            }
            recorders.forEach(inventory::expect);
            for (Table table : Table.values()) {
                inventory.take(trace, table);
            }
        } catch (IOException e) {
            throw new Problem(
                    "The parts of " + trace.path() + " can't be listed: " + Problem.reason(e) + ".",
                    Problem.remedy(e, "Check the permissions of the trace's folders."),
                    e);
        }
        return inventory;
    }

    /** By id, whether it has ended. */
    private static Map<String, Boolean> recorders(TraceFolder trace) throws IOException {
        Map<String, Boolean> ended = new HashMap<>();
        for (Path file : trace.recorderFiles()) {
            String id = String.valueOf(file.getFileName()).replace(".json", "");
            try {
                ended.put(id, !TraceFolder.RECORDING.equals(FlatJson.read(file).get("state")));
            } catch (IOException damaged) {
                ended.put(id, true);
            }
        }
        return ended;
    }

    private void expect(String recorder, boolean hasEnded) {
        if (!listed.containsKey(recorder)) {
            unlisted.put(recorder, new PartList(recorder));
            if (!hasEnded) {
                unfinished.add(recorder);
            }
        }
    }

    private void take(TraceFolder trace, Table table) throws IOException {
        List<Path> found = new ArrayList<>();
        List<Path> others = new ArrayList<>();
        for (Path file : Expiry.visibleParts(trace.folderOf(table))) {
            (isPart(table, file) ? found : others).add(file);
        }
        // Another tool may have rewritten a table that no list speaks of, under names of its own.
        boolean isRewritten = found.isEmpty()
                && listed.values().stream().allMatch(list -> list.of(table).isEmpty());
        for (Path file : others) {
            if (isRewritten
                    && PLAIN_NAME.matcher(String.valueOf(file.getFileName())).matches()) {
                found.add(file);
                hasRewrittenParts = true;
            } else {
                strays.add(table.sqlName() + "/" + file.getFileName());
            }
        }
        parts.put(table, found);
        Set<Path> present = new HashSet<>(found);
        for (PartList list : listed.values()) {
            for (int number : list.of(table)) {
                if (!present.contains(list.part(trace, table, number))) {
                    missingByTable.merge(table.sqlName(), 1, Integer::sum);
                }
            }
        }
    }

    private boolean isPart(Table table, Path file) {
        PartList.Name name = PartList.Name.of(file);
        if (name == null) {
            return table == Table.CLOCKS
                    ? file.endsWith(Clocks.PART)
                    : OLD_MERGED_PART
                            .matcher(String.valueOf(file.getFileName()))
                            .matches();
        }
        PartList list = listed.get(name.writer());
        if (list != null) {
            return list.of(table).contains(name.number());
        }
        boolean isWriter = WRITER.matcher(name.writer()).matches();
        if (isWriter) {
            unlisted.computeIfAbsent(name.writer(), PartList::new).add(table, name.number());
        }
        return isWriter;
    }

    /** An event is stored after it ends, so older parts have none of the time since. */
    void dropEventsBefore(long millis) {
        parts.replaceAll((table, files) -> millis > 0 && table.holdsEvents() ? writtenSince(millis, files) : files);
    }

    /** From each writer's newest, so that the disk is asked only about those that stay. */
    private static List<Path> writtenSince(long millis, List<Path> files) {
        Set<String> passed = new HashSet<>();
        List<Path> kept = new ArrayList<>();
        for (Path file : files.reversed()) {
            PartList.Name name = PartList.Name.of(file);
            String writer = name == null ? file.toString() : name.writer();
            if (!passed.contains(writer) && file.toFile().lastModified() >= millis) {
                kept.addFirst(file);
            } else {
                passed.add(writer);
            }
        }
        return kept;
    }

    /** In place of what its recorder has stored since, unless that has finished. */
    void add(Preview.Unpacked preview) {
        if (unfinished.contains(preview.writer())) {
            previewed.add(preview.writer());
            parts.forEach((table, files) -> {
                files.removeIf(preview::repeats);
                files.addAll(preview.parts().getOrDefault(table, List.of()));
            });
        }
    }

    public List<Path> parts(Table table) {
        return parts.getOrDefault(table, List.of());
    }

    public List<Path> allParts() {
        return parts.values().stream().flatMap(List::stream).toList();
    }

    public boolean lacksListedParts() {
        return !missingByTable.isEmpty();
    }

    /**
     * A table with the rows added that tell of missing parts and strays, in SQL that every engine takes. Both sources
     * are names or subqueries.
     */
    public String withFindings(Table table, String rows, String ranges) {
        List<String> added = table == Table.LOSSES ? losses(ranges) : table == Table.NOTICES ? notices() : List.of();
        return added.isEmpty()
                ? rows
                : "(SELECT * FROM " + rows + " UNION ALL " + String.join(" UNION ALL ", added) + ")";
    }

    private List<String> losses(String ranges) {
        List<String> rows = new ArrayList<>();
        if (lacksListedParts()) {
            rows.add(loss(
                    "missing_part",
                    missingByTable.values().stream().mapToLong(count -> count).sum(),
                    "parts of the trace were deleted or not copied (of " + String.join(", ", missingByTable.keySet())
                            + ")" + ADVICE));
        }
        // A recorder that has ended wrote at least one part.
        long holes = unlisted.values().stream()
                .filter(list -> !unfinished.contains(list.writer))
                .mapToLong(list -> list.next() == 0 ? 1 : list.holes())
                .sum();
        if (holes > 0 && !hasRewrittenParts) {
            // --keep-last leaves holes on purpose.
            rows.add(loss("missing_part", holes, "parts of the trace were deleted or not copied" + ADVICE)
                    + " WHERE NOT EXISTS (SELECT 1 FROM " + ranges + " WHERE source = '" + Range.RECORDING
                    + "' AND name = '" + Range.KEPT_FROM + "')");
        }
        if (unfinished.size() > previewed.size()) {
            rows.add(loss(
                    "unfinished",
                    unfinished.size() - previewed.size(),
                    "recorders have not finished, and the trace lacks their last rows."));
        }
        return rows;
    }

    private static String loss(String cause, long count, String detail) {
        return "SELECT CAST(NULL AS BIGINT), '%s', CAST(%s AS BIGINT), CAST(NULL AS BIGINT), CAST(NULL AS BIGINT), '%s'"
                .formatted(cause, Long.toString(count), detail);
    }

    private List<String> notices() {
        if (strays.isEmpty()) {
            return List.of();
        }
        // The engines quote differently.
        String first = strays.getFirst().replaceAll("[^\\p{L}\\p{N} ._()/-]", "_");
        return List.of(
                "SELECT CAST(NULL AS BIGINT), 'stray_file', 'Stray or unreadable files in the trace were ignored: "
                        + first + (strays.size() > 1 ? " and " + (strays.size() - 1) + " more" : "") + ".'");
    }
}
