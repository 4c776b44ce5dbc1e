package dev.warpline.trace;

import org.jspecify.annotations.Nullable;

/** A named span of one thread: a row of {@code ranges}. A mark is a range of no length. */
public final class Range implements Row {
    /** Start-up and compiling. The domain tells which kind. */
    public static final String COMPILE = "compile";
    /** The stretches that were recorded, in a run that was not recorded whole. */
    public static final String RECORDING = "recording";

    /** The name of a {@link #RECORDING} mark: what came before it has been trimmed away. */
    public static final String KEPT_FROM = "kept from";

    public long rangeId = NULL;
    public long parentId = NULL;
    public long process = NULL;
    public long thread = NULL;
    /** {@code nvtx}, {@code layer}, {@code op}, {@code compile}, {@code import}, {@code step} and so on. */
    public @Nullable String source;

    public @Nullable String name;
    public long startNs = NULL;
    public long endNs = NULL;
    public @Nullable String domain;
    /** What the source adds, such as a compiler's command line. */
    public @Nullable String detail;
}
