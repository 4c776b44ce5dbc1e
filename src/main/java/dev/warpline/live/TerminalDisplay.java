package dev.warpline.live;

import dev.warpline.report.output.Terminal;
import dev.warpline.system.TerminalSize;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Draws each state over the last, as top does. No mode of the terminal lasts between screens, so any ending leaves it in order
 * and the last screen in view. A pipe or a file gets one screen after another.
 */
public final class TerminalDisplay implements Monitor.Display {
    private static final int LOG_LINES = 50;
    private static final String HOME = "\033[H";
    private static final String CLEAR_SCREEN = "\033[2J";
    private static final String CLEAR_LINE = "\033[2K";
    private static final String CLEAR_BELOW = "\033[J";

    private static final String CUT_LONG_LINES = "\033[?7l";
    private static final String WRAP_LONG_LINES = "\033[?7h";

    private final Terminal terminal;
    private final boolean redraws;
    private @Nullable RecentState shown;
    private @Nullable TerminalSize size;

    public TerminalDisplay(Terminal terminal, boolean follows) {
        this.terminal = terminal;
        redraws = follows && terminal.columns() > 0 && !"dumb".equals(System.getenv("TERM"));
    }

    @Override
    public Duration period() {
        return Duration.ofSeconds(redraws ? 1 : 15);
    }

    @Override
    public double cpuShare() {
        return 0.25;
    }

    @Override
    public void show(RecentState state) {
        if (redraws) {
            draw(state);
        } else {
            terminal.out().print(shown == null ? "" : "\n");
            LiveScreen.lines(state, terminal.columns(), LOG_LINES, terminal.colour())
                    .forEach(terminal.out()::println);
        }
        shown = state;
        terminal.out().flush();
    }

    @Override
    public void idle() {
        if (redraws
                && shown != null
                && !TerminalSize.ofOutput(terminal.columns()).equals(size)) {
            show(shown);
        }
    }

    private void draw(RecentState state) {
        size = TerminalSize.ofOutput(terminal.columns());
        // The last line is the cursor's.
        List<String> lines = LiveScreen.lines(state, size.columns(), Math.max(1, size.rows() - 1), terminal.colour());
        terminal.out().print((shown == null ? CLEAR_SCREEN : "") + HOME + CUT_LONG_LINES);
        lines.forEach(line -> terminal.out().println(CLEAR_LINE + line));
        terminal.out().print(CLEAR_BELOW + WRAP_LONG_LINES);
    }
}
