package dev.warpline.importers.chrome;

import dev.warpline.importers.SpillFile;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;

/** Numbers for strings, so that records hold only numbers. The strings are in a file, and the recent ones in memory. */
public final class Texts implements AutoCloseable {
    public static final long MEMORY_BYTES = 32 << 20;

    private static final int ENTRY_OVERHEAD = 160;

    private final SpillFile file;
    private final long memoryBytes;

    private final Map<String, Long> ids = new HashMap<>();
    private final Long2ObjectMap<String> texts = new Long2ObjectOpenHashMap<>();
    private long length;
    private long held;

    public Texts(Path scratch, long memoryBytes) throws IOException {
        file = new SpillFile(scratch);
        this.memoryBytes = memoryBytes;
    }

    /** Equal ids mean equal text. Text that was forgotten gets a second id. */
    public long idOf(String text) throws IOException {
        Long known = ids.get(text);
        if (known != null) {
            return known;
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        new DataOutputStream(file.out).writeInt(bytes.length);
        file.out.write(bytes);
        long id = length;
        length += Integer.BYTES + bytes.length;
        remember(id, text);
        return id;
    }

    public String get(long id) {
        String text = texts.get(id);
        return text == null ? Uncheck.apply(this::load, id) : text;
    }

    private String load(long id) throws IOException {
        DataInputStream in = new DataInputStream(file.from(id));
        String text = new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
        remember(id, text);
        return text;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void remember(long id, String text) {
        if (held > memoryBytes) {
            ids.clear();
            texts.clear();

            held = 0;
        }
        held += text.length() + ENTRY_OVERHEAD;
        ids.put(text, id);
        texts.put(id, text);
    }
}
