package dev.warpline.formats.read.json;

import dev.warpline.formats.read.Limits;
import dev.warpline.trace.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** A window on a stream, from the current position to as far ahead as is asked for. */
final class JsonInput {
    private static final int BLOCK = 1 << 18;

    byte[] bytes = new byte[BLOCK];
    int position;
    int limit;
    /** Kept by whoever moves the position over a line break. */
    long line = 1;

    private final InputStream in;
    private final String name;
    private long dropped;
    private boolean ended;

    JsonInput(InputStream in, String name) {
        this.in = in;
        this.name = name;
    }

    /** The byte so far past the position, or -1 past the end. It may move the window. */
    int at(int offset) throws IOException {
        return position + offset < limit || fill(offset) ? bytes[position + offset] & 0xff : -1;
    }

    void advance(int count) {
        for (int end = position + count; position < end; position++) {
            if (bytes[position] == '\n') {
                line++;
            }
        }
    }

    boolean startsWith(int offset, String text) throws IOException {
        for (int i = 0; i < text.length(); i++) {
            if (at(offset + i) != text.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** The offset of the first byte from this one on that is not white space. */
    int pastSpace(int offset) throws IOException {
        int next = offset;
        while (isSpace(at(next))) {
            next++;
        }
        return next;
    }

    static boolean isSpace(int c) {
        return c == ' ' || c == '\n' || c == '\r' || c == '\t';
    }

    long offset() {
        return dropped + position;
    }

    /** A file of one line needs the byte too. */
    String place() {
        return line == 1 ? "line 1, byte " + offset() : "line " + line;
    }

    Problem refusal(String fact, String fix) {
        return new Problem(name + ":" + line + ": " + fact + (line == 1 ? " (at byte " + offset() + ")." : "."), fix);
    }

    private boolean fill(int offset) throws IOException {
        if (offset > Limits.TEXT_BYTES) {
            throw refusal(
                    "a string is longer than " + (Limits.TEXT_BYTES >> 20) + " MiB, which is the limit",
                    "Shorten or remove it; a closing quote may be missing.");
        }
        if (ended) {
            return false;
        }
        if (position > 0) {
            System.arraycopy(bytes, position, bytes, 0, limit - position);
            dropped += position;
            limit -= position;
            position = 0;
        }
        if (offset >= bytes.length / 2) {
            bytes = Arrays.copyOf(bytes, Math.max(bytes.length, Math.min(4 * offset, Limits.TEXT_BYTES + 1)));
        }
        while (limit <= offset && !ended) {
            int count = in.read(bytes, limit, Math.min(BLOCK, bytes.length - limit));
            ended = count < 0;
            limit += Math.max(count, 0);
        }
        return limit > offset;
    }
}
