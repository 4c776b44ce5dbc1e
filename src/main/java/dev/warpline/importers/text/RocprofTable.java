package dev.warpline.importers.text;

import dev.warpline.importers.Source;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The kinds of CSV table that rocprof writes, in the order in which a run's must be read. Each is known by its columns. */
public enum RocprofTable {
    AGENTS("", "logicalnodeid", "nodeid", "agenttype"),
    /** Of HIP, HSA, ROCTx or a library. {@code rocpd convert} puts them all in one. */
    CALLS("", "starttimestamp", "endtimestamp", "function", "domain"),
    ALLOCATIONS("memoryallocation", "starttimestamp", "endtimestamp", "operation", "allocationsize", "address"),
    COPIES("memorycopy", "starttimestamp", "endtimestamp", "direction"),
    COUNTERS("kerneldispatch", "starttimestamp", "endtimestamp", "kernelname", "countername"),
    /** {@code kernel_trace.csv} of rocprofv3, and the {@code results.csv} of rocprofv2. */
    KERNELS("kerneldispatch", "starttimestamp", "endtimestamp", "kernelname"),
    /** {@code results.csv} of {@code rocprof --stats} or {@code --timestamp on}. */
    FIRST_KERNELS("kerneldispatch", "beginns", "endns", "kernelname");

    /** What its column Kind holds. */
    final String kind;

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> columns;

    RocprofTable(String kind, String... columns) {
        this.kind = kind;
        this.columns = List.of(columns);
    }

    public static @Nullable RocprofTable of(Source source) throws IOException {
        for (RocprofTable table : values()) {
            if (Header.isIn(source.textHead(), table.columns)) {
                return table;
            }
        }
        return null;
    }

    /** A kernel's name often has the letters that hint at a header. */
    @Nullable
    Header headerIn(String line) {
        return line.contains("KERNEL_DISPATCH") ? null : Header.of(line, columns);
    }

    String start() {
        return columns.get(0);
    }

    String end() {
        return columns.get(1);
    }

    /** The column that says what a row is. */
    String subject() {
        return columns.get(2);
    }
}
