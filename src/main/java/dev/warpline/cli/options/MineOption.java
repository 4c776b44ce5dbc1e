package dev.warpline.cli.options;

import dev.warpline.record.RecordOptions;
import dev.warpline.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** {@code --mine}, for a trace that has been recorded. */
public final class MineOption {
    @Option(names = "--mine", paramLabel = "PATTERN", split = ",", description = RecordOptions.MINE_HELP)
    private List<String> patterns = new ArrayList<>();

    /** With no warning, for a trace that has been opened before. */
    public Session applyTo(Session unused) {
        return unused.withOwnCode(patterns);
    }

    /** @param unused a session whose engine has not started */
    public Session applyTo(Session unused, Consumer<String> warnings) {
        Session session = applyTo(unused);
        for (String pattern : session.unusedOwnCode()) {
            warnings.accept("No frame of this trace lies in " + pattern
                    + ", which --mine names. `warpline report lines --all-frames` shows their files.");
        }
        return session;
    }
}
