package dev.warpline.fixes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warpline.analysis.Scope;
import dev.warpline.analysis.advice.Candidate;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.session.Session;
import dev.warpline.store.TraceFolder;
import dev.warpline.testing.Fixtures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which candidates the recordings of a real GPU support. */
class FactsTest {
    /** What the hook notes of a program with a loader that has no workers. */
    private static final Map<String, Double> NOTES = Map.of("torch", 1.0, "indexed_loader", 1.0, "loader_starts", 1.0);

    private static List<String> supported(Path trace) {
        try (Session session = new Session(TraceFolder.open(trace))) {
            Scope scope = session.scope(Scope.Filter.NONE);
            Phases phases = Phases.of(scope);
            Facts facts = Facts.of(scope, phases == null ? 0 : phases.steadyFromNs(), NOTES)
                    .withWaits(scope);
            return Search.supported(facts, session.database()).stream()
                    .map(Candidate::key)
                    .toList();
        }
    }

    @Test
    void eachSlowProgramSupportsItsFixAndTheFixedOneDoesNot(@TempDir Path folder) throws IOException {
        Fixtures fixtures = Fixtures.unpack(folder);
        Map.of("torch_loader", "workers", "torch_pageable", "pin-memory").forEach((program, key) -> {
            assertThat(supported(fixtures.path(program + "-slow"))).as(program).contains(key);
            assertThat(supported(fixtures.path(program + "-fixed"))).as(program).doesNotContain(key);
        });
    }
}
