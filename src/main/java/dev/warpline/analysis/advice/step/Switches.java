package dev.warpline.analysis.advice.step;

import dev.warpline.analysis.advice.Finding;
import dev.warpline.analysis.advice.Fix;
import dev.warpline.analysis.graph.Site;
import dev.warpline.store.Database;
import dev.warpline.trace.framework.Switch;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the line to change, where that is not the line that pays. */
final class Switches {
    /** More candidates than this are no help. */
    private static final int MAX_LINES = 3;

    private static final Pattern ASSIGNMENT = Pattern.compile("\\s*+(?:self\\.)?(\\w++) *+=");

    private static final String OWN_LINES = """
            SELECT DISTINCT file, line, text FROM sources
            WHERE file IN (SELECT file FROM stacks WHERE NOT library) ORDER BY file, line""";

    private Switches() {}

    static Finding named(Finding finding, Database database) {
        Switch wanted = of(finding.change());
        if (wanted == null) {
            return finding;
        }
        Site paying = finding.place().site();
        List<Site> all = Step.select(
                database.list(OWN_LINES, row -> new Site(row.text(1), row.numberOrZero(2), row.textOrEmpty(3), null)),
                site -> wanted.isOn(String.valueOf(site.source())));
        List<Site> used = Step.select(all, site -> assignsNameIn(site, paying));
        List<Site> lines = used.isEmpty() ? all : used;
        boolean isNews = lines.stream().anyMatch(site -> !site.isAt(paying));
        return isNews && lines.size() <= MAX_LINES
                ? finding.as(
                        finding.change(),
                        paying,
                        Map.of("switches", lines.stream().map(Site::label).collect(Collectors.joining(" or "))))
                : finding;
    }

    /** As the line that makes {@code train_loader} does, for the loop over it. */
    private static boolean assignsNameIn(Site site, Site user) {
        Matcher assigned = ASSIGNMENT.matcher(String.valueOf(site.source()));
        return assigned.lookingAt()
                && List.of(String.valueOf(user.source()).split("\\W+")).contains(assigned.group(1));
    }

    private static @Nullable Switch of(Fix fix) {
        return switch (fix) {
            case PREFETCH_INPUT, KEEP_WORKERS, SLICE_BATCHES -> Switch.LOADER;
            case FUSE_OPTIMIZER -> Switch.OPTIMIZER;
            case ALLOW_TF32 -> Switch.TF32;
            case USE_FLOAT32 -> Switch.FLOAT64;
            case FUSE_ATTENTION, AVOID_CUDNN_ATTENTION -> Switch.ATTENTION;
            case AUTOTUNE_CONVOLUTIONS, AUTOTUNE_ONCE -> Switch.AUTOTUNING;
            case ALLOW_NONDETERMINISM -> Switch.DETERMINISM;
            case STOP_DETECTING_ANOMALIES -> Switch.ANOMALY_DETECTION;
            case STOP_CHECKING_NANS -> Switch.NAN_CHECKS;
            case ENABLE_JIT -> Switch.JIT;
            case USE_FEWER_THREADS -> Switch.THREADS;
            case UNBLOCK_LAUNCHES -> Switch.LAUNCH_BLOCKING;
            default -> null;
        };
    }
}
