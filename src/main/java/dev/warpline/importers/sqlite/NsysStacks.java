package dev.warpline.importers.sqlite;

import dev.warpline.importers.TraceBuilder;
import dev.warpline.trace.Frame;
import dev.warpline.trace.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/** The call chains of Nsight Systems. It stores one for each sample; equal ones become one stack. */
final class NsysStacks {
    private static final int MAX_DEPTH = 512;
    private static final Pattern SYSTEM_MODULE =
            Pattern.compile("^(?:\\[|/usr/|/lib|/opt/nvidia/)|-packages/|/lib(?:cu|nv|nccl|mpi|python|ToolsInj)[^/]*$");
    /** CUDA's runtime is linked into the program, as are the templates of its header. */
    private static final Pattern RUNTIME_FUNCTION = Pattern.compile("cuda[A-Z]\\w*|cudaError(?:_t)? cuda[A-Z]\\w*<.*");

    private final SqliteFile file;
    private final TraceBuilder trace;
    private final Strings strings;
    private final Map<String, Long> stored = new LRUMap<>(1 << 14, 16);

    NsysStacks(SqliteFile file, TraceBuilder trace, Strings strings) {
        this.file = file;
        this.trace = trace;
        this.strings = strings;
    }

    List<String> functionsOf(String table, long chain) throws SQLException {
        String frames = framesOf(table, chain);
        List<String> functions = new ArrayList<>();
        String[] numbers = frames == null ? new String[0] : frames.split(" ");
        for (int i = 0; i < numbers.length; i += 2) {
            functions.add(String.valueOf(strings.get(Long.parseLong(numbers[i]))));
        }
        return functions;
    }

    /** The ids of each frame's symbol and module. */
    private @Nullable String framesOf(String table, long chain) throws SQLException {
        if (chain == Row.NULL || !file.has(table)) {
            return null;
        }
        return file.lookUp(
                "SELECT group_concat(frame, ' ') FROM (SELECT printf('%d %d', symbol, module) AS frame FROM "
                        + file.indexed(table, "id") + " WHERE id = ? ORDER BY stackDepth LIMIT " + MAX_DEPTH + ")",
                chain);
    }

    long idOf(String table, long chain) throws SQLException {
        String frames = framesOf(table, chain);
        if (frames == null) {
            return Row.NULL;
        }
        Long known = stored.get(frames);
        if (known != null) {
            return known;
        }
        long id = trace.newStackId();
        stored.put(frames, id);
        String[] numbers = frames.split(" ");
        for (int i = 0; i < numbers.length; i += 2) {
            Frame frame = new Frame();
            frame.stackId = id;
            frame.depth = i / 2;
            frame.language = "native";
            frame.function = strings.get(Long.parseLong(numbers[i]));
            frame.module = strings.get(Long.parseLong(numbers[i + 1]));
            frame.library = frame.module == null
                    || SYSTEM_MODULE.matcher(frame.module).find()
                    || (frame.function != null
                            && RUNTIME_FUNCTION.matcher(frame.function).matches());
            trace.add(frame);
        }
        return id;
    }
}
