package dev.warpline.importers;

import dev.warpline.importers.audit.Audit;
import dev.warpline.importers.audit.Repairs;
import dev.warpline.importers.audit.Verdict;
import dev.warpline.store.PartList;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.trace.TraceSink;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.function.IOConsumer;

/**
 * Stores what readers give, once an {@link Audit} has seen it. Only the whole of a trace shows which of its times can't
 * be right, so the rare one that has such times is read again, and repaired on the way.
 */
final class AuditedImport {
    private AuditedImport() {}

    /** @param readers must give the same rows each time */
    static void write(TraceFolder target, String name, Path scratch, IOConsumer<TraceBuilder> readers)
            throws IOException {
        TraceWriter writer = new TraceWriter(target, name);
        TraceBuilder trace;
        Verdict verdict;
        try (Audit audit = new Audit(writer, scratch)) {
            trace = read(readers, audit, new Repairs());
            verdict = audit.finish(trace.windows());
        }
        if (verdict.repairs().areNeeded()) {
            writer = TraceWriter.resume(target, new PartList(name));
            read(readers, writer, verdict.repairs());
        }
        verdict.writeTo(writer, trace.soleProcess());
        writer.close();
    }

    private static TraceBuilder read(IOConsumer<TraceBuilder> readers, TraceSink destination, Repairs repairs)
            throws IOException {
        try (BackgroundSink sink = new BackgroundSink(destination)) {
            TraceBuilder trace = new TraceBuilder(sink, repairs);
            readers.accept(trace);
            sink.flush();
            return trace;
        }
    }
}
