package dev.warpline.importers;

import dev.warpline.importers.chrome.ChromeJson;
import dev.warpline.importers.ncu.NcuReport;
import dev.warpline.importers.protobuf.PerfettoTrace;
import dev.warpline.importers.protobuf.XSpace;
import dev.warpline.importers.proton.Hatchet;
import dev.warpline.importers.rocm.RocprofJson;
import dev.warpline.importers.snapshot.TorchSnapshot;
import dev.warpline.importers.sqlite.NsysReport;
import dev.warpline.importers.sqlite.NsysSqlite;
import dev.warpline.importers.sqlite.NvprofSqlite;
import dev.warpline.importers.sqlite.Rocpd;
import dev.warpline.importers.sqlite.SqliteFile;
import dev.warpline.importers.text.LegacyLog;
import dev.warpline.importers.text.NcuCsv;
import dev.warpline.importers.text.NvprofCsv;
import dev.warpline.importers.text.RocprofCsv;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.commons.io.function.IOPredicate;
import org.jspecify.annotations.Nullable;

/** Picks the reader for a file. */
final class Formats {
    /** The first that recognises a file reads it. */
    private static final List<Format> ALL = List.of(
            new Format(source -> SqliteFile.hasTable(source, "StringTable"::equals), NvprofSqlite::read),
            new Format(source -> SqliteFile.hasTable(source, "StringIds"::equals), NsysSqlite::read),
            new Format(Rocpd::recognises, Rocpd::read),
            new Format(NsysReport::recognises, new NsysReport("nsys")::read),
            new Format(NcuReport::recognises, NcuReport::readWithUsersNcu),
            new Format(TorchSnapshot::recognises, TorchSnapshot::read),
            new Format(XSpace::recognises, XSpace::read),
            new Format(PerfettoTrace::recognises, PerfettoTrace::read),
            new Format(NcuCsv::recognises, NcuCsv::read),
            new Format(NvprofCsv::recognises, NvprofCsv::read),
            new Format(LegacyLog::recognises, LegacyLog::read),
            new Format(RocprofCsv::recognises, RocprofCsv::read),
            new Format(RocprofJson::recognises, RocprofJson::read),
            new Format(ChromeJson::recognises, ChromeJson::read),
            new Format(Hatchet::recognises, Hatchet::read));

    /** One kind of file that another profiler writes. It is recognised by content, never by the file's name. */
    record Format(IOPredicate<Source> recognises, IOBiConsumer<Source, TraceBuilder> reader) {}

    private Formats() {}

    static @Nullable Format of(Source source) throws IOException {
        // An archive may hold a trace's text as it is.
        if (OtherFiles.isContainer(source)) {
            return null;
        }
        do {
            for (Format format : ALL) {
                if (format.recognises.test(source)) {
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
        format.reader.accept(source, trace);
        for (Source part : source.parts()) {
            part.reportDamage(trace);
            part.forgetHead();
        }
    }
}
