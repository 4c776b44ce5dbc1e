package dev.warpline.doctor;

import dev.warpline.report.Secrets;
import dev.warpline.store.Database;
import dev.warpline.store.TraceFolder;
import dev.warpline.store.TraceWriter;
import dev.warpline.trace.Notice;
import dev.warpline.trace.Row;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Explains why a recorded program failed, in a notice of its trace. */
public final class FailedRun {
    /** The summary says more than the doctor can of a lack of memory and of a kernel that went wrong. */
    private static final Set<String> LEFT_TO_SUMMARY = Set.of("M1", "M3", Recogniser.UNKNOWN_CRASH);

    /** Programs probe with calls that fail, so only those just before the end count. The words are those of logs. */
    private static final String LAST_FAILED_CALLS = """
            SELECT name || ' returned ' || if(api = 'opencl', 'OpenCL', 'CUDA') || ' error ' || error
            FROM (SELECT name, api, error, start_ns FROM calls ORDER BY start_ns DESC LIMIT 20)
            WHERE error <> 0 AND api IN ('cuda', 'cuda_driver', 'opencl') AND name IS NOT NULL
            ORDER BY start_ns DESC""";

    private FailedRun() {}

    /**
     * @param exceptions the uncaught ones of its Python processes
     * @param printed its standard error, or nothing
     */
    public static void explain(TraceFolder trace, String exceptions, String printed) throws IOException {
        Optional<Finding> finding;
        try (Database database = Database.open(trace)) {
            if (database.number("SELECT count(*) FROM notices WHERE code = '" + Notice.INTERRUPTED + "'") > 0) {
                return;
            }
            String words = printed + "\n" + exceptions;
            // An exception tells why the program ended, whatever calls failed before it.
            finding = firstError(words).or(() -> exceptions.isEmpty() ? failedCall(database) : Optional.empty());
        }
        if (finding.isPresent()) {
            try (TraceWriter writer = new TraceWriter(trace, "doctor-" + UUID.randomUUID())) {
                writer.notice(Row.NULL, Notice.DIAGNOSIS, describe(finding.get()));
            }
        }
    }

    private static Optional<Finding> failedCall(Database database) {
        return database.list(LAST_FAILED_CALLS, row -> row.textOrEmpty(1)).stream()
                .flatMap(call -> firstError(call).stream())
                .findFirst();
    }

    private static Optional<Finding> firstError(String text) {
        // Reading the faults takes a moment, which most failed runs need not wait for.
        if (text.isBlank()) {
            return Optional.empty();
        }
        return Recogniser.recognise(text).stream()
                .filter(Recogniser.Sighting::isError)
                .map(Recogniser.Sighting::finding)
                .filter(finding -> !LEFT_TO_SUMMARY.contains(finding.id()))
                .findFirst();
    }

    private static String describe(Finding finding) {
        return finding.id() + ": " + Secrets.hideIn(finding.fact()) + "\nCause: " + finding.cause() + "\nFix: "
                + finding.fix();
    }
}
