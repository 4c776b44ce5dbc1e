package dev.warpline.view.index;

import dev.warpline.analysis.Figures;
import dev.warpline.analysis.Scope;
import dev.warpline.analysis.steps.Phases;
import dev.warpline.trace.Row;
import dev.warpline.view.index.IndexWriter.TrackWriter;
import dev.warpline.view.index.Track.Kind;

/** Indexes the steps, each with what made it slow. That is known only after the pass. */
public final class StepTrack {
    /** Later steps share one name, unless they are slow. */
    private static final int MAX_NAMED_STEPS = 20_000;

    private static final String STEPS = """
            FROM step_times LEFT JOIN (
              SELECT step, string_agg(words, ', ' ORDER BY extra_ns DESC, name) AS reasons FROM step_reason GROUP BY step)
            USING (step) ORDER BY step""";

    private StepTrack() {}

    public static void add(Scope scope, IndexWriter index) {
        Phases phases = Phases.of(scope);
        if (phases == null) {
            return;
        }
        TrackWriter track = index.track(new Track.Key(Kind.STEPS, Row.NULL, Row.NULL, phases.origin()));
        scope.database().forEach(STEPS, step -> {
            String kind = step.textOrEmpty("kind");
            String label = step.number("step") <= MAX_NAMED_STEPS || !kind.equals("steady")
                    ? "Step " + step.number("step") + AnalysisTracks.SEPARATOR
                            + Figures.time(step.number("duration_ns"))
                    : "Step";
            String text =
                    step.text("reasons") == null ? label : label + AnalysisTracks.SEPARATOR + step.text("reasons");
            int name = index.name(Kind.STEPS, text, "step:" + kind);
            int flags = kind.equals("outlier") ? Cell.NOTABLE : 0;
            track.addTo(0, step.number("start_ns"), step.number("end_ns"), name, flags, Row.NULL);
        });
    }
}
