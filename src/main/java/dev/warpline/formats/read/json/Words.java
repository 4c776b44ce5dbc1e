package dev.warpline.formats.read.json;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Turns ASCII into strings, giving the same object for text that recurs, as keys and names do. */
final class Words {
    static final VarHandle EIGHT_BYTES = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final int SLOT_BITS = 14;
    private static final int MAX_KEPT = 1 << 11;
    private static final long MIX = 0x9E3779B97F4A7C15L;

    private final byte[][] spellings = new byte[1 << SLOT_BITS][];
    private final String[] words = new String[1 << SLOT_BITS];

    String of(byte[] bytes, int from, int to) {
        if (to - from > MAX_KEPT) {
            return new String(bytes, from, to - from, StandardCharsets.ISO_8859_1);
        }
        long hash = to - from;
        int i = from;
        for (; i + Long.BYTES <= to; i += Long.BYTES) {
            hash = Long.rotateLeft(hash ^ (long) EIGHT_BYTES.get(bytes, i), 23) * MIX;
        }
        for (; i < to; i++) {
            hash = hash * 31 + bytes[i];
        }
        int slot = (int) (hash * MIX >>> (Long.SIZE - SLOT_BITS));
        byte[] known = spellings[slot];
        if (known == null || !Arrays.equals(known, 0, known.length, bytes, from, to)) {
            spellings[slot] = Arrays.copyOfRange(bytes, from, to);
            words[slot] = new String(bytes, from, to - from, StandardCharsets.ISO_8859_1);
        }
        return words[slot];
    }
}
