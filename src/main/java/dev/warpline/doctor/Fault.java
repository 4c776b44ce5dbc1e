package dev.warpline.doctor;

import dev.warpline.system.Resources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.tomlj.TomlArray;
import org.tomlj.TomlTable;

/**
 * A kind of fault: an entry of a file in faults/. docs/extending.md describes the keys.
 *
 * @param cases from the most exact to the entry's own words
 * @param follows ids, or their letters, of the faults that bring this one about
 * @param isVague its messages are of a whole family, or end many failures, so any other error says more
 */
public record Fault(String id, List<Case> cases, List<String> follows, boolean isVague) {
    private static final List<String> SUBJECTS = List.of(
            "theano",
            "driver",
            "containers",
            "hardware",
            "compilers",
            "builds",
            "libraries",
            "wheels",
            "frameworks",
            "distributed",
            "memory",
            "rocm",
            "opencl",
            "profiling",
            "general");

    static final Map<String, Fault> ALL = read();

    /**
     * What to say of some of a fault's messages.
     *
     * @param context if there are any, one of these must be in the log too
     */
    record Case(List<Message> messages, List<Message> context, Finding.Level level, String cause, String fix) {}

    private static Map<String, Fault> read() {
        Map<String, Fault> faults = new LinkedHashMap<>();
        for (String subject : SUBJECTS) {
            TomlTable file = Resources.toml(Fault.class, "faults/" + subject + ".toml");
            for (String id : file.keySet()) {
                if (faults.put(id, read(id, file.getTableOrEmpty(id))) != null) {
                    throw new IllegalStateException("Two faults are called " + id);
                }
            }
        }
        return faults;
    }

    private static Fault read(String id, TomlTable entry) {
        List<Message> own = Message.listOf(entry, "says");
        List<Case> cases = new ArrayList<>();
        TomlArray exact = entry.getArrayOrEmpty("case");
        for (int i = 0; i < exact.size(); i++) {
            TomlTable table = exact.getTable(i);
            cases.add(readCase(table.contains("says") ? Message.listOf(table, "says") : own, table, entry));
        }
        cases.add(readCase(own, entry, entry));
        List<String> follows = entry.getArrayOrEmpty("follows").toList().stream()
                .map(String::valueOf)
                .toList();
        return new Fault(id, cases, follows, entry.getBoolean("vague", () -> false));
    }

    private static Case readCase(List<Message> messages, TomlTable table, TomlTable entry) {
        return new Case(
                messages,
                Message.listOf(table, "with"),
                Finding.Level.valueOf(text("level", table, entry).toUpperCase(Locale.ROOT)),
                text("cause", table, entry),
                text("fix", table, entry));
    }

    private static String text(String key, TomlTable table, TomlTable entry) {
        return table.getString(key, () -> Objects.requireNonNull(entry.getString(key), key));
    }

    boolean followsFrom(Fault other) {
        return !other.id.equals(id) && (follows.contains(other.id) || follows.contains(other.id.substring(0, 1)));
    }

    public static Finding found(String id, String fact) {
        Case own = Objects.requireNonNull(ALL.get(id), id).cases.getLast();
        return new Finding(id, own.level, "", fact, own.cause, own.fix, "");
    }
}
