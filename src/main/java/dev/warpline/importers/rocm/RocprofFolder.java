package dev.warpline.importers.rocm;

import dev.warpline.importers.Source;
import dev.warpline.importers.text.RocprofTable;
import dev.warpline.store.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * rocprofv3 writes a process's CSV as many tables, and may write the same events in other formats beside them. Only the
 * start of their names tells which belong together.
 */
public final class RocprofFolder {
    private static final Pattern NAME = Pattern.compile(
            "(.*?)_?(?:(?:agent_info|counter_collection|(?:kernel|regions|domain|memory_copy|memory_allocation"
                    + "|scratch_memory|[a-z]+_api)_(?:trace|stats))\\.csv|results\\.(?:db|json|csv|pftrace))(?:\\.gz)?");

    private final Map<Source, RocprofTable> tables = new HashMap<>();

    private RocprofFolder() {}

    /** A source for each process: its fullest format, with all its tables if that is CSV. Other files stay as they are. */
    public static List<Source> runs(List<Source> files) throws IOException {
        RocprofFolder folder = new RocprofFolder();
        for (Source file : files) {
            RocprofTable table = RocprofTable.of(file);
            file.forgetHead();
            if (table != null) {
                folder.tables.put(file, table);
            }
        }
        boolean isOneRun = folder.tables.values().stream()
                        .filter(table -> table.compareTo(RocprofTable.KERNELS) >= 0)
                        .count()
                == 1;
        Map<Object, List<Source>> groups = new LinkedHashMap<>();
        for (Source file : files) {
            String prefix = prefixOf(file.name());
            Object alone = isOneRun && folder.tables.containsKey(file) ? "" : file;
            Object key = prefix == null ? alone : List.of(file.path().resolveSibling(""), prefix);
            groups.computeIfAbsent(key, _ -> new ArrayList<>()).add(file);
        }
        List<Source> runs = new ArrayList<>();
        for (List<Source> group : groups.values()) {
            runs.addAll(folder.fullest(group));
        }
        return runs;
    }

    /** Unless it is given a name for its files, rocprofv3 puts them in a folder for each host. */
    public static List<Path> filesOfHosts(List<Path> entries) throws IOException {
        List<Path> files = new ArrayList<>();
        if (entries.stream().noneMatch(Files::isRegularFile)) {
            for (Path folder : entries) {
                // Each pass over hardware counters is another run of the program.
                boolean isPass = folder.getFileName().toString().matches("(?:pmc|pass)_\\d+");
                if (Files.isDirectory(folder) && Files.isReadable(folder) && !isPass) {
                    files.addAll(Folders.list(folder, ""));
                }
            }
        }
        files.removeIf(file -> prefixOf(file.getFileName().toString()) == null);
        return files;
    }

    /** Whether a file that no reader takes is a table of totals, which says nothing more than the rest of its run. */
    public static boolean restates(String name) {
        return name.contains("_stats.csv") && prefixOf(name) != null;
    }

    private static @Nullable String prefixOf(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches() ? parts.group(1) : null;
    }

    /** By name, rocpd comes before JSON. */
    private List<Source> fullest(List<Source> group) {
        for (Source file : group) {
            if (!tables.containsKey(file) && !file.name().contains("results.pftrace")) {
                return List.of(file);
            }
        }
        boolean hasKernels = group.stream().anyMatch(file -> tables.get(file) == RocprofTable.KERNELS);
        List<Source> parts = group.stream()
                .filter(file -> tables.containsKey(file) && !(hasKernels && tables.get(file) == RocprofTable.COUNTERS))
                .sorted(Comparator.comparing(tables::get))
                .toList();
        // A process that never used a GPU, such as a launcher, leaves only the list of agents.
        if (parts.stream().allMatch(file -> tables.get(file) == RocprofTable.AGENTS)) {
            return group.stream().filter(file -> !tables.containsKey(file)).toList();
        }
        return List.of(parts.getLast().following(parts.subList(0, parts.size() - 1)));
    }
}
