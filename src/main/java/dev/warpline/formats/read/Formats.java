package dev.warpline.formats.read;

import dev.warpline.formats.read.chrome.ChromeJson;
import dev.warpline.formats.read.sqlite.NsysReport;
import dev.warpline.formats.read.sqlite.NsysSqlite;
import dev.warpline.formats.read.sqlite.NvprofSqlite;
import dev.warpline.formats.read.text.LegacyLog;
import dev.warpline.formats.read.text.NvprofCsv;
import dev.warpline.formats.read.text.RocprofCsv;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Picks the reader for a file. */
final class Formats {
    /** The first that recognises a file reads it. */
    private static final List<Format> ALL = List.of(
            new NvprofSqlite(),
            new NsysSqlite(),
            new NsysReport(),
            new NvprofCsv(),
            new LegacyLog(),
            RocprofCsv.CURRENT,
            RocprofCsv.FIRST,
            new ChromeJson());

    private Formats() {}

    static @Nullable Format of(Source source) throws IOException {
        // An archive may hold a trace's text as it is.
        if (OtherFiles.isContainer(source)) {
            return null;
        }
        do {
            for (Format format : ALL) {
                if (format.recognises(source)) {
                    return format;
                }
            }
        } while (source.lookFurther());
        return null;
    }

    static void read(Source source, TraceBuilder trace) throws IOException {
        Format format = of(source);
        if (format == null) {
            throw OtherFiles.explain(source);
        }
        format.read(source, trace);
        source.reportDamage(trace);
        source.forgetHead();
    }
}
