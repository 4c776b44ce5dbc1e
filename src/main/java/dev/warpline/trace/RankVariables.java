package dev.warpline.trace;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the launchers of jobs tell a process its rank. */
public final class RankVariables {
    /** Innermost first: torchrun may run under mpirun, and either under Slurm. Each is a rank and the job's size. */
    private static final List<List<String>> LAUNCHERS = List.of(
            List.of("RANK", "WORLD_SIZE"),
            List.of("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
            List.of("PMI_RANK", "PMI_SIZE"),
            // A batch script has a SLURM_PROCID too, but is no step.
            List.of("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"));

    /** PMIx gives no size. */
    private static final String PMIX = "PMIX_RANK";

    public static final List<String> ALL = Stream.concat(LAUNCHERS.stream().flatMap(List::stream), Stream.of(PMIX))
            .toList();

    private RankVariables() {}

    /** {@link Row#NULL} outside a job. */
    public static long rankIn(Map<String, String> variables) {
        List<String> names = launcherOf(variables);
        return number(variables, names == null ? PMIX : names.getFirst());
    }

    /** {@link Row#NULL} where it is not told. */
    public static long sizeIn(Map<String, String> variables) {
        List<String> names = launcherOf(variables);
        return names == null ? Row.NULL : number(variables, names.getLast());
    }

    private static @Nullable List<String> launcherOf(Map<String, String> variables) {
        return LAUNCHERS.stream()
                .filter(names -> names.stream().allMatch(name -> number(variables, name) != Row.NULL))
                .findFirst()
                .orElse(null);
    }

    private static long number(Map<String, String> variables, String name) {
        String value = variables.getOrDefault(name, "");
        return value.matches("\\d{1,9}") ? Long.parseLong(value) : Row.NULL;
    }
}
