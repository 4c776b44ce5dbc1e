package dev.warpline.report;

import static dev.warpline.analysis.Figures.share;
import static dev.warpline.analysis.Figures.time;

import dev.warpline.analysis.Cause;
import dev.warpline.report.output.Terminal;
import dev.warpline.report.output.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A span of time by its causes, as bars. */
public final class SplitBars {
    private static final int BAR = 20;
    private static final int LABEL = 24;
    /** A part smaller than this is not worth a line. */
    private static final double MIN_PART = 0.005;

    private final Map<String, Long> parts = new LinkedHashMap<>();
    private final long wholeNs;
    private final List<String> startUp;
    private final boolean isKnown;

    /** @param startUp its largest parts, to be named beside its bar as far as they fit whole */
    public SplitBars(Map<Cause.Part, Long> split, long wholeNs, List<String> startUp) {
        this.wholeNs = wholeNs;
        this.startUp = startUp;
        long rest = 0;
        for (Map.Entry<Cause.Part, Long> part : split.entrySet()) {
            if (part.getValue() > wholeNs * MIN_PART) {
                parts.put(part.getKey().label(), part.getValue());
            } else {
                rest += part.getValue();
            }
        }
        isKnown = !Set.of(Cause.UNKNOWN.label).containsAll(parts.keySet());
        if (rest > 0) {
            parts.put("other", rest);
        }
    }

    public boolean isKnown() {
        return isKnown;
    }

    public void print(Terminal terminal) {
        parts.forEach((label, time) -> terminal.out().println(line(label, time, terminal)));
    }

    private String line(String label, long nanoseconds, Terminal terminal) {
        int width = terminal.proseColumns();
        String line = "  " + Text.pad(label, LABEL, false) + Text.pad(time(nanoseconds), 8, true)
                + Text.pad(share(nanoseconds, wholeNs), 8, true);
        String bar = "█".repeat(Math.clamp(Math.round((double) BAR * nanoseconds / wholeNs), 0, BAR));
        int room = width - line.length() - 2;
        if (room < BAR) {
            return Text.fit(line, width, false);
        }
        String detail = label.equals(Cause.Part.START_UP.label()) ? fitting(startUp, room - bar.length() - 1) : "";
        return line
                + (bar.isEmpty() && detail.isEmpty() ? "" : "  " + terminal.accent(bar))
                + (detail.isEmpty() ? "" : " " + terminal.dim(detail));
    }

    private static String fitting(List<String> all, int room) {
        List<String> some = new ArrayList<>(all);
        while (!some.isEmpty() && Text.width(String.join(", ", some)) > room) {
            some.removeLast();
        }
        return String.join(", ", some);
    }
}
