package dev.warpline.trace;

/**
 * A window in which a process's GPU work was traced, or the time between two: a row of {@code tracing_spans}. They start
 * where the process first used a GPU. A run that was traced in full has none.
 */
public final class TracingSpan implements Row {
    public long process = NULL;
    public long startNs = NULL;
    public long endNs = NULL;
    public boolean traced;
}
