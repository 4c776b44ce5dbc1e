package dev.warpline.export;

import dev.warpline.store.Database;
import dev.warpline.store.Sql;
import dev.warpline.trace.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Hides source text, command lines, and the names of hosts, users and their folders from a database's views. */
public final class Redaction {
    /** Columns that hold words of Warpline's own, which queries depend on. */
    private static final Set<String> FIXED_WORDS = Set.of(
            "kind",
            "api",
            "source",
            "state",
            "language",
            "direction",
            "src_memory",
            "dst_memory",
            "memory_kind",
            "category",
            "allocator",
            "pool",
            "phase",
            "library",
            "operation",
            "method",
            "cause",
            "code",
            "metric",
            "calls.name",
            "counters.name",
            "settings.name",
            "devices.name");

    private static final Set<String> PATHS = Set.of("stacks.file", "kernel_lines.file", "stacks.module");
    private static final Set<String> PROSE =
            Set.of("settings.value", "notices.message", "losses.detail", "memory_failures.message");

    private static final Map<String, String> REPLACED = Map.of(
            "processes.command", "NULL::VARCHAR",
            "process_memory.name", "NULL::VARCHAR",
            "kernel_lines.text", "NULL::VARCHAR",
            "ranges.detail", "NULL::VARCHAR",
            "compile_causes.detail", "NULL::VARCHAR",
            // Processes on one host still share a name.
            "processes.host", "CASE WHEN host IS NOT NULL THEN 'host-' || dense_rank() OVER (ORDER BY host) END");

    private static final String HOME = "(?i)[/\\\\](?:home|users)[0-9]*[/\\\\]([\\pL\\pN._-]+)";
    private static final String PATH_START = "(^|[\\s\"'=:;,(<\\[`])(?:~[\\w.-]*|[A-Za-z]:|\\.\\.|file://)?[/\\\\]";
    private static final String SEGMENT = "[^\\s/\\\\\"':;,()<>]";
    private static final String FOLDERS = "(?:" + SEGMENT + "*[/\\\\])+";

    private final Set<String> hosts = new TreeSet<>();
    private final Set<String> users = new TreeSet<>();
    private final List<String> commands;

    private Redaction(Database database) {
        commands = texts(
                database, "SELECT command FROM processes WHERE contains(command, ' ') ORDER BY length(command) DESC");
        for (String host : texts(database, "SELECT host FROM processes WHERE host <> ''")) {
            hosts.add(host);
            if (!host.matches("[\\d.]+")) {
                hosts.add(host.replaceFirst("(?<=.)\\..*", ""));
            }
        }
        users.add(System.getProperty("user.name"));
        for (Table table : Table.values()) {
            for (Table.Column column : freeText(table)) {
                users.addAll(texts(
                        database,
                        "SELECT unnest(regexp_extract_all(text, " + Sql.text(HOME) + ", 1)) FROM (SELECT DISTINCT \""
                                + column.name() + "\" AS text FROM " + table.sqlName() + ")"));
            }
        }
        // These say nothing about anyone, and are common in the names of kernels and ranges.
        users.removeAll(Set.of("root", "user", "?"));
    }

    public static Database of(Database database) {
        Redaction redaction = new Redaction(database);
        Database redacted = database;
        for (Table table : Table.values()) {
            String changes = freeText(table).stream()
                    .map(column -> redaction.scrubbed(table, column.name()) + " AS \"" + column.name() + '"')
                    .collect(Collectors.joining(", "));
            if (!changes.isEmpty()) {
                redacted = redacted.replacing(
                        table,
                        "SELECT * REPLACE (" + changes + ") FROM " + database.rowsOf(table)
                                + (table == Table.SOURCES ? " WHERE false" : ""));
            }
        }
        return redacted;
    }

    private String scrubbed(Table table, String column) {
        String key = table.sqlName() + "." + column;
        if (REPLACED.containsKey(key)) {
            return REPLACED.get(key);
        }
        String text = '"' + column + '"';
        if (table != Table.GPU_OPS && table != Table.STACKS) {
            for (String command : commands.subList(0, Math.min(commands.size(), 64))) {
                text = "replace(" + text + ", " + Sql.text(command) + ", '[command]')";
            }
        }
        // Homes may be anywhere, so paths lose their folders. A library's place in its package stays.
        text = replace(
                text,
                "(^|" + PATH_START + ")" + (PATHS.contains(key) ? ".*" : FOLDERS) + "(?:site|dist)-packages[/\\\\]",
                "\\2");
        if (PATHS.contains(key)) {
            text = replace(text, "^(?:[/\\\\~]|\\.\\.|[A-Za-z]:)(?:.*[/\\\\])?", "");
        } else {
            // Among names, only a file's ending tells a path from a layer such as /encoder/conv1/Conv.
            String file = PROSE.contains(key) ? "" : SEGMENT + "+\\.[A-Za-z]+\\b";
            text = replace(text, PATH_START + FOLDERS + "(" + file + ")", "\\1\\2");
        }
        return hide(hide(text, hosts, "host"), users, "user");
    }

    private static String hide(String text, Set<String> words, String standIn) {
        if (words.isEmpty()) {
            return text;
        }
        String any = words.stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(word -> word.replaceAll("\\p{Punct}", "\\\\$0"))
                .collect(Collectors.joining("|"));
        String pattern = "(?i)(^|[^\\pL\\pN])(?:" + any + ")($|[^\\pL\\pN])";
        // Twice, since one match uses up the boundary that the next may start at.
        return replace(replace(text, pattern, "\\1" + standIn + "\\2"), pattern, "\\1" + standIn + "\\2");
    }

    private static String replace(String text, String pattern, String replacement) {
        return "regexp_replace(" + text + ", " + Sql.text(pattern) + ", " + Sql.text(replacement) + ", 'g')";
    }

    private static List<Table.Column> freeText(Table table) {
        List<Table.Column> columns = new ArrayList<>(table.columns());
        columns.removeIf(column -> !column.sqlType().equals("VARCHAR")
                || FIXED_WORDS.contains(column.name())
                || FIXED_WORDS.contains(table.sqlName() + "." + column.name()));
        return columns;
    }

    private static List<String> texts(Database database, String sql) {
        return database.list(sql, row -> row.text(1)).stream().distinct().toList();
    }
}
