package dev.warpline.analysis.advice;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.derive.Tables;
import dev.warpline.analysis.memory.Growth;
import dev.warpline.store.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Memory that grows with each step. The fix saves no time, so no replay prices it. */
public final class Leaks {
    public static final String TABLE = "leak_findings";
    /** The fact that stands in for the saving. */
    public static final String STEP_BYTES = "step_bytes";

    private static final long MIN_GROWN_BYTES = 1 << 20;
    /** Longer than nearly any run. */
    private static final long MAX_STEPS = 1_000_000;

    /** Slower growth is as a rule a list of results, which the program means to keep. */
    private static final long URGENT_STEPS = 10_000;

    private Leaks() {}

    static boolean isUrgent(Finding finding) {
        Map<String, Object> facts = finding.evidence();
        return finding.change() == Fix.RELEASE_GRAPH
                || Objects.equals(facts.get("ran_out"), true)
                || (facts.get("full_step") instanceof Number step && step.longValue() <= URGENT_STEPS);
    }

    public static void derive(Scope scope, Tables out) {
        Database database = scope.database();
        List<Findings> fastest = Growth.all(database).stream()
                .filter(growth -> growth.grownBytes() >= MIN_GROWN_BYTES)
                .filter(growth ->
                        causeOfFailure(growth, database).map("growth"::equals).orElse(growth.isMainLoop()))
                .limit(1)
                .map(growth -> finding(growth, database))
                .filter(finding -> finding.evidence().get("full_step") instanceof Long step && step <= MAX_STEPS)
                .map(Findings::of)
                .toList();
        out.put(TABLE, Findings.class, fastest);
    }

    /** Of the failure that followed it, if one did. */
    private static Optional<String> causeOfFailure(Growth growth, Database database) {
        String after = growth.end().place() + " AND time_ns >= " + growth.end().timeNs();
        return database.number("SELECT count(*) FROM memory_failures WHERE " + after) == 0
                ? Optional.empty()
                : database
                        .list(
                                "SELECT cause FROM memory_verdict JOIN memory_moment USING (position) WHERE " + after,
                                row -> row.textOrEmpty(1))
                        .stream()
                        .findFirst();
    }

    private static Finding finding(Growth growth, Database database) {
        boolean ranOut = causeOfFailure(growth, database).isPresent();
        Map<String, Object> evidence = new HashMap<>(Map.of(
                STEP_BYTES,
                growth.stepBytes(),
                "grown_bytes",
                growth.grownBytes(),
                "steps",
                growth.steps(),
                "ran_out",
                ranOut,
                "full_step",
                ranOut ? growth.lastStep() : growth.fullAtStep(database),
                "more_growing",
                growth.otherLines()));
        evidence.put(
                "is_cupy_pool",
                growth.allocator() == null && database.number("SELECT count(*) FROM settings WHERE name = 'cupy'") > 0);
        if (growth.keeper() != null) {
            evidence.put("keeper", growth.keeper().label());
        }
        String api = database.list(
                        "SELECT min(api) FROM devices WHERE " + growth.end().place(), row -> row.textOrEmpty(1))
                .getFirst();
        Framework framework = switch (Objects.requireNonNullElse(growth.allocator(), api)) {
            case "PyTorch" -> Framework.PYTORCH;
            case "CuPy" -> Framework.CUPY;
            case "opencl" -> Framework.OPENCL;
            default -> Framework.CUDA;
        };
        Fix fix = growth.byAutograd() ? Fix.RELEASE_GRAPH : Fix.RELEASE_MEMORY;
        return new Finding(
                new Finding.Place(growth.site(), framework, growth.span()), evidence, fix, Finding.Saving.of(0));
    }
}
