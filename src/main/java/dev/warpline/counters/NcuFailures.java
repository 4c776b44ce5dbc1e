package dev.warpline.counters;

import dev.warpline.doctor.Explainer;
import dev.warpline.doctor.Finding;
import dev.warpline.importers.ncu.Ncu;
import dev.warpline.system.Problem;
import java.util.List;
import java.util.Optional;

/** Why ncu read no counters, by what it printed. The causes and fixes are the doctor's. */
public final class NcuFailures {
    private NcuFailures() {}

    public static Problem notFound() {
        return new Problem(
                "Hardware counters are read by Nsight Compute, and its command ncu was not found.", Ncu.HOW_TO_INSTALL);
    }

    /** Empty if ncu told of no error, or only of the program's own. */
    public static Optional<Problem> in(String log) {
        List<String> errors = log.lines()
                .filter(line -> line.startsWith("==ERROR==") && !line.contains("The application returned an error"))
                .toList();
        if (errors.isEmpty()) {
            return Optional.empty();
        }
        for (String error : errors) {
            Optional<Finding> fault = Explainer.knownIn(error).stream().findFirst();
            if (fault.isPresent()) {
                return Optional.of(new Problem(
                        "ncu failed: " + Ncu.errorIn(error) + "\n" + fault.get().cause(),
                        fault.get().fix()));
            }
        }
        return Optional.of(new Problem(
                "ncu failed: " + Ncu.errorIn(errors.getFirst()),
                "Check the program's name. `warpline doctor` checks the driver and ncu."));
    }
}
