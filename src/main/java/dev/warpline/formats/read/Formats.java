package dev.warpline.formats.read;

import dev.warpline.formats.read.sqlite.NvprofSqlite;
import dev.warpline.trace.Problem;
import java.io.IOException;
import java.util.List;

/** Picks the reader for a file. */
final class Formats {
    /** The first that recognises a file reads it. */
    private static final List<Format> ALL = List.of(new NvprofSqlite());

    private Formats() {}

    static boolean isKnown(Source source) throws IOException {
        for (Format format : ALL) {
            if (format.recognises(source)) {
                return true;
            }
        }
        return false;
    }

    /** Whether a stream that starts so holds nothing but zeros. */
    static boolean isNoise(byte[] start) {
        return java.util.Arrays.equals(start, new byte[start.length]);
    }

    static void read(Source source, TraceBuilder trace) throws IOException {
        for (Format format : ALL) {
            if (format.recognises(source)) {
                format.read(source, trace);
                source.reportDamage(trace);
                return;
            }
        }
        throw new Problem(source.name() + " is not a trace that Warpline knows.", "See docs/importing.md.");
    }
}
