package dev.warpline.importers;

/** What no real trace comes near. Past these a file is refused, so that it can't exhaust memory or the disk. */
public final class Limits {
    /** JSON arrays and objects inside one another. */
    public static final int JSON_DEPTH = 1000;
    /** One string of JSON, one line of a text file, or one record of protobuf. */
    public static final int TEXT_BYTES = 16 << 20;
    /** Names that a protobuf file refers to by number, at one time. */
    public static final int NAMES = 3_000_000;

    /** Distinct processes, threads or streams. */
    public static final int LANES = 500_000;
    /** Spans that are open at once on one thread. */
    public static final int OPEN_SPANS = 100_000;

    /** Of a tree that is held whole, as Proton's is. */
    public static final int TREE_NODES = 2_000_000;

    /** The work that a SQLite file's own views may ask for. rocpd's take about one. */
    public static final long VIEW_STEPS_A_BYTE = 100;

    /** Other text before a trace. */
    static final int PREAMBLE_BYTES = 32 << 20;

    static final long UNPACKED_BYTES = 256L << 30;
    /** Traces shrink 10 to 50 times; deflate can reach 1,000. */
    static final int UNPACK_RATIO = 500;
    /** The ratio is not checked below this size. */
    static final long FREELY_UNPACKED_BYTES = 256L << 20;

    private Limits() {}

    public static boolean unpacksTooFar(long packed, long unpacked) {
        return unpacked > UNPACKED_BYTES || (unpacked > FREELY_UNPACKED_BYTES && unpacked / UNPACK_RATIO > packed);
    }

    public static String unpackRule() {
        return "the limit is " + (UNPACKED_BYTES >> 30) + " GiB, and " + UNPACK_RATIO + " times the packed size";
    }
}
